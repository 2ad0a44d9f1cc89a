import { expect, test } from "vitest";
import { delegating, eventually, startHeddle, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

test.each([
  ["done", /^I have finished my work in .*All green\.$/s],
  ["stopped", /^The work that I was to report on here was stopped\.$/],
])("a promised report comes from a Session that is %s just before the promise commits", async (state, report) => {
  const { github, model, db, idle } = await startHeddle();
  const repo = github.repo();
  const [there, here] = [await repo.issue(), await repo.issue()];
  model.script = delegating(() => tool("wait", { minutes: 60 }));
  await there.comment("@heddle watch this").then(idle);
  const { id } = await db.session.findFirst();
  model.script = (call) => (call.called.length > 0 ? "I will." : tool("report_here", { session: id }));

  async function endOnceAwaited(tx) {
    const [{ pid }] = await tx.$queryRaw`SELECT pg_backend_pid() AS pid FROM "Session" WHERE id = ${id} FOR UPDATE`;
    await here.comment("@heddle tell me here when it ends");
    const blocked = () => db.$queryRaw`SELECT 1 FROM pg_stat_activity WHERE ${pid}::int = ANY(pg_blocking_pids(pid))`;
    await until(async () => (await blocked()).length);
    await tx.session.update({ where: { id }, data: { state, result: "All green." } });
  }
  await db.$transaction(endOnceAwaited, { timeout: 30_000 });
  await eventually(() => here.answers).toEqual([expect.stringMatching(report), "I will."]);
  expect(await db.reportRequest.count()).toBe(0);
});
