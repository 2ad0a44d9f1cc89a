import { InvalidArgumentError } from "commander";
import { PARTS, type Part } from "../../../core/health/health.ts";
import { ignoreOutputErrors } from "../../../core/logs/unwritable.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { loadEnvironment, readSettings } from "../settings.ts";

export function register(program: Command): void {
  program
    .command("start")
    .description("run Heddle and its console until it is stopped")
    .option("--only <parts>", `run only some of ${PARTS.join(", ")}, with commas between`, readParts)
    .addHelpText("after", "\nSettings come from the environment and from .env in the current folder.")
    .examples(
      "heddle start",
      "PORT=8080 HEDDLE_HOME=/srv/heddle heddle start",
      "DATABASE_URL=postgresql://heddle@db.internal/heddle heddle start",
      "heddle start --only workers,watchdog",
    )
    .action(start);
}

function readParts(given: string, earlier: Part[] = []): Part[] {
  const names = given.toLowerCase().match(/[^\s,]+/g) ?? [""];
  if (!names.every((name) => PARTS.some((part) => part === name)))
    throw new InvalidArgumentError(`Choose from ${PARTS.join(", ")}, as in --only web,workers.`);
  return PARTS.filter((part) => [...earlier, ...names].includes(part));
}

async function start({ only = PARTS }: { only?: readonly Part[] }): Promise<void> {
  ignoreOutputErrors();
  const env = loadEnvironment();
  const settings = readSettings(env);
  const stopping = new AbortController();
  // A second signal forces nothing: npm passes on a Ctrl-C that the terminal has already sent here.
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stopping.abort());
  (await import("../../runner/limits/cgroup.ts")).claimCgroup();
  const { supervise } = await import("../supervisor/supervise.ts");
  await supervise(settings, env, only, stopping.signal);
}
