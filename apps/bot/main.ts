#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { SettingError } from "../../core/config/parse-settings.ts";
import { packagePath } from "../../core/package-path.ts";

const about = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as { version: string; description: string };
const program = new Command("heddle").description(about.description).version(about.version).showHelpAfterError();

// Each command is imported when it runs: the supervisor lives long, and should hold nothing of the others.
program
  .command("start")
  .description("run Heddle until it is stopped")
  .addHelpText(
    "after",
    `
Settings come from the environment and from .env in the current folder.

Examples:
  heddle start
  PORT=8080 HEDDLE_HOME=/srv/heddle heddle start
  DATABASE_URL=postgresql://heddle@db.internal/heddle heddle start`,
  )
  .action(async () => (await import("./commands/start.ts")).start());

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof SettingError ? error.message : (error as Error).stack);
  process.exitCode = 1;
}
