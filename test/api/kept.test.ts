import { expect, test } from "vitest";
import { startApi } from "../support/api.ts";

/** Two tokens, each with a Place of its own. */
async function start() {
  const heddle = await startApi();
  const [ci, other] = [await heddle.withToken({ name: "ci" }), await heddle.withToken({ name: "other" })];
  const { id: threadId, events } = await ci.ask("hello");
  await other.ask("hello");
  const kept = { placeId: "api:ci", visibility: "restricted", hasOutsiders: false, threadId } as const;
  return { ...heddle, ci, other, kept, eventId: events[0].id };
}

test("a token adds, lists and closes tasks only where it speaks", async () => {
  const { db, admin, ci, other } = await start();
  const wanted = { placeId: "api:ci", title: "Rotate the keys" };
  expect((await other("POST /tasks", wanted)).status).toBe(404);
  expect((await ci("POST /tasks", { ...wanted, titel: "" })).status).toBe(400);
  const { id, ...added } = await ci("POST /tasks", wanted);
  expect(added).toMatchObject({ ...wanted, status: 201, state: "open", priority: "normal", requester: "api:ci" });
  // Whoever begins it lends its words no rights.
  expect(await db.task.findMany()).toMatchObject([{ exposure: ["api:ci"] }]);

  for (const query of ["", "?placeId=api:ci"]) expect((await other(`GET /tasks${query}`)).tasks).toEqual([]);
  expect((await other(`POST /tasks/${id}/move`, { to: "dropped" })).status).toBe(404);
  expect(await ci(`POST /tasks/${id}/move`, { to: "done" })).toMatchObject({ id, state: "done" });
  expect((await ci("GET /tasks?state=open")).tasks).toEqual([]);
  for (const reader of [ci, admin]) expect((await reader("GET /tasks")).tasks).toMatchObject([{ id, ...wanted }]);
});

test("a token sees the Schedules and Memories of its own Place, with no live link that a model made up", async () => {
  const { db, admin, ci, other, kept, eventId } = await start();
  const text = "See https://made-up.example/x";
  const inert = expect.not.stringContaining("See https://made-up.example");
  const schedule = {
    ...kept,
    kind: "reminder",
    text,
    timeZone: "UTC",
    eventId,
    nextAt: new Date("2099-01-01"),
  } as const;
  await db.schedule.create({ data: { ...schedule, id: "sch_own", creator: "api:ci" } });
  await db.schedule.create({ data: { ...schedule, id: "sch_adas", creator: "github:ada" } });
  const memory = { ...kept, kind: "fact", topic: "links", text, importance: 3, author: "api:ci" } as const;
  await db.memory.create({ data: { ...memory, id: "mem_own", validFrom: new Date() } });

  expect((await other("GET /schedules")).schedules).toEqual([]);
  expect((await other("DELETE /schedules/sch_own")).status).toBe(404);
  expect((await ci("DELETE /schedules/sch_adas")).status).toBe(403);
  expect((await ci("DELETE /schedules/sch_own")).status).toBe(200);
  expect((await ci("GET /schedules")).schedules).toMatchObject([{ id: "sch_adas", place: "api:ci", text: inert }]);
  await admin("DELETE /schedules/sch_adas");
  expect((await admin("GET /schedules")).schedules).toEqual([]);

  expect((await other("GET /memories?placeId=api:ci")).memories).toEqual([]);
  await admin("POST /memories/mem_own/pin", { pinned: true });
  expect((await ci("GET /memories")).memories).toMatchObject([{ id: "mem_own", pinned: true, text: inert }]);
  expect((await admin("DELETE /memories/mem_own")).status).toBe(200);
  expect((await ci("GET /memories")).memories).toEqual([]);
});
