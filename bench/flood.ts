// npm run bench:flood [-- --mentions N]: what strangers' mentions cost under `public-project`, and a maintainer's wait.
import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import PQueue from "p-queue";
import { startApp } from "../apps/bot/app.ts";
import { presetSource } from "../core/policy/versions.ts";
import { savePolicy } from "../core/rights/save-policy.ts";
import { startGitHub } from "../test/support/github/index.ts";
import { startModel } from "../test/support/model.ts";
import { withPrivateHome } from "./private-home.ts";

const { values } = parseArgs({ options: { mentions: { type: "string", default: "2000" } } });
const mentions = Number(values.mentions);

const SENDERS = 8;
const MODEL_MS = 200;
const PATIENCE_MS = 60_000;
/** The model's calls are counted once it has had none for this long, or the patience has run out. */
const QUIET_MS = 5000;

const CASES = [
  { name: "One stranger, many issues", strangers: 1, issues: mentions },
  { name: "One stranger, one issue", strangers: 1, issues: 1 },
  { name: "Many strangers, many issues", strangers: mentions, issues: mentions },
  { name: "Many strangers, one issue", strangers: mentions, issues: 1 },
];

async function measure(home: string, { strangers, issues }: (typeof CASES)[number]) {
  const [github, model] = await Promise.all([startGitHub(), startModel()]);
  const isMaintainers = ({ last }: { last: string }) => last.lastIndexOf("my turn") > last.lastIndexOf("@heddle hello");
  model.script = (call) => sleep(MODEL_MS, isMaintainers(call) ? "Yours." : "Theirs.");
  const app = await startApp({ ...github.env, ...model.env, PORT: "0", HEDDLE_HOME: home, LOG_LEVEL: "silent" });
  try {
    await savePolicy(app.services, { source: presetSource("public-project"), author: "bench" });
    github.target = `${app.url}/api/github/webhooks`;
    const repo = github.repo();
    const all = await Promise.all(Array.from({ length: issues }, () => repo.issue({ by: "stranger0", silent: true })));
    await new PQueue({ concurrency: SENDERS }).addAll(
      Array.from({ length: mentions }, (_, n) => async () => {
        await all[n % issues].comment("@heddle hello", { by: `stranger${n % strangers}` });
      }),
    );

    const own = issues === 1 ? all[0] : await repo.issue({ by: "grace", silent: true });
    const began = performance.now();
    const hasPatience = () => performance.now() - began < PATIENCE_MS;
    await own.comment("@heddle my turn", { by: "grace" });
    while (!own.answers.includes("Yours.") && hasPatience()) await sleep(20);
    const wait = hasPatience() ? `${((performance.now() - began) / 1000).toFixed(1)} s` : "over a minute";
    for (let seen = -1; seen < model.calls.length && hasPatience(); await sleep(QUIET_MS)) seen = model.calls.length;
    const calls = model.calls.filter((call) => !isMaintainers(call)).length;
    return {
      "Strangers' model calls": `${calls}${hasPatience() ? "" : " in a minute"}`,
      "The maintainer's wait": wait,
    };
  } finally {
    await app.stop();
    await Promise.all([github.close(), model.close()]);
  }
}

console.log(`${mentions} mentions, on ${cpus().length} cores at a load of ${loadavg()[0]}`);
const table = {};
for (const each of CASES) await withPrivateHome(async (home) => void (table[each.name] = await measure(home, each)));
console.table(table);
