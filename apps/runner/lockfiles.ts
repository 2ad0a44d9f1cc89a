import { posix } from "node:path";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { CONFLICT_MARK, type Order } from "../../features/runners/protocol.ts";
import type { Checkout } from "./checkout.ts";
import { type Machine, Output, runCommand } from "./command.ts";
import { forgetSetup, npx } from "./setup.ts";

const SHOWN_LENGTH = 2000;

const NPM = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund --no-update-notifier";
const YARN = npx("yarn");

/** These read both sides of a conflict, and so keep the versions that each had chosen. */
const MERGING: Record<string, string> = {
  "package-lock.json": NPM,
  "npm-shrinkwrap.json": NPM,
  "pnpm-lock.yaml": `${npx("pnpm")} install --lockfile-only --no-frozen-lockfile --ignore-scripts`,
  // Yarn 2 and later look for the two sides in a merge of git's own, and so start from the base's file.
  "yarn.lock": `if grep -q ^__metadata yarn.lock; then git show HEAD:./yarn.lock > yarn.lock && ${YARN} install --mode=update-lockfile; else ${YARN} install --ignore-scripts; fi`,
};

/** These start from the base's file. */
const STARTING: Record<string, string> = {
  "bun.lock": `${npx("bun")} install --lockfile-only`,
  "uv.lock": "uv lock",
  "poetry.lock": "poetry lock --no-update 2>/dev/null || poetry lock",
  "go.sum": "go mod tidy",
  "Cargo.lock": "cargo update --workspace",
  "Gemfile.lock": "bundle lock",
  // Before 2.9, Composer updates everything unless it is given a name, and one that it lacks will do.
  "composer.lock": `composer update $([[ $(composer -V) == *" 2."[0-8].* ]] && echo none/none || echo --minimal-changes) --no-install --no-scripts --no-plugins --no-audit`,
};

const COMMANDS = new Map(Object.entries({ ...MERGING, ...STARTING }));

export const isLockfile = (path: string): boolean => COMMANDS.has(posix.basename(path));

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * Has each lockfile with a conflict made again, once no other file has one, as it is made from those. The package
 * manager reaches the hosts of the setup step. Returns what the Session should know of it.
 */
export async function remakeLockfiles(machine: Machine, checkout: Checkout, { terms }: Order, signal: AbortSignal) {
  const paths = await checkout.conflicts();
  if (!paths.every(isLockfile)) return;
  const told: string[] = [];
  for (const path of paths) {
    const name = posix.basename(path);
    const command = COMMANDS.get(name) ?? "";
    // One that fails keeps its marks, and so cannot be pushed.
    const text = `cd ${quoted(`./${posix.dirname(path)}`)} && cp ${name} /tmp/.conflicted || exit
trap 'cp /tmp/.conflicted ${name}' EXIT
${name in STARTING ? `git show HEAD:./${name} > ${name} || rm ${name}` : ""}
{ ${command}; } && ! grep -qE '${CONFLICT_MARK}' ${name} && trap - EXIT`;
    const output = new Output();
    const { exitCode, text: said } = await runCommand(machine, {
      ...terms,
      text,
      checkout,
      hosts: terms.setupHosts,
      signal,
      output,
    });
    const caveat =
      name in STARTING
        ? " That began from the base's file, so a version that only the other side's had chosen is gone."
        : "";
    told.push(
      exitCode === 0
        ? `${path} has been made again by its package manager.${caveat}`
        : `${path} could not be made again by ${codeSpan(command)}, and keeps its conflict. Mend the cause, or report it: never merge a lockfile by hand.\n${said.slice(-SHOWN_LENGTH)}`,
    );
    await forgetSetup(checkout);
  }
  return paragraphs(...told);
}
