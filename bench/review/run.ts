// npm run bench:review -- [FOLDER | FILE.json] [options]: how well `heddle review` finds known defects.
// docs/reviews.md has the options, the formats of cases and the rules for a match.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import PQueue from "p-queue";
import { loadEnvironment } from "../../apps/bot/settings.ts";
import { createLog } from "../../core/logs/log.ts";
import { createModels } from "../../core/models/index.ts";
import { packagePath } from "../../core/package-path.ts";
import { createRedact } from "../../core/secrets/redact.ts";
import { table } from "../../core/terminal/output.ts";
import { prepare } from "./case.ts";
import { judge } from "./judge.ts";
import { cloneOf, readPulls } from "./pulls.ts";
import { byPlaceAndWord, type Matches, pair, type Reported, ratesOf, type Tally } from "./score.ts";

type Output = { status: string; error?: string; findings?: Reported[]; usage?: { inputTokens: number } };

type Trial = {
  name: string;
  folder: string;
  base: string;
  head: string;
  defects: string[];
  match(findings: Reported[]): Matches | Promise<Matches>;
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: "string" },
    jobs: { type: "string", default: "4" },
    only: { type: "string", multiple: true },
    judge: { type: "string" },
    clones: { type: "string", default: join(homedir(), ".cache/heddle/review-cases") },
  },
});
const [path = packagePath("bench/review/cases")] = positionals;
const env = loadEnvironment();

const isWanted = (name: string) => values.only?.includes(name) ?? true;

function smallTrials(scratch: string): Trial[] {
  const files = readdirSync(path).filter((file) => /\.ya?ml$/.test(file));
  return files.sort().flatMap((file) => {
    const name = file.replace(/\.\w+$/, "");
    if (!isWanted(name)) return [];
    try {
      const { defects, ...made } = prepare(join(path, file), mkdtempSync(join(scratch, "repository-")));
      const match = (findings: Reported[]) => byPlaceAndWord(findings, defects);
      return { ...made, name, defects: defects.map(({ about }) => about), match };
    } catch (error) {
      throw new Error(`${file}: ${(error as Error).message}`);
    }
  });
}

function realTrials(): Trial[] {
  const models = createModels(env, createLog("silent", createRedact(env)));
  return readPulls(path)
    .filter(({ name }) => isWanted(name))
    .map((pull) => {
      const defects = pull.defects.map(({ comment }) => comment);
      const match = (findings: Reported[]) => judge(models, values.judge, findings, defects);
      return { ...pull, folder: cloneOf(pull, values.clones), defects, match };
    });
}

function review({ folder: cwd, base, head }: Trial): Promise<Output> {
  const args = [packagePath("dist/apps/bot/main.js"), "review", head, "--base", base, "--format", "json"];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd, env, maxBuffer: 2 ** 26 }, (_, stdout, stderr) =>
      resolve(stdout ? (JSON.parse(stdout) as Output) : { status: "failed", error: stderr }),
    );
  });
}

async function evaluate(trial: Trial) {
  const { name, defects } = trial;
  const { findings = [], ...output } = await review(trial);
  if (output.error) console.error(`${name}: ${output.error}`);
  const matches = await trial.match(findings);
  const credited = pair(findings, defects, matches);
  const tally = (counts: (finding: Reported) => boolean): Tally => {
    const paired = pair(findings, defects, (finding, defect) => counts(findings[finding]) && matches(finding, defect));
    const found = paired.filter((index) => index >= 0).length;
    return { defects: defects.length, comments: findings.filter(counts).length, found };
  };
  return {
    name,
    ...output,
    findings: findings.map((finding, index) => ({ ...finding, matches: defects[credited[index]] ?? null })),
    missed: defects.filter((_, index) => !credited.includes(index)),
    posted: tally(() => true),
    inline: tally(({ placement }) => placement !== "folded"),
  };
}

type Result = Awaited<ReturnType<typeof evaluate>>;

function print(results: Result[]): void {
  const sum = (count: (each: Result) => number) => results.reduce((all, each) => all + count(each), 0);
  const total = (of: "posted" | "inline"): Tally => ({
    defects: sum((each) => each[of].defects),
    comments: sum((each) => each[of].comments),
    found: sum((each) => each[of].found),
  });
  const cells = (tally: Tally) => [tally.defects, tally.comments, tally.found, ...ratesOf(tally)];
  const tokensOf = ({ usage }: Result) => usage?.inputTokens ?? 0;
  const rows = [
    ["CASE", "STATUS", "DEFECTS", "COMMENTS", "FOUND", "PRECISION", "RECALL", "F1", "INPUT TOKENS"],
    ...results.map((each) => [each.name, each.status, ...cells(each.posted), tokensOf(each)]),
    ["All posted", "", ...cells(total("posted")), sum(tokensOf)],
    ["Inline only", "", ...cells(total("inline")), ""],
  ];
  console.log(`${table(rows)}

Comments per PR: ${(total("posted").comments / results.length).toFixed(1)}
Input tokens per PR: ${Math.round(sum(tokensOf) / results.length)}`);
  const clean = results.filter(({ posted }) => posted.defects === 0);
  const passed = clean.filter(({ status, posted }) => status === "complete" && posted.comments === 0);
  if (clean.length > 0) console.log(`Clean changes passed: ${passed.length} of ${clean.length}`);
}

const scratch = mkdtempSync(join(tmpdir(), "heddle-bench-"));
try {
  // A wrong case stops the run before any model is called.
  const trials = statSync(path).isDirectory() ? smallTrials(scratch) : realTrials();
  if (trials.length === 0)
    throw new Error(`${path} holds no ${values.only ? "such case" : "case, which is a .yml file"}`);
  const jobs = trials.map((trial) => () => evaluate(trial));
  const results = await new PQueue({ concurrency: Number(values.jobs) }).addAll(jobs);
  print(results);
  if (values.out) writeFileSync(values.out, `${JSON.stringify(results, null, 2)}\n`);
  if (results.some(({ status }) => status === "failed")) process.exitCode = 1;
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
