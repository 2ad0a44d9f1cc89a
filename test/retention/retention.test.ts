import { expect, test } from "vitest";
import { FEATURES } from "../../apps/bot/features.ts";
import { createCode } from "../../core/people/codes.ts";
import { findHits } from "../../features/recall/recall.ts";
import { hideSources } from "../../features/recall/sources.ts";
import { prune } from "../../features/retention/prune.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { createArtifact } from "../../workers/gate/artifacts.ts";
import { underPolicy } from "../support/authority.ts";
import { delegating, eventually, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { query } from "../support/servers.ts";

const TIMES = {
  Event: ["receivedAt", "sentAt"],
  Session: ["updatedAt"],
  Code: ["expiresAt"],
  Thread: ["createdAt"],
  Turn: ["createdAt"],
  ModelCall: ["createdAt"],
  Effect: ["createdAt"],
};

async function start() {
  const heddle = await underPolicy({ muse: { reads: false } });
  const { db, env, services, idle } = heddle;
  /** Makes all that is stored so many days older, and prunes. */
  async function age(days) {
    await idle();
    for (const [table, columns] of Object.entries(TIMES)) {
      const changes = columns.map((column) => `"${column}" = "${column}" - interval '${days} days'`);
      await query(env.DATABASE_URL, `UPDATE "${table}" SET ${changes.join()}`);
    }
    await prune(services, new AbortController().signal);
    expect(await db.alert.findMany({ where: { key: { startsWith: "retention" } } })).toEqual([]);
  }
  async function left(...tables) {
    const counts = await Promise.all(tables.map((table) => db[table].count()));
    return tables.filter((_, index) => counts[index] > 0);
  }
  const texts = async () => (await db.event.findMany({ orderBy: { seq: "asc" } })).map(({ text }) => text);
  return { ...heddle, age, left, texts };
}

test("each kind goes in its own time, and a pruned request is never answered again", async () => {
  const { db, github, model, issue, services, idle, age, left, setPolicy } = await start();
  model.script = delegating(() => "The walrus did it.");
  const created_at = new Date(Date.now() - 400 * 86_400_000).toISOString();
  const comment = { id: 77, body: "@heddle who?", user: github.user("ada"), created_at, updated_at: created_at };
  const { repo } = issue;
  const about = { issue: issue.json, repository: repo.json, installation: { id: repo.installation } };
  const html_url = `${issue.json.html_url}#issuecomment-77`;
  const payload = { action: "created", comment: { ...comment, html_url }, sender: comment.user, ...about };
  const asked = await github.webhook("issue_comment", payload);
  await until(() => issue.answers.includes("The walrus did it."));
  const session = await db.session.findFirst();
  await createArtifact(db, { features: FEATURES }, session, { id: "art_1", name: "log", text: "A walrus log" });
  const jobs = { create: { id: "job_1", action: {}, state: "done" } };
  await db.workspace.create({ data: { id: session.id, placeId: session.placeId, jobs } });
  await createCode(db, "admin");
  const threadId = session.threadId;
  const chatter = { channel: "github", threadId, kind: "message", actor: "a", actorName: "a", actorKind: "person" };
  const fields = { text: "walrus", addressed: false, details: {}, sentAt: new Date(), outcome: "ignore", ...chatter };
  await db.event.createMany({
    data: Array.from({ length: 450 }, (_, n) => ({ id: `e${n}`, key: `k${n}`, ...fields })),
  });

  const calls = ["turn", "modelCall"];
  const work = ["session", "step", "artifact", "workspace", "job", "subscription"];
  const talk = ["event", "effect", "thread", "inboxItem", "passage", "posting"];
  const all = ["code", ...calls, ...work, ...talk];
  await age(89);
  expect(await left(...all)).toEqual([...calls, ...work, ...talk]);
  await age(2);
  expect(await left(...all)).toEqual([...work, ...talk]);
  await age(90);
  expect(await left(...all)).toEqual(talk);
  await setPolicy({ retention: { events_days: null } });
  await age(200);
  expect(await findHits(services, { query: "walrus", limit: 3 })).toHaveLength(3);
  await setPolicy({});
  await age(0);
  expect(await left(...all, "auditEntry", "place")).toEqual(["auditEntry", "place"]);

  expect(await asked.redeliver()).toBe(200);
  await idle();
  expect([await left("event"), model.calls.length]).toEqual([[], 2]);
  await issue.comment("@heddle and now?");
  await until(() => issue.answers.filter((text) => text.includes("walrus")).length === 2);
});

test("live work, a Memory's sources, edits and what was forgotten outlast any age", async () => {
  const { db, model, repo, issue, age, left, texts } = await start();
  const idOf = async (text) => (await until(() => db.event.findFirst({ where: { text } }))).id;
  await (await issue.comment("cited")).edit("cited, and mended");
  await issue.comment("forgotten");
  await issue.comment("chatter");
  const edited = await issue.comment("edited of late");
  await hideSources(db, [await idOf("forgotten")]);
  const { id: threadId, placeId } = await db.thread.findFirst();
  const audience = { placeId, threadId, visibility: "public", hasOutsiders: false };
  const memory = { id: "mem_1", kind: "fact", topic: "t", text: "t", importance: 3, author: "ada", ...audience };
  await db.memory.create({ data: { ...memory, sources: [await idOf("cited")], validFrom: new Date() } });

  model.script = delegating((call) => (call.called.length > 0 ? "Thanks." : tool("ask", { question: "Which one?" })));
  const waiting = await repo.issue({ title: "Waiting" });
  await waiting.comment("context");
  await waiting.comment("@heddle look");
  await until(() => db.session.findFirst({ where: { state: "waiting" } }));
  await age(300);
  await edited.edit("a recent edit");
  await age(100);

  const kept = [
    "cited",
    "cited, and mended",
    "forgotten",
    "edited of late",
    "a recent edit",
    "context",
    "@heddle look",
  ];
  expect(await texts()).toEqual(expect.arrayContaining(kept));
  expect(await texts()).not.toContain("chatter");
  expect(await db.event.count({ where: { kind: "opened" } })).toBe(2);
  expect(await left("session", "step", "modelCall")).toHaveLength(3);
  await waiting.comment("The first.");
  await until(() => waiting.answers.includes("Thanks."));
});

test("held requests and a report that is still to be written keep their Events until they are done", async () => {
  const { db, model, issue, services, idle, age, texts } = await start();
  const eventOf = (text) => until(() => db.event.findFirst({ where: { text, outcome: { not: null } } }));
  for (const text of ["ordered", "chatter"]) await issue.comment(text);
  const { id: eventId, threadId } = await eventOf("ordered");
  await db.reportOrder.create({ data: { id: "rpt_1", kind: "digest", threadId, eventId, requester: "github:ada" } });
  // Two requests wait behind a busy Router, so that one Turn takes both.
  await db.lease.create({ data: { queue: "router", id: threadId, heldUntil: new Date(Date.now() + 60_000) } });
  await db.turn.create({ data: { id: "trn_busy", threadId, eventId, trust: "trusted" } });
  const requests = ["@heddle walrus", "@heddle narwhal"];
  for (const text of requests) await issue.comment(text);
  await eventOf(requests[1]);
  model.script = () => http(429, { error: { type: "insufficient_quota" } });
  await db.turn.delete({ where: { id: "trn_busy" } });
  await db.lease.updateMany({ where: { queue: "router" }, data: { heldUntil: new Date(0) } });
  const hold = await until(() => db.hold.findFirst());
  expect(await db.inboxItem.count({ where: { readBy: hold.journalId } })).toBe(2);

  await age(400);
  expect(await texts()).toEqual(["ordered", ...requests]);
  model.script = ({ text }) => `Heard ${requests.filter((each) => text.includes(each.slice(8))).length}.`;
  await db.hold.updateMany({ data: { heldAt: new Date(0) } });
  await services.store.transaction(async ({ wake }) => wake("watchdog", "outside"));
  await eventually(() => issue.answers).toContain("Heard 2.");
  await idle();
  await db.reportOrder.updateMany({ data: { doneAt: new Date() } });
  await age(400);
  expect([await texts(), await db.reportOrder.count()]).toEqual([[], 0]);
});

test("Events cannot be kept for less time than they may be delivered again", () => {
  expect(() => parsePolicy("rules: []\nretention: { events_days: 7 }")).toThrow(/from 30 to 36500/);
});
