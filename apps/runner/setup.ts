import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashOf } from "../../core/hash.ts";
import { codeSpan } from "../../core/text.ts";
import type { Order } from "../../features/runners/protocol.ts";
import type { Checkout } from "./checkout.ts";
import { type Machine, Output, runCommand } from "./command.ts";

const SHOWN_LENGTH = 3000;

export const npx = (tool: string) => `$(command -v ${tool} || echo npx -y ${tool})`;

/** For each language, the first lockfile that is there decides. */
const IMPLIED: Record<string, string>[] = [
  {
    "pnpm-lock.yaml": `${npx("pnpm")} install --frozen-lockfile`,
    "yarn.lock": `${npx("yarn")} install --frozen-lockfile`,
    "package-lock.json": "npm ci --no-audit --no-fund",
  },
  {
    "uv.lock": "uv sync --frozen",
    "poetry.lock": "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
    "requirements.txt": "python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt",
  },
  { "go.sum": "go mod download" },
  { "Cargo.lock": "cargo fetch --locked" },
  { "Gemfile.lock": 'bundle config set --global path "$HOME/gems" && bundle install' },
];

const markOf = ({ folder }: Checkout) => join(folder, "setup");

/** For when the lockfiles are no longer those of the commit that it starts from. */
export const forgetSetup = (checkout: Checkout) => rm(markOf(checkout), { force: true });

/**
 * Runs the setup step, unless it has passed on these lockfiles, or failed twice.
 * Returns what the Session should know of it.
 */
export async function ensureSetup(machine: Machine, checkout: Checkout, { terms }: Order, signal: AbortSignal) {
  const files = await checkout.topFiles();
  const implied = IMPLIED.flatMap((each) =>
    Object.entries(each)
      .filter(([name]) => files.has(name))
      .slice(0, 1),
  );
  const text = terms.setup ?? implied.map(([, command]) => command).join(" && ");
  const mark = {
    path: markOf(checkout),
    value: hashOf([text, terms.setupHosts, implied.map(([name]) => files.get(name))]),
  };
  const earlier = await readFile(mark.path, "utf8").catch(() => "");
  if (!text.trim() || earlier === mark.value) return;

  const command = { ...terms, text, checkout, hosts: terms.setupHosts, signal };
  const result = await runCommand(machine, { ...command, output: new Output() });
  const failedOnce = `failed ${mark.value}`;
  if (!signal.aborted)
    await writeFile(mark.path, result.exitCode === 0 || earlier === failedOnce ? mark.value : failedOnce);
  if (result.exitCode === 0) return `(The setup step ran first, and passed: ${codeSpan(text)})`;
  const [ending, ...printed] = result.text.split("\n\n");
  return `The setup step ${codeSpan(text)} ran first, and failed. ${ending}\n${printed.join("\n\n").slice(-SHOWN_LENGTH)}\n\nThen your command ran.`;
}
