import { expect, test } from "vitest";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { openPull, withCoder, write } from "../support/runner.ts";

test("a pull request on which nothing has happened for days gets one reminder", async () => {
  const { repo, issue, ask, db, services, idle } = await withCoder();
  await ask(issue, [write("a.js", "1;\n"), openPull(), "Opened it."]);
  await idle();
  const { id, dueAt } = await db.lease.findFirstOrThrow({ where: { queue: "pull-nudge" } });
  expect((dueAt - Date.now()) / DAY_MS).toBeCloseTo(3, 1);

  const reminders = async () => {
    await services.store.transaction(async ({ wake }) => wake("pull-nudge", id));
    await idle();
    return repo.items[1].answers.filter((text) => text.includes("has waited"));
  };
  await db.session.updateMany({ data: { updatedAt: fromNow(-4 * DAY_MS) } });
  expect(await reminders()).toEqual([]);
  await db.event.updateMany({ data: { receivedAt: fromNow(-4 * DAY_MS) } });
  expect(await reminders()).toEqual([expect.stringMatching(/^@ada .*mark it ready.*I will not ask again/)]);
  expect(await reminders()).toHaveLength(1);
});
