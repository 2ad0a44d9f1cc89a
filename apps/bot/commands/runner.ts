import { mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { envFile } from "../../../core/config/env-file.ts";
import { expandHome, SettingError } from "../../../core/config/settings.ts";
import { ownName } from "../../../core/config/tenants.ts";
import { ignoreOutputErrors } from "../../../core/logs/unwritable.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { print } from "../../../core/terminal/output.ts";
import { addSubcommands } from "../../../features/runners/cli.ts";
import type { Terminal } from "../../../workers/feature/terminal.ts";
import { loadEnvironment } from "../settings.ts";

type ServeOptions = {
  url?: string;
  home?: string;
  folder?: Record<string, string>;
  tools?: string[];
  allowUnsandboxed?: boolean;
};

function existingFolder(given: string): string {
  const path = resolve(expandHome(given));
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new InvalidArgumentError(`${path} is not a folder.`);
  return realpathSync(path);
}

const severalFolders = (given: string, earlier: string[] = []) => [...earlier, existingFolder(given)];

function namedFolder(given: string, earlier: Record<string, string> = {}) {
  const [, name, path] = /^([\w-]{1,40})=(.+)$/s.exec(given) ?? [];
  if (!name || !path) throw new InvalidArgumentError("Write NAME=PATH, with letters, digits and hyphens in the name.");
  return { ...earlier, [name]: existingFolder(path) };
}

export function register(program: Command, terminal: Terminal): void {
  const runner = program
    .command("runner")
    .summary("be a Runner for a server; or add, list and revoke Runners")
    .description("run commands for a server, with the token in HEDDLE_RUNNER_TOKEN; or add, list and revoke Runners")
    .option("--url <url>", "the server's address")
    .option("--home <path>", "where clones and checkouts are kept (default: ~/.heddle-runner)")
    .option("--folder <name=path>", "let this Runner's owner work in a folder of theirs", namedFolder)
    .option("--tools <path>", "show commands a folder of programs, read-only", severalFolders)
    .option("--allow-unsandboxed", "where there is no sandbox, and the policy agrees, run commands as this user")
    .examples(
      "heddle runner add laptop --repo 'acme/*'",
      "HEDDLE_RUNNER_TOKEN=hdl_… heddle runner --url https://heddle.example.com",
    )
    .action(serve);
  addSubcommands(runner, terminal);
}

async function serve(options: ServeOptions, command: Command): Promise<void> {
  const { url = "", folder: folders = {}, tools, allowUnsandboxed = false } = options;
  const token = loadEnvironment().HEDDLE_RUNNER_TOKEN?.trim() ?? "";
  if (!/^https?:\/\/[^\s?#@]+$/i.test(url) || !URL.canParse(url))
    command.error("Give the server's address, as in --url https://heddle.example.com.");
  if (!/^[\w-]+$/.test(token))
    throw new SettingError("Set HEDDLE_RUNNER_TOKEN to the token that `heddle runner add` printed on the server.");
  const { home: given = join(homedir(), `.${ownName(process.env.HEDDLE_TENANT)}-runner`) } = options;
  mkdirSync(given, { recursive: true, mode: 0o700 });
  const home = realpathSync(given);
  const around = Object.values(folders).find((path) => join(home, "/").startsWith(join(path, "/")));
  if (around)
    throw new SettingError(`${around} holds this Runner's own data. Show a narrower folder, or set another --home.`);

  ignoreOutputErrors();
  (await import("../../runner/limits/cgroup.ts")).claimCgroup();
  const { runRunner } = await import("../../runner/runner.ts");
  const stopping = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stopping.abort());
  const machine = { home, folders, tools, hidden: [resolve(envFile())], mayRunUnconfined: allowUnsandboxed };
  await runRunner({ ...machine, server: () => ({ url, token }), signal: stopping.signal, say: print });
}
