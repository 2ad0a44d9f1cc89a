import { type Command as Commander, CommanderError, Option } from "commander";
import { SettingError } from "../../../core/config/settings.ts";
import { Command } from "../../../core/terminal/command.ts";
import { harmless } from "../../../core/terminal/output.ts";
import { Refusal } from "../../../policies/refusal.ts";
import type { Cli } from "../../../workers/feature/terminal.ts";
import { about } from "../about.ts";
import { terminal } from "./terminal.ts";

/** Only the one that runs is loaded: the supervisor lives long, and the rest are quick. */
const COMMANDS: Cli = {
  "Get started:": {
    demo: () => import("./demo.ts"),
    start: () => import("./start.ts"),
    login: () => import("./login.ts"),
    doctor: () => import("./doctor.ts"),
  },
  "Work with Heddle:": {
    chat: () => import("./chat.ts"),
    approvals: () => import("./approvals.ts"),
  },
  "See what it did:": {
    explain: () => import("./explain.ts"),
    budgets: () => import("./budgets.ts"),
    audit: () => import("./audit.ts"),
  },
  "Decide what it may do:": {
    policy: () => import("./policy.ts"),
    role: () => import("./role.ts"),
    "pause resume": () => import("./pause.ts"),
  },
  "Connect people and programs:": {
    token: () => import("./token.ts"),
    runner: () => import("./runner.ts"),
  },
  "Keep its data:": {
    "backup restore": () => import("./backup.ts"),
    tenant: () => import("./tenant.ts"),
  },
};

const WRONG_USAGE = 2;

const entriesOf = (cli: Cli = {}) =>
  Object.entries(cli).flatMap(([heading, group]) =>
    Object.entries(group).map(([names, load]) => ({ heading, names: names.split(" "), load })),
  );

/** The command of this name, or else all. The features are loaded only if it is none of the app's own. */
async function commandsFor(wanted: string) {
  const isWanted = ({ names }: { names: string[] }) => names.includes(wanted);
  const all = entriesOf(COMMANDS);
  if (wanted === "--version") return [];
  if (!all.some(isWanted)) all.push(...(await import("../features.ts")).FEATURES.flatMap(({ cli }) => entriesOf(cli)));
  return all.some(isWanted) ? all.filter(isWanted) : all;
}

export async function createProgram(wanted = ""): Promise<Command> {
  const program = new Command("heddle")
    .description(about.description)
    .version(about.version)
    .addOption(new Option("--tenant <name>", "run the command for this tenant").env("HEDDLE_TENANT"))
    .hook("preSubcommand", async (command) => {
      const { tenant } = command.opts<{ tenant?: string }>();
      if (tenant !== undefined) (await import("../tenants/enter.ts")).enterTenant(tenant);
    })
    .showHelpAfterError("Add --help to see its usage and examples.")
    .examples("heddle demo", "heddle start", "heddle policy set --help")
    .exitOverride();
  for (const { heading, load } of await commandsFor(wanted))
    (await load()).register(program.commandsGroup(heading), terminal);
  for (const command of program.commands) command.hook("preSubcommand", refuseUnknown);
  // Set last, so that no command inherits it: their own lists are short, and show arguments.
  return program
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .commandsGroup("More:")
    .helpCommand("help [command]", "show a command's usage and examples");
}

/** Where `list` is the default, a mistyped command would be refused as an argument too many for that. */
function refuseUnknown(parent: Commander): void {
  const [word] = parent.args;
  const names = parent.commands.map((command) => command.name());
  if (!word || word.startsWith("-") || names.includes(word)) return;
  parent.error(`error: unknown command '${word}'. Choose from ${names.join(", ")}.`);
}

/** Tells of a failure on standard error and in `process.exitCode`. */
export async function run(words: string[]): Promise<void> {
  const name = words[0] === "--tenant" ? words[2] : words.find((word) => !word.startsWith("--tenant="));
  try {
    await (await createProgram(name)).parseAsync(words, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode && WRONG_USAGE;
    else {
      const isForPeople = error instanceof SettingError || error instanceof Refusal;
      console.error(harmless(isForPeople ? error.message : String((error as Error).stack)));
      process.exitCode = 1;
    }
  }
}
