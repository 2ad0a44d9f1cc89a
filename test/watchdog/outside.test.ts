import { expect, test } from "vitest";
import { raiseAlert } from "../../core/alerts/alerts.ts";
import { delegating, eventually, startHeddle, until } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { http, startModel, tool } from "../support/model.ts";
import { startSlack } from "../support/slack/index.ts";
import { startTelegram } from "../support/telegram/index.ts";
import { runJob } from "./setup.ts";

const QUOTA = http(429, { error: { type: "insufficient_quota" } });
const HELD = expect.stringMatching(/^I cannot go on just now: .*quota/);
const titles = (dm) => dm.answers.map((text) => text.split("\n")[0]);

async function setUp(settings = {}) {
  const telegram = await startTelegram();
  const admins = { HEDDLE_ADMINS: "github:ada,telegram:1001", HEDDLE_PATIENCE_SECONDS: "2" };
  return { dm: telegram.dm(), ...(await startHeddle({ ...telegram.env, ...admins, ...settings })) };
}

test("work that finds no credit is held, is told of once, and resumes by itself; a stopped request does not", async () => {
  const { github, model, db, dm } = await setUp();
  const repo = github.repo();
  const [long, quick, dropped] = [await repo.issue(), await repo.issue(), await repo.issue()];
  model.script = delegating(() => QUOTA);
  await long.comment("@heddle look into this");
  await eventually(() => long.answers).toEqual([HELD]);
  model.script = () => QUOTA;
  await quick.comment("@heddle hello");
  await dropped.comment("@heddle never mind");
  await eventually(() => [quick.answers, dropped.answers]).toEqual([[HELD], [HELD]]);
  await dropped.comment("@heddle stop");
  await until(() => dropped.answers.length === 2);

  // A try that fails says nothing more.
  await until(() => model.calls.filter(({ tier }) => tier === "strong").length > 1);
  model.script = ({ tier }) => `From the ${tier} model.`;
  await eventually(() => long.answers).toEqual([HELD, "From the strong model."]);
  await eventually(() => quick.answers).toEqual([HELD, "From the fast model."]);
  await eventually(() => titles(dm)).toEqual(["A model server is failing", "Cleared: A model server is failing"]);
  expect(dropped.answers).toHaveLength(2);
  expect(await db.alert.findMany()).toMatchObject([{ state: "closed", count: 1 }]);
});

test("a Channel that refuses its token and a model server that is down are found with no model call", async () => {
  const slack = await startSlack();
  const heddle = await setUp(slack.env);
  const { model, dm, db } = heddle;
  slack.target = `${heddle.url}/slack/events`;
  const token = slack.token;
  model.script = () => {
    slack.token = "xoxb-another";
    return "The answer.";
  };
  await slack.dm().say("hello");
  await until(() => db.effect.findFirst({ where: { error: { contains: "invalid_auth" } } }));
  await runJob(heddle, "outside");
  await eventually(() => titles(dm)).toEqual(["The slack Channel is failing"]);

  await db.effect.updateMany({ where: { state: "pending" }, data: { dueAt: new Date(Date.now() + 300_000) } });
  slack.token = token;
  await eventually(() => slack.dm().answers).toEqual(["The answer."]);
  await eventually(() => titles(dm).slice(1)).toEqual(["Cleared: The slack Channel is failing"]);
  expect(model.calls).toHaveLength(1);

  await model.close();
  await eventually(() => dm.answers.slice(2)).toEqual([
    expect.stringMatching(/model server is failing.*ECONNREFUSED/s),
  ]);
});

test.each([
  ["goes on, if it moved between them", true, "Done."],
  ["is given up, if it alone keeps failing", false, "I could not finish this"],
])("a Session that is held time after time %s", async (_, moves, ending) => {
  const heddle = await setUp({ HEDDLE_PATIENCE_SECONDS: "30" });
  const { github, model, db } = heddle;
  const repo = github.repo();
  const [issue, other] = [await repo.issue(), await repo.issue()];
  const step = (n) => (moves ? [tool("recall", { query: `topic ${n}` }), QUOTA] : [QUOTA]);
  const answers = [QUOTA, ...step(1), "Done."];
  model.script = delegating(({ text }) => (text.includes("ping") ? "Pong." : answers.shift()));
  await issue.comment("@heddle look into this");
  await eventually(() => issue.answers).toEqual([HELD]);
  await db.hold.updateMany({ data: { resumes: 2 } });

  // Each call that works on its tier has it resumed.
  for (let pings = 1; pings <= (moves ? 2 : 1); pings++) {
    await heddle.idle();
    await other.comment("@heddle ping");
    await eventually(() => other.answers).toHaveLength(pings);
    await runJob(heddle, "outside");
  }
  await eventually(() => issue.answers).toEqual([HELD, expect.stringContaining(ending)]);
});

test("a first model server that is down has one Alert for each tier, which closes when it is back", async () => {
  const second = await startModel();
  let status = 503;
  const first = await listen((_, response) => response.writeHead(status).end());
  const { github, db, services } = await setUp({
    OPENAI_BASE_URL: `${first.url}/v1`,
    HEDDLE_FALLBACK_BASE_URL: second.env.OPENAI_BASE_URL,
    HEDDLE_FALLBACK_FAST_MODEL: "spare",
  });
  await runJob({ services }, "outside");
  const issue = await github.repo().issue();
  await issue.comment("@heddle hello");
  await eventually(() => issue.answers).toHaveLength(1);
  const alerts = async () => (await db.alert.findMany()).map(({ key, state }) => `${key} ${state}`).sort();
  await eventually(alerts).toEqual(["fallback:fast open", "fallback:strong open"]);

  // As a call that fails after the last check would.
  const late = { key: "fallback:fast", title: "Failing", evidence: "503" };
  await services.store.transaction((tx) => raiseAlert(tx, services.log, late));
  status = 200;
  await eventually(alerts).toEqual(["fallback:fast closed", "fallback:strong closed"]);
});
