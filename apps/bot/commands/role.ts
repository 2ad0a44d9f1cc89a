import { diffVersions } from "../../../core/policy/versions.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { wholeNumber } from "../../../core/terminal/options.ts";
import { print, printSource, report, table } from "../../../core/terminal/output.ts";
import { oneLine } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { type ResultOf, told } from "../../../workers/feature/operation.ts";
import { roles as operations } from "../operations/roles.ts";
import { runOnServices, runOnStore } from "./database.ts";
import { exportRoles, importRoles } from "./role-folders.ts";

export function register(program: Command): void {
  const role = program
    .command("role")
    .description("see and change the Roles that Sessions run as")
    .examples("heddle role list", "heddle role export roles", "heddle role import roles");
  role
    .command("list", { isDefault: true })
    .description("list the Roles")
    .json()
    .examples("heddle role list")
    .action(list);
  role
    .command("show")
    .description("print a Role's SKILL.md")
    .argument("<name>")
    .argument("[version]", "default: the latest", wholeNumber)
    .json()
    .examples("heddle role show reviewer", "heddle role show reviewer 2")
    .action(show);
  role
    .command("history")
    .description("list a Role's versions")
    .argument("<name>")
    .json()
    .examples("heddle role history reviewer")
    .action(history);
  role
    .command("diff")
    .description("compare two versions of a Role")
    .argument("<name>")
    .argument("[from]", "default: the version before `to`", wholeNumber)
    .argument("[to]", "default: the latest", wholeNumber)
    .examples("heddle role diff reviewer       # the latest change", "heddle role diff reviewer 1 3")
    .action(diff);
  role
    .command("export")
    .description("write each Role to FOLDER/NAME/SKILL.md")
    .argument("<folder>")
    .argument("[names...]", "default: all")
    .option("--force", "overwrite files that hold edits which were never imported")
    .examples("heddle role export roles", "heddle role export roles reviewer")
    .action(exportRoles);
  role
    .command("import")
    .description("save Roles from SKILL.md folders, if none of them is wrong")
    .argument("<path>", "a SKILL.md, its folder, or a folder of such folders")
    .json()
    .examples("heddle role import roles", "heddle role import roles/reviewer")
    .action(importRoles);
  role
    .command("reset")
    .description("take a built-in Role back to its shipped text, or withdraw any other")
    .argument("<name>")
    .examples("heddle role reset reviewer")
    .action(async (name: string) => print(await runOnServices(told(operations.reset), { name })));
}

const versionsOf = async (name: string) => (await runOnStore(operations.versions, { name })).versions;

function pick(versions: ResultOf<typeof operations.read>[], version = versions[0]?.version) {
  const found = versions.find((each) => each.version === version);
  if (found) return found;
  throw new Refusal(
    "not_found",
    `${versions[0]?.name} has no version ${version}. Its latest is ${versions[0]?.version}.`,
  );
}

async function list(options: Json): Promise<void> {
  const { roles } = await runOnStore(operations.find);
  const rows = roles.map((each) => [each.name, each.version, each.tier, each.author, oneLine(each.description, 60)]);
  report(options, roles, table([["NAME", "VERSION", "TIER", "AUTHOR", "DESCRIPTION"], ...rows]));
}

async function show(name: string, version: number | undefined, options: Json): Promise<void> {
  const found = pick(await versionsOf(name), version);
  if (options.json) return report(options, found, "");
  if (found.removed) console.error(`${name} is withdrawn. Importing it brings it back.`);
  printSource(found.source);
}

async function history(name: string, options: Json): Promise<void> {
  const versions = await versionsOf(name);
  const rows = versions.map((each) => [
    each.version,
    showTime(each.createdAt),
    each.author,
    each.removed ? "withdrawn" : "",
  ]);
  report(options, versions, table([["VERSION", "SAVED", "AUTHOR", ""], ...rows]));
}

async function diff(name: string, from?: number, to?: number): Promise<void> {
  const versions = await versionsOf(name);
  const later = pick(versions, to);
  printSource(diffVersions(pick(versions, from ?? Math.max(later.version - 1, 1)), later));
}
