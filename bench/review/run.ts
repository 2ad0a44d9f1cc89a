// npm run bench:review -- [FOLDER] [--out FILE] [--jobs N]: how well `heddle review` finds known defects.
// docs/reviews.md has the format of a case and the rule for a match.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import PQueue from "p-queue";
import { loadEnvironment } from "../../apps/bot/settings.ts";
import { packagePath } from "../../core/package-path.ts";
import { table } from "../../core/terminal/output.ts";
import { type Prepared, prepare } from "./case.ts";
import { pair, type Reported } from "./score.ts";

type Output = { status: string; error?: string; findings?: Reported[]; usage?: Record<string, number> };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { out: { type: "string" }, jobs: { type: "string", default: "4" } },
});
const [folder = packagePath("bench/review/cases")] = positionals;

function review({ folder: cwd, base, head }: Prepared): Promise<Output> {
  const args = [packagePath("dist/apps/bot/main.js"), "review", head, "--base", base, "--format", "json"];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd, env: loadEnvironment(), maxBuffer: 2 ** 26 }, (_, stdout, stderr) =>
      resolve(stdout ? (JSON.parse(stdout) as Output) : { status: "failed", error: stderr }),
    );
  });
}

async function evaluate(name: string, prepared: Prepared) {
  const { findings = [], usage = {}, ...output } = await review(prepared);
  if (output.error) console.error(`${name}: ${output.error}`);
  const { defects, writtenBy } = prepared;
  const credited = pair(findings, defects);
  return {
    name,
    writtenBy,
    ...output,
    findings: findings.map((finding, index) => ({ ...finding, matches: defects[credited[index]]?.about ?? null })),
    missed: defects.filter((_, index) => !credited.includes(index)).map(({ about }) => about),
    defects: defects.length,
    found: credited.filter((index) => index >= 0).length,
    tokens: (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0),
  };
}

async function evaluateAll(scratch: string) {
  const files = readdirSync(folder).filter((file) => /\.ya?ml$/.test(file));
  if (files.length === 0) throw new Error(`${folder} holds no case, which is a .yml file`);
  // A wrong case stops the run before any model is called.
  const jobs = files.sort().map((file) => {
    try {
      const prepared = prepare(join(folder, file), mkdtempSync(join(scratch, "repository-")));
      return () => evaluate(file.replace(/\.\w+$/, ""), prepared);
    } catch (error) {
      throw new Error(`${file}: ${(error as Error).message}`);
    }
  });
  return new PQueue({ concurrency: Number(values.jobs) }).addAll(jobs);
}

function print(results: Awaited<ReturnType<typeof evaluateAll>>): void {
  const sum = (count: (each: (typeof results)[number]) => number) =>
    results.reduce((all, each) => all + count(each), 0);
  const share = (part: number, whole: number) =>
    `${whole > 0 ? (part / whole).toFixed(2) : "n/a"} (${part} of ${whole})`;
  const [found, comments] = [sum((each) => each.found), sum((each) => each.findings.length)];
  const known = sum((each) => each.defects);
  const clean = results.filter(({ defects }) => defects === 0);
  const rows = results.map((each) => [
    each.name,
    each.status,
    each.defects,
    each.found,
    each.findings.length,
    each.tokens,
  ]);
  console.log(`${table([["CASE", "STATUS", "DEFECTS", "FOUND", "COMMENTS", "TOKENS"], ...rows])}

Precision: ${share(found, comments)}
Recall: ${share(found, known)}
Comments per PR: ${(comments / results.length).toFixed(2)}
Tokens per PR: ${Math.round(sum((each) => each.tokens) / results.length)}
Clean changes passed: ${clean.filter((each) => each.status === "complete" && each.findings.length === 0).length} of ${clean.length}
Cases written by: ${[...new Set(results.map(({ writtenBy }) => writtenBy))].join(", ")}`);
}

const scratch = mkdtempSync(join(tmpdir(), "heddle-bench-"));
try {
  const results = await evaluateAll(scratch);
  print(results);
  if (values.out) writeFileSync(values.out, `${JSON.stringify(results, null, 2)}\n`);
  if (results.some(({ status }) => status === "failed")) process.exitCode = 1;
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
