import { expect, test } from "vitest";
import { postReport } from "../../features/muse/reports.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";

test("a Session that has worked for days still waits out a moment's outage", async () => {
  const { github, model, issue, db } = await underPolicy();
  model.script = acting(tool("open_issue", { title: "Slow", body: "Very.", labels: ["bug"], confidence: 1 }));
  github.fail(/GET .*labels$/, { status: 502, times: 2 });
  // Its worker is kept off until it has been made old.
  await db.$executeRawUnsafe(
    `ALTER TABLE "Lease" ADD CONSTRAINT off CHECK (queue <> 'session' OR "heldUntil" IS NULL)`,
  );
  await issue.comment("@heddle file it");
  await until(() => db.$executeRaw`UPDATE "Session" SET "updatedAt" = now() - interval '2 days'`);
  await db.$executeRaw`ALTER TABLE "Lease" DROP CONSTRAINT off`;
  await eventually(() => issue.answers).toEqual([expect.stringContaining("Told: Opened an issue")]);
});

test("a report that nobody waits for outlasts an outage of the model", async () => {
  const { model, issue, db, services, idle } = await underPolicy();
  await idle();
  const { id: eventId, threadId } = await db.event.findFirst({ where: { kind: "opened" } });
  model.script = () => http(429, { error: { type: "insufficient_quota" } });
  await services.store.transaction((tx) =>
    postReport(tx, { kind: "digest", threadId, eventId, requester: "github:ada" }),
  );
  await until(() => model.calls.length > 0);
  await idle();
  model.script = () => "An issue was opened.";
  const { id } = await db.reportOrder.findFirstOrThrow({ where: { doneAt: null } });
  await services.store.transaction(async ({ wake }) => wake("muse", id));
  await eventually(() => issue.answers).toEqual([expect.stringContaining("An issue was opened.")]);
});
