import type { Scope } from "../../../core/rights/tokens.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { several } from "../../../core/terminal/options.ts";
import { print, report, table } from "../../../core/terminal/output.ts";
import { showTime } from "../../../core/time.ts";
import { told } from "../../../workers/feature/operation.ts";
import { tokens as operations } from "../operations/tokens.ts";
import { runOnStore } from "./database.ts";

const SCOPES_HELP = `
Scopes:
  chat   talk to Heddle, and see its own Threads, Sessions and Approvals
  read   read the policy, Roles, budgets and audit record
  admin  everything`;

export function register(program: Command): void {
  const token = program
    .command("token")
    .description("make, list and revoke tokens for the HTTP API")
    .examples("heddle token create ci", "heddle token list", "heddle token revoke ci");
  token
    .command("create")
    .description("make a token, and print it this once")
    .argument("<name>")
    .option("--scope <scopes>", "with commas between (default: chat)", several)
    .option("--for <account>", "act as this person, with their rights")
    .json()
    .addHelpText("after", SCOPES_HELP)
    .examples(
      "heddle token create ci",
      "heddle token create dashboard --scope read",
      "heddle token create ada-laptop --for github:ada",
    )
    .action(create);
  token
    .command("list", { isDefault: true })
    .description("list the tokens")
    .json()
    .examples("heddle token list")
    .action(list);
  token
    .command("revoke")
    .description("refuse a token from now on")
    .argument("<name>")
    .examples("heddle token revoke ci")
    .action(async (name: string) => print(await runOnStore(told(operations.revoke), { name })));
}

async function create(name: string, options: Json & { scope?: string[]; for?: string }): Promise<void> {
  const made = await runOnStore(operations.create, { name, scopes: options.scope as Scope[], person: options.for });
  report(options, made, made.token);
  if (!options.json)
    console.error(`It acts as ${made.actor} (${made.scopes.join(", ")}). Keep it now: it is not shown again.`);
}

async function list(options: Json): Promise<void> {
  const { tokens } = await runOnStore(operations.list);
  const rows = tokens.map((each) => [
    each.name,
    each.scopes.join(","),
    each.actor,
    each.author,
    each.lastUsedAt ? showTime(each.lastUsedAt) : "never",
    each.revokedAt && showTime(each.revokedAt),
  ]);
  const text = table([["NAME", "SCOPES", "ACTS AS", "MADE BY", "LAST USED", "REVOKED"], ...rows]);
  report(options, tokens, rows.length > 0 ? text : "There are no tokens. `heddle token create NAME` makes one.");
}
