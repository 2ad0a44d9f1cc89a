import { expect, test } from "vitest";
import { plan } from "../../apps/bot/channels/api/send.ts";
import { ADMIN_TOKEN, clientOf, startApi } from "../support/api.ts";
import { delegating, eventually, gate, startServer, until } from "../support/heddle.ts";

test("a message is stored once under its key, a silent one is only context, and bad input is named", async () => {
  const { admin, db, model, idle, url } = await startApi();
  const key = { "idempotency-key": "order-7" };
  const message = {
    text: "The wombat ships \0 on Friday",
    author: "Grace",
    sentAt: "2023-05-08T13:56:00+02:00",
    silent: true,
  };
  const [first, ...repeats] = await Promise.all([1, 2, 3, 4].map(() => admin("POST /messages", message, key)));
  expect(first.status).toBe(202);
  expect(repeats).toEqual([first, first, first]);
  const { threadId, eventId } = first;
  expect((await admin(`GET /recall?q=wombat&within=${threadId}`)).results).toMatchObject([{ id: eventId }]);
  expect((await admin("POST /messages", { text: "Another" }, key)).status).toBe(409);
  await idle();
  expect([await db.thread.count(), await db.event.count(), model.calls.length]).toEqual([1, 1, 0]);

  const thread = await admin.ask("When does it ship?", threadId);
  expect(model.calls[0].text).toMatch(/Grace.*wombat/s);
  expect(thread).toMatchObject({
    kind: "chat",
    activity: { state: "idle" },
    events: [{ author: "Grace", actor: "api:admin", sentAt: "2023-05-08T11:56:00.000Z" }, { outcome: "request" }],
    replies: [{ text: "An answer.", position: 1 }],
  });

  await admin.ask("status", threadId);
  for (const [list, count] of [
    ["events", 3],
    ["replies", 2],
  ]) {
    const ids = [];
    for (let next = ""; next !== null; ) {
      const page = await admin(`GET /threads/${threadId}/${list}?limit=1&before=${next}`);
      ids.push(...page[list].map(({ id }) => id));
      next = page.next;
    }
    expect([ids.length, new Set(ids).size]).toEqual([count, count]);
  }

  for (const [line, body, status, words] of [
    ["POST /messages", "{", 400, "not JSON"],
    ["POST /messages", { text: " \n" }, 400, "text: there is nothing in it"],
    ["POST /messages", { text: "hi", thread_id: threadId }, 400, "thread_id"],
    ["POST /messages", { text: "hi", sentAt: "2023-05-08 13:56" }, 400, "with its zone"],
    ["POST /messages", { text: "hi", sentAt: "2999-01-01T00:00:00Z" }, 400, "between 1970 and now"],
    ["POST /messages", { text: "hi", author: "A\nB" }, 400, "author"],
    ["POST /messages", { text: "x".repeat(250_001) }, 400, "250,000"],
    ["GET /messages", undefined, 405, "takes POST"],
    ["GET /threads/%00", undefined, 404, "no Thread"],
    ["GET /threads?limit=0", undefined, 400, "limit"],
    ["GET /policy/versions/99999999999", undefined, 400, "version"],
    ["POST /messages", { text: "x".repeat(2 ** 21) }, 413, "2 MiB"],
  ]) {
    expect(await admin(line, body)).toMatchObject({ status, error: { message: expect.stringContaining(words) } });
  }
  for (const [length, status] of [
    [10, 202],
    [2 ** 21, 413],
  ]) {
    const body = new Blob([JSON.stringify({ text: "x".repeat(length), silent: true })]).stream();
    const chunked = { method: "POST", body, duplex: "half", headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
    expect((await fetch(`${url}/api/v1/messages`, chunked)).status).toBe(status);
  }
});

test("a stream gives each reply once, from any process, and goes on from Last-Event-ID", async () => {
  const { admin, env, stop, model, db, services } = await startApi();
  const second = await startServer(env);
  const elsewhere = clientOf(second.url, ADMIN_TOKEN);
  model.script = () => `Answer ${model.calls.length}`;
  const { id } = await admin.ask("one");
  const [here, there] = [await admin.follow(id), await elsewhere.follow(id)];
  await admin.ask("two", id);
  for (const stream of [here, there]) await eventually(stream.replies).toEqual(["1 Answer 1", "2 Answer 2"]);
  await eventually(() => here.events.at(-1)).toMatchObject({ event: "activity", state: "idle" });

  // As after a crash between the write and its record.
  const effect = await db.effect.findFirst({ where: { content: { path: ["text"], equals: "Answer 1" } } });
  await Promise.all([1, 2].map(() => plan(services.store, effect)[0].send()));

  await Promise.all([stop(), here.ended]);
  await elsewhere.ask("three", id);
  const resumed = await elsewhere.follow(id, { "last-event-id": "2" });
  await eventually(resumed.replies).toEqual(["3 Answer 3"]);
  await eventually(there.replies).toEqual(["1 Answer 1", "2 Answer 2", "3 Answer 3"]);

  const more = await Promise.all(Array.from({ length: 49 }, () => elsewhere.follow(id)));
  expect(more.filter(({ status }) => status === 429)).toHaveLength(1);
  resumed.leave();
  await until(async () => (await elsewhere.follow(id)).status === 200);
});

test("a Session is stopped through the API, and its Thread is told", async () => {
  const { admin, model } = await startApi();
  const held = gate();
  model.script = delegating(() => held.opened.then(() => "Too late."));
  const { threadId } = await admin("POST /messages", { text: "Look into it" });
  const { id } = await until(async () => (await admin("GET /sessions?state=running")).sessions[0]);
  expect((await admin(`GET /threads/${threadId}`)).activity.state).toBe("working");
  expect(await admin(`POST /sessions/${id}/stop`)).toMatchObject({ status: 200, state: "stopped" });
  held.open();
  expect((await admin.settled(threadId)).replies).toMatchObject([
    { text: "My work on this was stopped by api:admin. Ask again if you still want it." },
  ]);
});
