import type { Command } from "commander";
import { loadEnvironment, readSettings } from "../../../core/config/settings.ts";
import { examples } from "./options.ts";

export function register(program: Command): void {
  program
    .command("start")
    .description("run Heddle until it is stopped")
    .addHelpText("after", "\nSettings come from the environment and from .env in the current folder.")
    .addHelpText(
      "after",
      examples(
        "heddle start",
        "PORT=8080 HEDDLE_HOME=/srv/heddle heddle start",
        "DATABASE_URL=postgresql://heddle@db.internal/heddle heddle start",
      ),
    )
    .action(start);
}

async function start(): Promise<void> {
  const env = loadEnvironment();
  const settings = readSettings(env);
  const stopping = new AbortController();
  // A second signal forces nothing: npm passes on a Ctrl-C that the terminal has already sent here.
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stopping.abort());
  const { supervise } = await import("../supervisor/supervise.ts");
  await supervise(settings, env, stopping.signal);
}
