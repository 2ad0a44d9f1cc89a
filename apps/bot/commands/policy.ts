import { Argument } from "commander";
import { jsonSchemaOf, SCHEMA_NAMES } from "../../../core/config/json-schemas.ts";
import { PRESETS, presetSource } from "../../../core/policy/versions.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { readText, withFile } from "../../../core/terminal/files.ts";
import { wholeNumber } from "../../../core/terminal/options.ts";
import { print, printSource, report, table } from "../../../core/terminal/output.ts";
import { showTime } from "../../../core/time.ts";
import type { Call } from "../../../workers/feature/operation.ts";
import { inForce, policyVersions } from "../operations/policy/versions.ts";
import { runOnServices, runOnStore } from "./database.ts";
import { registerTest } from "./policy-test.ts";

export function register(program: Command): void {
  const policy = program
    .command("policy")
    .description("see, test and change what Heddle may do")
    .examples("heddle policy show > policy.yml", "heddle policy test policy.yml", "heddle policy set policy.yml");
  policy
    .command("show")
    .description("print the policy in force, or an earlier version")
    .argument("[version]", "0 is the default policy", wholeNumber)
    .json()
    .examples("heddle policy show > policy.yml", "heddle policy show 3 --json")
    .action(show);
  policy
    .command("set")
    .description("check a file and put it in force")
    .argument("<file>", "YAML, or - for standard input")
    .option("--note <text>", "why, for the history")
    .option("--base <version>", "refuse if another version has been saved since this one", wholeNumber)
    .json()
    .examples('heddle policy set policy.yml --note "Mute #random" --base 3')
    .action(set);
  registerTest(policy);
  policy.command("history").description("list the versions").json().examples("heddle policy history").action(history);
  policy
    .command("diff")
    .description("compare two versions")
    .argument("[from]", "default: the version before `to`", wholeNumber)
    .argument("[to]", "default: the version in force", wholeNumber)
    .examples("heddle policy diff       # the latest change", "heddle policy diff 2 5")
    .action(async (from?: number, to?: number) =>
      printSource((await runOnStore(policyVersions.diff, { from, to })).diff),
    );
  policy
    .command("rollback")
    .description("put an earlier version's text in force, as a new version")
    .argument("<version>", "0 is the default policy", wholeNumber)
    .option("--exact", "take its admins and prices too, in place of today's")
    .json()
    .examples("heddle policy rollback 3")
    .action((version: number, { exact, ...options }: Json & { exact?: boolean }) =>
      change(options, (call) => policyVersions.rollBack(call, { version, exact })),
    );
  policy
    .command("preset")
    .description("list the ready-made policies, or print one")
    .addArgument(new Argument("[name]").choices(PRESETS))
    .option("--set", "put it in force, keeping admins, prices and all else that presets have no say in")
    .examples("heddle policy preset", "heddle policy preset company --set")
    .action(preset);
  policy
    .command("schema")
    .description("print the JSON Schema of the policy, a .github/heddle.yml or a workflow")
    .addArgument(new Argument("[of]").choices(SCHEMA_NAMES).default("policy"))
    .examples("heddle policy schema > policy.schema.json", "heddle policy schema repo-file")
    .action((of: (typeof SCHEMA_NAMES)[number]) => print(JSON.stringify(jsonSchemaOf(of), null, 2)));
}

async function show(version: number | undefined, options: Json): Promise<void> {
  const found = await runOnStore(policyVersions.version, { version });
  if (options.json) report(options, found, "");
  else printSource(found.source);
}

async function set(file: string, { note, base, ...options }: Json & { note?: string; base?: number }): Promise<void> {
  const source = await readText(file);
  await change(options, (call) => withFile(file, () => policyVersions.save(call, { source, note, base })));
}

const change = (options: Json, save: (call: Call) => Promise<{ version: number }>) =>
  runOnServices(async (call) => {
    const before = call.services.live.policyVersion;
    const saved = await save(call);
    report(options, saved, inForce(saved, before));
  });

async function history(options: Json): Promise<void> {
  const { versions } = await runOnStore(policyVersions.versions);
  const rows = versions.map(({ version, createdAt, author, note }) => [version, showTime(createdAt), author, note]);
  const text = table([["VERSION", "SAVED", "AUTHOR", "NOTE"], ...rows]);
  report(options, versions, rows.length > 0 ? text : "The default policy is in force, and no other has been saved.");
}

async function preset(name: (typeof PRESETS)[number] | undefined, { set }: { set?: boolean }, command: Command) {
  if (set && !name) command.error("--set goes with a preset's name.");
  if (set && name) await change({}, (call) => policyVersions.takePreset(call, { name }));
  else if (name) printSource(presetSource(name));
  else print(table(PRESETS.map((each) => [each, /^(?:#.*\n)*/.exec(presetSource(each))?.[0].replace(/^# ?/gm, "")])));
}
