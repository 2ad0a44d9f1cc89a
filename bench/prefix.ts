// npm run bench:prefix [-- PROVIDER…]: how much of a 30-Step Session's input is an unchanged prefix of the call before.
import { setTimeout as sleep } from "node:timers/promises";
import { startApp } from "../apps/bot/app.ts";
import { type FakeGitHub, startGitHub } from "../test/support/github/index.ts";
import { tool } from "../test/support/model.ts";
import { type Block, PROVIDERS, promptOf, startProvider } from "../test/support/providers.ts";
import { times } from "./measure.ts";
import { withPrivateHome } from "./private-home.ts";

const STEPS = 30;
const TARGET = 0.85;
/** The Session fits in the first, and is summarised to fit in the second. */
const WINDOWS = [128_000, 32_000];

/** Of 40 to 160 lines each. */
const files = Object.fromEntries(
  times(STEPS, (n) => [
    `src/part${n}.ts`,
    times(40 + ((n * 37) % 121), (line) => `export const value${line} = combine(part${n}, ${line});\n`).join(""),
  ]),
);

/** It reads a file at most Steps, keeps notes, loads a tool, is written to half-way, and reports. */
async function play(step: number, issue: { comment(text: string): Promise<unknown> }) {
  if (step === STEPS) return "REPORT";
  if (step === 10) return tool("load_tools", { names: ["propose_role"] });
  if (step === 15) await issue.comment("And mind the tests.");
  if (step % 7 === 0) return tool("pin", { text: `Up to part ${step}, all is as it should be.` });
  return ["Reading on.", tool("read_file", { path: `src/part${step}.ts` })];
}

async function measure(home: string, github: FakeGitHub, name: string, window: number) {
  const model = await startProvider(name);
  const settings = {
    ...model.envAt("HEDDLE_STRONG_"),
    HEDDLE_STRONG_CONTEXT_TOKENS: `${window}`,
    HEDDLE_STATUS_AFTER_SECONDS: "600",
  };
  const app = await startApp({ ...github.env, ...settings, PORT: "0", HEDDLE_HOME: home, LOG_LEVEL: "silent" });
  const sizeOf = (blocks: Block[]) => blocks.reduce((sum, { text }) => sum + text.length, 0);
  let [steps, summaries, sent, beside, unchanged] = [0, 0, 0, 0, 0];
  let before: Block[] = [];
  try {
    // All the runs together would use up a day's budget.
    await app.services.store.db.spend.deleteMany();
    github.target = `${app.url}/api/github/webhooks`;
    const issue = await github.repo({ name: `acme/repo${github.id()}`, files }).issue();
    model.script = ({ tools, body, last }) => {
      if (tools.includes("start_session")) return tool("start_session", { role: "assistant", brief: "Read it all." });
      if (/^(?:Error|Nothing was done)/.test(last)) console.error(last);
      const prompt = promptOf(body);
      if (!tools.includes("read_file")) {
        if (tools.length === 0) summaries++;
        beside += sizeOf(prompt);
        return "The parts that were read hold values. ".repeat(40);
      }
      sent += sizeOf(prompt);
      const changed = prompt.findIndex(({ text }, at) => text !== before[at]?.text);
      unchanged += sizeOf(prompt.slice(0, changed));
      before = prompt;
      return play(++steps, issue);
    };
    await issue.comment("@heddle what do these files do?");
    while (issue.answers.length === 0) await sleep(50);
    if (issue.answers[0] !== "REPORT") throw new Error(`${name} ended at Step ${steps}: ${issue.answers[0]}`);
    if (unchanged / sent < TARGET) process.exitCode = 1;
    const percentOf = (whole: number) => Number(((100 * unchanged) / whole).toFixed(1));
    return {
      "% of its Steps' input": percentOf(sent),
      "With summaries and judges": percentOf(sent + beside),
      Summaries: summaries,
      Refusals: model.refused.length,
    };
  } finally {
    await app.stop();
    await model.close();
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROVIDERS);
const table = {};
await withPrivateHome(async (home) => {
  const github = await startGitHub();
  for (const window of WINDOWS)
    for (const name of names) table[`${name}, ${window} tokens`] = await measure(home, github, name, window);
  await github.close();
});
console.table(table);
