import { expect, test } from "vitest";
import { mayRead } from "../../core/audience/audience.ts";
import { insertEvent } from "../../core/events/intake.ts";
import { findHits } from "../../features/recall/recall.ts";
import { hideSources, removeSources } from "../../features/recall/sources.ts";
import { delegating, gate, startHeddle, until } from "../support/heddle.ts";
import { openRecall } from "./setup.ts";

test("ranks by rare words, neighbours, author and date", async () => {
  const { say, texts, hits } = await openRecall();
  for (const text of ["The build is slow", "The build is green", "A flamingo appeared"]) await say(text);
  expect((await texts("build flamingo"))[0]).toBe("A flamingo appeared");

  const { threadId } = await say("Which database do we use?", { thread: "chat" });
  await say("Postgres, since spring", { thread: "chat" });
  await say("A database of birds");
  expect(await texts("database", { within: threadId })).toEqual([
    "Which database do we use?",
    "Postgres, since spring",
  ]);

  const sentAt = new Date("2023-06-09T10:00:00Z");
  const { eventId: id, threadId: its } = await say("Freeze releases", {
    author: "grace",
    sentAt,
    url: "https://a.test",
  });
  await say("Freeze releases, Grace");
  await say("Freeze releases");
  const hit = { id, kind: "event", text: "Freeze releases", start: 0, placeId: "public:repo", threadId: its };
  expect((await hits("what did Grace say of the freeze"))[0]).toEqual({
    ...hit,
    author: "grace",
    at: sentAt,
    url: "https://a.test",
  });
  expect((await hits("the freeze in June 2023"))[0].id).toBe(id);

  for (const query of ["", "the", "\0 \ud800", "'); --", "x".repeat(1e5)]) expect(await hits(query)).toEqual([]);
});

test("a message is found by its latest words, in whatever order its changes arrive", async () => {
  const { say, hits, texts, db } = await openRecall();
  const edit = (subject, text, day) =>
    say(text, { thread: "t", kind: "edit", subject, sentAt: new Date(2025, 0, day) });
  await edit("one", "Meet in Oslo", 3);
  expect(await texts("meet")).toEqual(["Meet in Oslo"]);
  const { eventId } = await say("Meet in Lima", { thread: "t", key: "one" });
  await edit("one", "Meet in Pune", 2);
  expect(await hits("meet")).toMatchObject([{ id: eventId, text: "Meet in Oslo" }]);
  expect(await texts("Lima Pune")).toEqual([]);

  await say("Fine by me", { thread: "t" });
  await say("", { thread: "t", kind: "deletion", subject: "one" });
  expect(await texts("meet Oslo")).toEqual([]);
  await db.event.deleteMany();
  expect(await texts("fine")).toEqual([]);
  expect(await db.posting.count()).toBe(0);
});

test("commands, their edits, empty Events and secrets are not indexed", async () => {
  const { say, texts, db } = await openRecall();
  await say("@heddle approve apr_0123456789abc", { key: "command", command: { name: "approve" } });
  await say("@heddle approve apr_0123456789abc!", { kind: "edit", subject: "command" });
  await say(" \n");
  await say(`My token is ghp_${"a1".repeat(15)}`);
  expect(await texts("approve token")).toEqual(["My token is [redacted]"]);
  expect(await db.passage.count()).toBe(1);
});

test("long messages are all found, though a batch holds only some", async () => {
  const { say, hits } = await openRecall();
  for (let n = 0; n < 6; n++) await say(`${"ok ".repeat(30_000)} needle`);
  expect(await hits("needle")).toHaveLength(6);
});

test("an Event that commits after a later one is found", async () => {
  const { services, say, eventOf, texts } = await openRecall();
  const { threadId } = await say("Hello");
  const [written, held] = [gate(), gate()];
  const slow = services.store.transaction(async ({ db }) => {
    await insertEvent(db, eventOf("The tortoise"), threadId);
    written.open();
    await held.opened;
  });
  await written.opened;
  await say("The hare");
  expect(await Promise.all([texts("hare"), texts("hare tortoise")])).toEqual([["The hare"], ["The hare"]]);
  held.open();
  await slow;
  expect((await texts("tortoise"))[0]).toBe("The tortoise");
});

