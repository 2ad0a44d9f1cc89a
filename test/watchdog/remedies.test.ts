import { expect, test } from "vitest";
import { delegating, eventually, gate, startHeddle, until } from "../support/heddle.ts";
import { paced, tool } from "../support/model.ts";
import { runJob, startRounds } from "./setup.ts";

const NUDGE = "Read your brief again";
const isJudge = ({ tools }) => tools.includes("off_brief");

async function setUp(session, judge = () => "On course.") {
  const heddle = await startHeddle();
  const { github, model, db } = heddle;
  const issue = await github.repo().issue();
  const id = async () => (await db.session.findFirst()).id;
  /** Has the watchdog read the journal as it stands. */
  async function read() {
    const job = `read ${await id()}`;
    await runJob(heddle, job);
    await until(async () => (await db.lease.count({ where: { id: job } })) === 0);
  }
  const script = delegating((call) => session(call, read));
  model.script = (call) => (isJudge(call) ? judge(call) : script(call));
  const said = () => issue.answers.filter((text) => !/^(?:Working|Finished|Gave up)/.test(text));
  return { ...heddle, said, ask: () => issue.comment("@heddle look into the cache") };
}

test("a Session that repeats itself is nudged, then stopped, and its requester and admins are told", async () => {
  const heddle = await setUp(async ({ called, text }) => {
    const watch = () => heddle.db.watch.findFirst();
    if (called.length === 8) await until(async () => (await watch())?.nudge);
    // It stays in this call until it is stopped.
    if (called.length === 20 && text.includes(NUDGE)) await gate().opened;
    return tool("recall", { query: "cache" });
  });
  startRounds(heddle);
  startRounds(heddle);
  await heddle.ask();
  await eventually(heddle.said).toEqual([expect.stringContaining("I was going round in circles")]);
  expect(heddle.model.calls.at(-1).text.split(NUDGE)).toHaveLength(2);
  expect(await heddle.db.session.findFirst()).toMatchObject({ state: "failed" });
  expect(await heddle.db.alert.findMany()).toMatchObject([
    { count: 1, evidence: expect.stringContaining("recall"), actions: [{ text: "Nudged it, then stopped it." }] },
  ]);
});

test("the judge's plain text rejects nothing, its verdict is a nudge, and the Session pays for both", async () => {
  const verdicts = ["This is far off its brief. Stop it.", tool("off_brief", { reason: "It is reading about fonts." })];
  const { ask, said, model, db } = await setUp(
    async ({ called, text }, read) => {
      if (text.includes(NUDGE)) return `Back on course after ${called.length}.`;
      if ([14, 15, 16, 30].includes(called.length)) await read();
      return tool("recall", { query: `topic ${called.length}` });
    },
    () => verdicts.shift(),
  );
  await ask();
  await eventually(said).toEqual(["Back on course after 31."]);
  expect(model.calls.at(-1).last).toContain("It is reading about fonts.");
  expect(model.calls.filter(isJudge).map(({ tier }) => tier)).toEqual(["fast", "fast"]);
  const { id } = await db.session.findFirst();
  const { _sum } = await db.modelCall.aggregate({
    where: { journalId: { in: [id, `watchdog:${id}`] } },
    _sum: { inputTokens: true, outputTokens: true },
  });
  const spend = await db.spend.findFirst({ where: { budget: `session ${id}` } });
  expect(Number(spend.tokens)).toBe(_sum.inputTokens + _sum.outputTokens);
  expect(await db.alert.count()).toBe(0);
});

test.each([
  [1, "Done."],
  [3, "starting it again did not help"],
])("a Session whose worker hangs %i times is restarted from its journal, twice at most", async (hangs, ending) => {
  const heddle = await setUp(({ called }) => (called.length === 0 ? tool("recall", { query: "cache" }) : "Done."));
  // A model that never returns, and is on no record, as if the worker had hung on its way there.
  const { models } = heddle.services;
  const complete = models.complete.bind(models);
  let left = hangs;
  models.complete = async (request, meter) => {
    if (request.messages.at(-1).role === "tool" && left-- > 0)
      await new Promise((_, reject) => request.signal.addEventListener("abort", () => reject(request.signal.reason)));
    return complete(request, meter);
  };
  startRounds(heddle, { stallMs: 1500 });
  await heddle.ask();
  await expect.poll(heddle.said, { timeout: 50_000 }).toEqual([expect.stringContaining(ending)]);
  expect(heddle.model.calls.filter(({ tier, called }) => tier === "strong" && called.length === 0)).toHaveLength(1);
});

test("a Session whose answer streams for longer than a stall is left to finish it", async () => {
  const answer = "This takes a slow model a long while to write.";
  const heddle = await setUp(() => paced(answer, 300));
  startRounds(heddle, { stallMs: 1500 });
  await heddle.ask();
  await eventually(heddle.said).toContain(answer);
  expect(heddle.model.calls.filter(({ tier }) => tier === "strong")).toHaveLength(1);
});
