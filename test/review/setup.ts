import { execFile } from "node:child_process";
import { onTestFinished } from "vitest";
import { Limits } from "../../apps/bot/channels/github/limits.ts";
import { packagePath } from "../../core/package-path.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { startHeddle } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { NODE_OPTIONS } from "../support/product.ts";

export const file = (changed = []) =>
  Array.from(
    { length: 100 },
    (_, index) => `step(${index + 1}${changed.includes(index + 1) ? ", retry" : ""});\n`,
  ).join("");

export const finding = (line, title, fields?) => ({
  path: "run.ts",
  line,
  severity: "high",
  title,
  body: `${title}, always.`,
  ...fields,
});

export const isReading = ({ tools }) => tools.includes("submit_review");

/** A reviewer that makes these findings, and a verifier that rejects nothing. */
export const submitting =
  (...findings) =>
  (call?) =>
    call && !isReading(call) ? "They hold." : tool("submit_review", { summary: "Adds retries.", findings });

const evidence = { path: "run.ts", quote: "step(12);" };

/** A verifier with a verdict for each title. */
export const judging = (byTitle, reviewer) => (call) => {
  if (isReading(call)) return reviewer(call);
  const claims = [...call.last.matchAll(/### Finding (\d+).*\n<quote>\n\S+ (.*)/g)];
  return tool("submit_verdicts", {
    verdicts: claims.map(([, finding, title]) => ({ finding, verdict: byTitle[title] ?? "stands", evidence })),
  });
};

export const RULES = [
  { name: "reviews", when: { event: "revision", draft: false }, do: "start", role: "reviewer" },
  { name: "requests", do: "requests" },
];

/** A review is three writes or more, and past its tenth GitHub's pace would make a test wait a second for each. */
function liftPace() {
  const { takeWrite } = Limits.prototype;
  Limits.prototype.takeWrite = () => {};
  onTestFinished(() => Object.assign(Limits.prototype, { takeWrite }));
}

/** Its hunks cover lines 10 to 16 and 40 to 46. */
export async function setUp(script, { files = {}, reviews, env = {}, ...options } = {}) {
  liftPace();
  const heddle = await startHeddle(env);
  const setPolicy = (fields) => heddle.setPolicy({ rules: RULES, ...fields });
  if (reviews) await setPolicy({ reviews });
  heddle.model.script = script;
  const repo = heddle.github.repo({ files: { "run.ts": file(), ...files } });
  const pull = await repo.pull({ changes: { "run.ts": file([13, 43]) }, ...options });
  const checks = () => repo.checks.map(({ conclusion, title }) => `${conclusion}: ${title}`);
  const readings = () => heddle.model.calls.filter(isReading);
  return { ...heddle, repo, pull, checks, readings, setPolicy };
}

let built;

export async function run(args, cwd, env) {
  await (built ??= ensureBuild());
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      args,
      { cwd, env: { PATH: process.env.PATH, NODE_OPTIONS, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export const heddle = (args, cwd, env) => run([packagePath("dist/apps/bot/main.js"), ...args], cwd, env);
