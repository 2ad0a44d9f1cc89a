#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { SettingError } from "../../core/config/parse-settings.ts";
import { Refusal } from "../../policies/refusal.ts";
import { about } from "./about.ts";
import { harmless } from "./commands/output.ts";

/** Only the command that runs is loaded: the supervisor lives long, and the rest should start quickly. */
const COMMANDS: Record<string, () => Promise<{ register: (program: Command) => void }>> = {
  start: () => import("./commands/start.ts"),
  chat: () => import("./commands/chat.ts"),
  "review findings": () => import("./commands/review.ts"),
  approvals: () => import("./commands/approvals.ts"),
  explain: () => import("./commands/explain.ts"),
  policy: () => import("./commands/policy.ts"),
  role: () => import("./commands/role.ts"),
  schedules: () => import("./commands/schedules.ts"),
  sensor: () => import("./commands/sensor.ts"),
  mcp: () => import("./commands/mcp.ts"),
  budgets: () => import("./commands/budgets.ts"),
  "pause resume": () => import("./commands/pause.ts"),
  pair: () => import("./commands/pair.ts"),
  runner: () => import("./commands/runner.ts"),
  token: () => import("./commands/token.ts"),
  audit: () => import("./commands/audit.ts"),
};

const WRONG_USAGE = 2;

const program = new Command("heddle")
  .description(about.description)
  .version(about.version)
  .showHelpAfterError("Add --help to see its usage and examples.")
  .exitOverride();

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  if (process.argv[2] !== "start") process.exit();
});

try {
  const all = Object.entries(COMMANDS);
  const named = all.filter(([names]) => names.split(" ").includes(process.argv[2] ?? ""));
  for (const [, load] of named.length > 0 ? named : all) (await load()).register(program);
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && WRONG_USAGE;
  else {
    const isForPeople = error instanceof SettingError || error instanceof Refusal;
    console.error(harmless(isForPeople ? error.message : String((error as Error).stack)));
    process.exitCode = 1;
  }
}
