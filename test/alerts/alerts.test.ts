import { expect, test } from "vitest";
import { raiseAlert } from "../../core/alerts/alerts.ts";
import { closeStale } from "../../core/alerts/faults.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { ADMIN_TOKEN } from "../support/api.ts";
import { eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { startWithAdmin } from "./setup.ts";

test("an Alert is told once, can be acknowledged, closes after a quiet day, and is told again if it returns", async () => {
  const { services, db, dm, api, idle } = await startWithAdmin();
  const fault = { key: "disk", title: "The disk is full", evidence: `With ${ADMIN_TOKEN}` };
  const raise = () => services.store.transaction((tx) => raiseAlert(tx, services.log, fault));
  await Promise.all([raise(), raise()]);
  await eventually(() => dm.answers).toEqual(["The disk is full\n\nWith [redacted]"]);
  const [{ id }] = (await api("GET /alerts?state=open")).alerts;
  expect(await api(`POST /alerts/${id}/acknowledge`)).toMatchObject({ state: "acknowledged", count: 2 });
  await raise();
  expect(await api(`GET /alerts/${id}`)).toMatchObject({ state: "acknowledged", evidence: "With [redacted]" });
  expect((await api("POST /alerts/alr_none/acknowledge")).status).toBe(404);

  await idle();
  await db.alert.updateMany({ data: { updatedAt: fromNow(-DAY_MS - 1000) } });
  await closeStale(db.write);
  expect((await api("GET /alerts?state=closed")).alerts).toHaveLength(1);
  await raise();
  await eventually(() => dm.answers).toEqual([dm.answers[0], dm.answers[0]]);
  expect(await api(`GET /alerts/${id}`)).toMatchObject({ state: "open", acknowledgedBy: null, count: 4 });
});

test("a poisonous job is set aside with one Alert that holds its error, while other work goes on", async () => {
  const { services, db, github, model, dm } = await startWithAdmin();
  const complete = services.models.complete.bind(services.models);
  services.models.complete = (request, meter) =>
    request.tier === "strong" ? Promise.reject(new TypeError("A bug")) : complete(request, meter);
  model.script = ({ last }) =>
    last.includes("poison") ? tool("start_session", { role: "assistant", brief: "Go." }) : "Fine.";
  const repo = github.repo();
  const [poisoned, other] = [await repo.issue(), await repo.issue()];
  await poisoned.comment("@heddle poison");
  const resting = { queue: "session", attempts: { gt: 0 }, heldUntil: null };
  await until(() => db.lease.findFirst({ where: resting }));
  await other.comment("@heddle hello");
  await eventually(() => other.answers).toEqual(["Fine."]);

  // Spares the test the waits between tries.
  await until(
    async () => (await db.lease.updateMany({ where: resting, data: { attempts: 6, dueAt: new Date() } })).count,
  );
  await eventually(() => poisoned.answers).toContainEqual(expect.stringContaining("kept going wrong"));
  await eventually(() => dm.answers).toEqual([
    expect.stringMatching(/^A job in the session queue kept failing.*ses_\w+: TypeError: A bug/s),
  ]);
  await eventually(() => db.lease.count({ where: { queue: "session" } })).toBe(0);
});
