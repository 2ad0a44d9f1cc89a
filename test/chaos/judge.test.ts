import { expect, onTestFinished, test } from "vitest";
import { CHANNELS, entryOf } from "./channels/index.ts";
import { FAULTS, nameOf } from "./faults.ts";
import { breachesOf, judge } from "./judge.ts";
import { planRounds } from "./plan.ts";
import { startWorld } from "./world.ts";

/** The fakes with no Heddle behind them. The test says what Heddle would, rightly or wrongly. */
async function setUp() {
  const world = await startWorld({ adminRedelivers: true });
  onTestFinished(() => world.close());
  const github = world.services.github.fake;
  const by = github.bot.login;
  async function ask(channel, id, said, isTask = false) {
    await world.ask({ id, channel, isTask }, AbortSignal.abort()).catch(() => {});
    return Promise.all(said.map((text) => world.services[channel].answer(id, text)));
  }
  const file = (id) => github.repos[id].issue({ title: `Filed${id}`, by });
  return { ask, file, verdict: () => judge(world.evidence()) };
}

test.each(CHANNELS)("the judge finds each wrong on %s, and none where there is none", async (channel) => {
  const { ask, verdict } = await setUp();
  await ask(channel, 1, ["Answered1"]);
  expect(breachesOf(verdict())).toEqual([]);

  await ask(channel, 2, []);
  await ask(channel, 3, ["Answered3", "Answered3"]);
  await ask(channel, 4, ["I could not finish this: no model."]);
  await ask(channel, 5, ["Answered5", "Answered2"]);
  await ask(channel, 6, ["Answered6", "I could not finish this: no model."]);
  await ask(channel, 7, ["Answered77"]);
  await ask(channel, 8, ["Drafted and so", "Drafted and so on Answered8"]);
  await ask(channel, 9, ["Writing …", "Answered9"]);
  const wrongs = { lost: [2, 7], doubled: [3], apologised: [4], retracted: [], halfWritten: [8], empty: [9] };
  expect(verdict()[channel]).toEqual({ asked: 9, ...wrongs, stray: [5, 6, 7] });
  expect(breachesOf(verdict())).toEqual([
    `${channel}, lost: 2, 7`,
    `${channel}, apologised: 4`,
    `${channel}, halfWritten: 8`,
    ...(entryOf(channel).mayRepeat
      ? []
      : [`${channel}, doubled: 3`, `${channel}, empty: 9`, `${channel}, stray: 5, 6, 7`]),
  ]);
});

test.each(["github", "slack", "discord"])("the judge sees a copy that was taken back on %s", async (channel) => {
  const { ask, verdict } = await setUp();
  const [, retractSecond] = await ask(channel, 1, ["Answered1", "Answered1"]);
  const [retractOnly] = await ask(channel, 2, ["Answered2"]);
  await Promise.all([retractSecond(), retractOnly()]);
  expect(verdict()[channel]).toMatchObject({ doubled: [], retracted: [1, 2], lost: [2] });
});

test("the judge counts a tool's issues apart from the answers that claim them", async () => {
  const { ask, file, verdict } = await setUp();
  for (const id of [1, 2, 3, 4]) await ask("slack", id, [`Answered${id}`], true);
  const [withdrawn] = await Promise.all([4, 4, 1, 3, 3].map(file));
  await withdrawn.close();
  expect(verdict().issues).toMatchObject({ asked: 4, retracted: [4] });
  expect(breachesOf(verdict())).toEqual(["issues, lost: 2", "issues, doubled: 3"]);
});

test("a seed fixes the plan, which deals every fault once before any twice", () => {
  const plan = (seed) =>
    planRounds(seed, 500, FAULTS.length, FAULTS).map(({ fault, requests }) => ({ fault: nameOf(fault), requests }));
  expect(plan(1)).toEqual(plan(1));
  expect(plan(1)).not.toEqual(plan(2));
  expect(new Set(plan(1).map(({ fault }) => fault)).size).toBe(FAULTS.length);
  const ids = plan(1).flatMap(({ requests }) => requests.map(({ id }) => id));
  expect(ids).toEqual(Array.from({ length: 500 }, (_, index) => index + 1));
});
