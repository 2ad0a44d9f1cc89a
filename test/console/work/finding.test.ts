import { expect, test } from "vitest";
import { storeContext } from "../../../core/events/intake.ts";
import { underPolicy } from "../../support/authority.ts";
import { http } from "../../support/model.ts";
import { operationsOf } from "../operations.ts";

test("Search and Activity find part of a word, narrow by day, person and result, and page", async () => {
  const heddle = await underPolicy();
  const { issue, model, db, idle } = heddle;
  model.script = () => http(400);
  await issue.comment("@heddle redeploy 100% of it", { by: "grace" });
  await idle();
  const { threadId } = await db.event.findFirst({ where: { text: { contains: "redeploy" } } });
  const at = new Date("2026-03-01T23:30:00Z");
  const said = (text, more = {}) => ({
    key: text,
    channel: "github",
    kind: "message",
    actor: { id: "github:adam", name: "Adam Smith", kind: "person" },
    text,
    sentAt: at,
    ...more,
  });
  const many = Array.from({ length: 60 }, (_, index) => said(`deployment ${index}`));
  await storeContext(db, threadId, many, "history");
  await db.event.updateMany({ where: { actor: "github:adam" }, data: { receivedAt: at } });
  const { activity, search } = await operationsOf(heddle);

  const listed = async (input) => {
    const { events, next } = await activity.list(input);
    return { texts: events.map(({ text }) => text), next };
  };
  const searched = async (input) => {
    const { groups, next } = await search.find({ kind: "event", ...input });
    return { texts: groups.flatMap(({ results }) => results.map(({ text }) => text)), next };
  };
  for (const read of [listed, searched]) {
    async function all(input) {
      const { texts, next } = await read(input);
      return next ? [...texts, ...(await all({ ...input, before: next }))] : texts;
    }
    const found = await all({ q: "EPLO" });
    expect([found.length, new Set(found).size]).toEqual([61, 61]);
    expect(await all({ q: "%" })).toHaveLength(1);
    expect(await all({ q: "eplo", person: "@Grace" })).toHaveLength(1);
    expect(await all({ person: "smith" })).toHaveLength(60);
    expect(await all({ q: "eplo", person: "ada" })).toEqual([]);
    expect(await all({ from: "2026-03-01", to: "2026-03-01" })).toHaveLength(60);
    expect(await all({ to: "2026-03-01", zone: "Europe/Berlin" })).toEqual([]);
    expect(await all({ from: "2026-03-02", to: "2026-03-02", zone: "Europe/Berlin" })).toHaveLength(60);
    expect(await all({ result: "Failed" })).toEqual(["@heddle redeploy 100% of it"]);
    expect(await all({ q: "eplo", result: "Ignored" })).toHaveLength(60);
  }
  expect((await search.find({ q: "eplo" })).groups).toMatchObject([{ kind: "event", next: "8" }]);

  // A viewer cannot find what was edited away, even by guessing it.
  await storeContext(db, threadId, [said("mended", { kind: "edit", subject: "deployment 59" })], "history");
  const viewer = await operationsOf(heddle, "github:mallory", "viewer");
  expect((await viewer.activity.list({ q: "deployment 58" })).events).toHaveLength(1);
  expect((await viewer.activity.list({ q: "deployment 59" })).events).toEqual([]);

  // A rare result is found however far back it lies.
  await storeContext(
    db,
    threadId,
    Array.from({ length: 5000 }, (_, index) => said(`chatter ${index}`)),
    "history",
  );
  const { texts, next } = await listed({ result: "Failed" });
  expect(texts).toEqual([]);
  expect((await listed({ result: "Failed", before: next })).texts).toHaveLength(1);
});
