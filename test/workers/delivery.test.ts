import { expect, test } from "vitest";
import { eventually, gate, startHeddle, until } from "../support/heddle.ts";
import { query } from "../support/servers.ts";

const POST = /POST .*issues\/\d+\/comments$/;

async function setUp(answer = "The answer.") {
  const heddle = await startHeddle();
  const { github, model, db } = heddle;
  model.script = () => answer;
  const issue = await github.repo().issue();
  const effect = () => db.effect.findFirst({ where: { content: { path: ["kind"], equals: "message" } } });
  /** Brings the deadline or the retry that the Effect waits for. */
  async function skipWait() {
    await db.effect.updateMany({ where: { dueAt: { not: null } }, data: { dueAt: new Date() } });
    await db.lease.updateMany({ where: { queue: "delivery" }, data: { dueAt: new Date(0) } });
  }
  return { ...heddle, issue, effect, skipWait, ask: () => issue.comment("@heddle well?") };
}

test.each([
  ["lost after the write", { drop: true, after: true }, 1],
  ["a 502 after the write", { status: 502, after: true }, 1],
  ["a 502 with no write", { status: 502 }, 2],
])("a reply that is %s leaves one comment", async (_, fault, posts) => {
  const { github, issue, ask, effect, skipWait } = await setUp();
  github.fail(POST, fault);
  await ask();
  const waiting = await until(async () => (await effect())?.error && effect());
  expect(waiting.state).toBe("sending");
  expect(waiting.dueAt - waiting.createdAt).toBeGreaterThan(10_000);
  await skipWait();
  await eventually(async () => (await effect()).state).toBe("sent");
  expect([issue.answers, github.count(POST)]).toEqual([["The answer."], posts]);
});

test("a look-up that fails leaves the Effect unknown, and nothing is sent until one works", async () => {
  const { github, issue, ask, effect, skipWait } = await setUp();
  github.fail(POST, { status: 502, after: true });
  await ask();
  await until(async () => (await effect())?.error);
  let isDown = true;
  github.intercept(/GET .*comments/, () => (isDown ? { status: 500, body: {} } : undefined), { times: Infinity });
  await skipWait();
  await eventually(async () => (await effect()).state).toBe("unknown");
  isDown = false;
  await skipWait();
  await eventually(async () => (await effect()).state).toBe("sent");
  expect([issue.answers, github.count(POST)]).toEqual([["The answer."], 1]);
});

test("a sender that finds itself fenced deletes its copy", async () => {
  const { github, db, issue, ask, skipWait } = await setUp();
  const slow = gate();
  github.intercept(POST, () => slow.opened, { times: 1 });
  await ask();
  await until(() => github.count(POST));
  await db.lease.updateMany({ where: { queue: "delivery" }, data: { heldUntil: null } });
  await skipWait();
  await eventually(() => issue.answers).toEqual(["The answer."]);
  slow.open();
  await until(() => github.count(/DELETE .*comments/));
  await eventually(() => issue.answers).toEqual(["The answer."]);
});

test("a rate limit is waited out", async () => {
  const { github, issue, ask } = await setUp();
  github.fail(POST, { status: 429, headers: { "retry-after": "1" } });
  await ask();
  await eventually(() => issue.answers).toEqual(["The answer."]);
  expect(github.count(POST)).toBe(2);
});

test("a refusal fails that Effect with its reason and an Alert, and a failed reaction stops nothing", async () => {
  const { github, db, issue, ask, effect, idle } = await setUp();
  github.fail(/reactions/, { status: 500, times: 5 });
  github.fail(POST, { status: 403, body: { message: "Issue is locked" } });
  await ask();
  await idle();
  expect(await effect()).toMatchObject({ state: "failed", error: expect.stringContaining("locked") });
  expect(await db.alert.findMany()).toMatchObject([{ title: "A reply in acme/api#1 was not delivered" }]);
  await ask();
  await eventually(() => issue.answers).toEqual(["The answer."]);
});

test("a long answer arrives whole and in order, though a part's reply is lost", async () => {
  const rows = Array.from({ length: 3000 }, (_, index) => `This paragraph is the one that stands in row${index}.`);
  const { github, issue, ask, effect, skipWait } = await setUp(rows.join("\n\n"));
  github.intercept(POST, () => (issue.answers.length === 2 ? { drop: true } : undefined), { after: true, times: 2 });
  await ask();
  await until(async () => (await effect())?.error);
  await skipWait();
  await eventually(async () => (await effect()).state).toBe("sent");
  expect(issue.answers).toHaveLength(3);
  expect(issue.answers.join("\n\n").split("\n\n")).toEqual(rows);
});

test("while the database is down a webhook gets 5xx, and its redelivery is answered", async () => {
  const { env, url, issue, ask } = await setUp();
  const [, server, name] = env.DATABASE_URL.match(/^(.*\/)(\w+)$/);
  await query(`${server}postgres`, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await query(`${server}postgres`, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", [
    name,
  ]);
  const asked = await ask();
  expect(asked.status).toBeGreaterThanOrEqual(500);
  expect((await fetch(`${url}/readyz`)).status).toBe(503);

  await query(`${server}postgres`, `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  expect(await asked.redeliver()).toBeLessThan(300);
  await eventually(() => issue.answers).toEqual(["The answer."]);
});