test("a hidden source stays hidden, and lends its neighbours nothing", async () => {
  const { say, texts, index, db } = await openRecall();
  const { eventId } = await say("My salary is private", { thread: "t", key: "one" });
  await say("Noted", { thread: "t" });
  await index("mem_1", "The salary is private");
  expect(await texts("salary")).toHaveLength(3);

  await hideSources(db, [eventId, "mem_1"]);
  expect(await texts("salary")).toEqual([]);
  await say("My salary is still private", { thread: "t", kind: "edit", subject: "one" });
  await index("mem_1", "The salary is private");
  await db.$executeRaw`INSERT INTO "Unindexed" ("sourceId") SELECT id FROM "Event"`;
  expect(await texts("salary")).toEqual([]);
});

test("sources are replaced and removed, and a long one gives one hit that says where", async () => {
  const { say, texts, hits, index, db } = await openRecall();
  await say("Tabs or spaces?");
  await index("mem_1", "We use tabs");
  await index("mem_1", "We use spaces");
  expect(await texts("tabs", { kinds: ["memory"] })).toEqual([]);
  expect(await texts("spaces", { kinds: ["memory"] })).toEqual(["We use spaces"]);
  await removeSources(db, ["mem_1"]);
  expect(await texts("spaces")).toEqual(["Tabs or spaces?"]);

  const log = `${"tabs spaces ok\n".repeat(9000)}segfault in parser\n`;
  await index("art_1", log, { kind: "artifact" });
  const [{ start, text }] = await hits("segfault");
  expect(text).toContain("segfault");
  expect(log.slice(start)).toBe(text);
  expect((await hits("tabs spaces")).map(({ kind }) => kind)).toEqual(["artifact", "event"]);
});

test("what may not be read crowds nothing out, and a Place's visibility counts as it is now", async () => {
  const { say, texts, from, db } = await openRecall();
  await say("We once spoke of a launch, among many other things");
  await say("Hello", { place: "team:general" });
  const { threadId } = await say("launch launch", { place: "restricted:board" });
  const copy = await db.event.findFirstOrThrow({ where: { threadId }, omit: { seq: true, facts: true } });
  await db.event.createMany({ data: Array.from({ length: 1100 }, (_, n) => ({ ...copy, id: `${n}`, key: `${n}` })) });
  expect(await texts("launch", await from("team:general"))).toEqual([
    "We once spoke of a launch, among many other things",
  ]);
  expect(await texts("launch", await from("restricted:board"))).toHaveLength(10);
  await db.place.update({ where: { id: "public:repo" }, data: { visibility: "restricted" } });
  expect(await texts("launch", await from("team:general"))).toEqual([]);
});

test("every reader finds just what `mayRead` allows, however visibility has changed", async () => {
  const { services, say, index, hits, from, db } = await openRecall();
  const visibilities = ["public", "team", "restricted"];
  const audiences = visibilities.flatMap((visibility) =>
    [true, false].map((hasOutsiders) => ({ visibility, hasOutsiders })),
  );
  const places = ["public:a", "public:b"];
  for (const place of places) await say("Hello", { place });
  const sources = places.flatMap((placeId) => audiences.map((audience) => ({ placeId, ...audience })));
  for (const [id, source] of sources.entries()) await index(String(id), "A plan", source);

  for (const [one, other] of audiences.flatMap((each) => audiences.map((second) => [each, second]))) {
    await db.place.update({ where: { id: places[0] }, data: one });
    await db.place.update({ where: { id: places[1] }, data: other });
    const allowed = await Promise.all(
      sources.map((source) => mayRead(services, { placeId: places[0], ...one }, source)),
    );
    const found = await hits("plan", { ...(await from(places[0])), limit: 50 });
    expect(sources.map((_, id) => found.some((hit) => hit.id === String(id)))).toEqual(allowed);
  }
});

test("the server indexes in the background, and a Session is found by its brief and its report", async () => {
  const { github, model, db, services, idle } = await startHeddle();
  model.script = delegating(() => "The culprit is a stale lockfile.");
  const issue = await github.repo().issue();
  await issue.comment("@heddle why is CI red?");
  await until(() => db.passage.findFirst({ where: { kind: "session", text: { contains: "lockfile" } } }));
  await idle();
  const { id } = await db.session.findFirstOrThrow();
  expect(await findHits(services, { query: "lockfiles", kinds: ["session"], limit: 5 })).toMatchObject([
    { id, text: "Look into it.\n\nThe culprit is a stale lockfile." },
  ]);
});
