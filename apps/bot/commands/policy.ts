import { Argument, type Command } from "commander";
import { jsonSchemaOf, SCHEMA_NAMES } from "../../../core/config/json-schemas.ts";
import type { PolicyVersion } from "../../../core/database/generated/client.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import {
  diffVersions,
  getPolicyVersion,
  listPolicyVersions,
  PRESETS,
  presetSource,
} from "../../../core/policy/versions.ts";
import { rollBackPolicy, savePolicy } from "../../../core/rights/save-policy.ts";
import type { Services } from "../../../core/services.ts";
import { showTime } from "../../../core/time.ts";
import { withServices, withStore } from "./database.ts";
import { readText, withFile } from "./files.ts";
import { examples, JSON_FLAG, type Json, wholeNumber } from "./options.ts";
import { print, printSource, report, table } from "./output.ts";
import { registerTest } from "./policy-test.ts";

export function register(program: Command): void {
  const policy = program
    .command("policy")
    .description("see, test and change what Heddle may do")
    .addHelpText(
      "after",
      examples("heddle policy show > policy.yml", "heddle policy test policy.yml", "heddle policy set policy.yml"),
    );
  policy
    .command("show")
    .description("print the policy in force, or an earlier version")
    .argument("[version]", "0 is the default policy", wholeNumber)
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle policy show > policy.yml", "heddle policy show 3 --json"))
    .action(show);
  policy
    .command("set")
    .description("check a file and put it in force")
    .argument("<file>", "YAML, or - for standard input")
    .option("--note <text>", "why, for the history")
    .option("--base <version>", "refuse if another version has been saved since this one", wholeNumber)
    .option(...JSON_FLAG)
    .addHelpText("after", examples('heddle policy set policy.yml --note "Mute #random" --base 3'))
    .action(set);
  registerTest(policy);
  policy
    .command("history")
    .description("list the versions")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle policy history"))
    .action(history);
  policy
    .command("diff")
    .description("compare two versions")
    .argument("[from]", "default: the version before `to`", wholeNumber)
    .argument("[to]", "default: the version in force", wholeNumber)
    .addHelpText("after", examples("heddle policy diff       # the latest change", "heddle policy diff 2 5"))
    .action(diff);
  policy
    .command("rollback")
    .description("put an earlier version's text in force, as a new version")
    .argument("<version>", "0 is the default policy", wholeNumber)
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle policy rollback 3"))
    .action((version: number, options: Json) =>
      change(options, (services) => rollBackPolicy(services, version, terminalActor())),
    );
  policy
    .command("preset")
    .description("list the ready-made policies, or print one")
    .addArgument(new Argument("[name]").choices(PRESETS))
    .addHelpText("after", examples("heddle policy preset", "heddle policy preset company | heddle policy set -"))
    .action(preset);
  policy
    .command("schema")
    .description("print the JSON Schema of the policy, a .github/heddle.yml or a workflow")
    .addArgument(new Argument("[of]").choices(SCHEMA_NAMES).default("policy"))
    .addHelpText("after", examples("heddle policy schema > policy.schema.json", "heddle policy schema repo-file"))
    .action((of: (typeof SCHEMA_NAMES)[number]) => print(JSON.stringify(jsonSchemaOf(of), null, 2)));
}

async function show(version: number | undefined, options: Json): Promise<void> {
  const found = await withStore((store) => getPolicyVersion(store.db, version));
  if (options.json) report(options, found, "");
  else printSource(found.source);
}

async function set(file: string, { note, base, ...options }: Json & { note?: string; base?: number }): Promise<void> {
  const edit = { source: await readText(file), author: terminalActor(), note, base };
  await change(options, (services) => withFile(file, () => savePolicy(services, edit)));
}

function change(options: Json, save: (services: Services) => Promise<PolicyVersion>): Promise<void> {
  return withServices(async (services) => {
    const before = services.live.policyVersion;
    const saved = await save(services);
    report(
      options,
      saved,
      `${saved.version === before ? "Nothing changed. " : ""}Version ${saved.version} is in force.`,
    );
  });
}

async function history(options: Json): Promise<void> {
  const versions = await withStore((store) => listPolicyVersions(store.db));
  const rows = versions.map(({ version, createdAt, author, note }) => [version, showTime(createdAt), author, note]);
  const text = table([["VERSION", "SAVED", "AUTHOR", "NOTE"], ...rows]);
  report(options, versions, rows.length > 0 ? text : "The default policy is in force, and no other has been saved.");
}

function diff(from?: number, to?: number): Promise<void> {
  return withStore(async ({ db }) => {
    const later = await getPolicyVersion(db, to);
    printSource(diffVersions(await getPolicyVersion(db, from ?? Math.max(later.version - 1, 0)), later));
  });
}

function preset(name?: (typeof PRESETS)[number]): void {
  if (name) printSource(presetSource(name));
  else print(table(PRESETS.map((each) => [each, /^(?:#.*\n)*/.exec(presetSource(each))?.[0].replace(/^# ?/gm, "")])));
}
