import { expect, test } from "vitest";
import { fitTools } from "../../../core/models/mending/fit-tools.ts";
import { promptOf } from "../../../workers/agent/sent.ts";
import { underPolicy } from "../../support/authority.ts";
import { delegating, eventually, gate, until } from "../../support/heddle.ts";
import { http, startModel, tool } from "../../support/model.ts";
import { withCoder, write } from "../../support/runner.ts";
import { operationsOf } from "../operations.ts";

const never = () => new Promise(() => {});

const stateOf = async (heddle, id) => (await heddle.sessions.get({ id })).session.state;

test("a Session is paused with its child, steered, resumed, stopped and tried again", async () => {
  const heddle = await underPolicy();
  const { model, issue, db, idle } = heddle;
  const [ada, olive, vera] = [
    await operationsOf(heddle),
    await operationsOf(heddle, "github:olive", "operator"),
    await operationsOf(heddle, "github:grace", "viewer"),
  ];
  const isChild = ({ text }) => text.includes("## Brief\nRead it.");
  let child = never;
  let parent = never;
  model.script = delegating((call) => {
    if (isChild(call)) return child();
    return call.called.length === 0 ? tool("start_child", { role: "assistant", brief: "Read it." }) : parent();
  });
  await issue.comment("@heddle look into this");
  await until(() => model.calls.some(isChild));
  const { rootId: id, id: childId } = await db.session.findFirst({ where: { parentId: { not: null } } });

  await expect(vera.sessions.pause({ id })).rejects.toThrow(/^forbidden/);
  await expect(ada.sessions.pause({ id: childId })).rejects.toThrow(/works for another Session/);
  await olive.sessions.pause({ id });
  await expect(olive.sessions.steer({ id, text: "Close it." })).rejects.toThrow(/trusted in acme\/api/);
  const made = model.calls.length;
  await ada.sessions.steer({ id, text: "Mind the cache." });
  await idle();
  expect(model.calls).toHaveLength(made);
  expect(await ada.sessions.get({ id })).toMatchObject({
    session: { state: "paused" },
    children: [{ state: "paused" }],
    unread: [{ author: "ada", text: "Mind the cache." }],
    controls: ["stop", "resume", "steer"],
  });

  child = () => "It is read.";
  await olive.sessions.resume({ id });
  await until(() => model.calls.some(({ text }) => text.includes("Mind the cache.")));
  await eventually(() => stateOf(ada, childId)).toBe("done");
  await olive.sessions.stop({ id });
  await eventually(() => issue.answers).toContain(
    "My work on this was stopped by olive. Ask again if you still want it.",
  );
  expect(await olive.sessions.stop({ id })).toMatchObject({ state: "stopped", wasLive: false });

  parent = () => http(401, { error: { message: "Wrong key" } });
  await ada.sessions.retry({ id });
  await eventually(() => stateOf(ada, id)).toBe("failed");
  const { entries } = (await ada.sessions.get({ id })).timeline;
  expect(entries.map(({ title }) => title)).toContain("Model call failed: authentication");
  parent = () => "It was the cache.";
  await ada.sessions.retry({ id });
  await eventually(() => issue.answers).toContain("It was the cache.");

  const records = [
    ...(await db.unsealedAudit.findMany()).map(({ entry }) => entry),
    ...(await db.auditEntry.findMany()).map(({ record }) => record),
  ];
  const audited = records
    .filter(({ action }) => action === "session")
    .map(({ actor, outcome }) => `${actor} ${outcome}`);
  expect(new Set(audited)).toEqual(
    new Set([
      "github:olive paused",
      "github:ada steered",
      "github:olive resumed",
      "github:olive stopped",
      "github:ada retried",
    ]),
  );
});

test("a coder's edits show as diffs, and its work is taken over and handed back", async () => {
  const heddle = await withCoder({}, { visibility: "private" });
  const { coder, issue, db } = heddle;
  const ada = await operationsOf(heddle);
  coder.steps.push(write("notes.md", "Half done.\n"), never);
  await issue.comment("@heddle fix this");
  await until(() => coder.told.length === 2, 40_000);
  const { id } = await db.session.findFirst();
  const { key } = (await ada.sessions.get({ id })).timeline.entries.find(({ title }) => title === "write_file");
  const { timeline, changes } = await ada.sessions.get({ id, step: key });
  expect(timeline.entries.find(({ whole }) => whole).whole.diff).toBe("+Half done.");
  expect(timeline.entries.at(-1)).toMatchObject({ title: "Model", state: "running" });
  expect(changes.patch).toContain("+Half done.");

  await ada.sessions.takeOver({ id });
  await eventually(() => issue.answers.join()).toContain("It is yours.");
  expect(await ada.sessions.get({ id })).toMatchObject({ changes: { takenBy: "ada" }, controls: ["handBack"] });
  coder.steps.push("Finished after all.");
  await ada.sessions.handBack({ id });
  await eventually(() => issue.answers).toContain("Finished after all.");
});

test("every prompt shown is the one that the model got, though it was cut, summarised and redacted", async () => {
  const secret = `ghp_${"a".repeat(30)}`;
  const files = { "big.txt": `${secret}\n${"A line of a long file.\n".repeat(400)}` };
  const heddle = await underPolicy(
    {},
    { files },
    { HEDDLE_STRONG_CONTEXT_TOKENS: "14000", HEDDLE_STRONG_MAX_OUTPUT_TOKENS: "500" },
  );
  const { model, issue, db, services } = heddle;
  let reads = 0;
  model.script = delegating(({ tools }) => {
    if (tools.length === 0) return "It has read the file.";
    return ++reads > 5 ? "Done." : tool("read_file", { path: "big.txt", from: reads });
  });
  await issue.comment(`@heddle read it ${secret}`);
  await eventually(() => issue.answers).toContain("Done.");
  const ada = await operationsOf(heddle);
  const { id, eventId } = await db.session.findFirst();

  const timelines = [
    async (step) => (await ada.activity.get({ id: eventId, step })).turns[0].timeline.entries,
    async (step) => (await ada.sessions.get({ id, step })).timeline.entries,
  ];
  const shown = [];
  for (const read of timelines) {
    for (const { key } of (await read("")).filter(({ kind }) => kind === "model"))
      shown.push((await read(key)).find(({ whole }) => whole));
  }
  expect(shown.map(({ title }) => title)).toContain("Summary of earlier Steps");
  expect(shown.filter(({ whole, cost }) => !whole.prompt.isExact || !cost)).toEqual([]);
  expect(
    shown.map(({ whole: { prompt } }) => [
      prompt.messages.map(({ text }) => text),
      fitTools(prompt.tools, new Set(["small_bounds"])),
    ]),
  ).toEqual(
    model.calls.map(({ messages, body }) => [
      messages.map(({ content }) => content ?? ""),
      (body.tools ?? []).map((each) => each.function),
    ]),
  );
  expect(JSON.stringify([shown, await ada.activity.list(), await ada.threads.list()])).not.toContain("ghp_a");

  const steps = (await db.step.findMany({ where: { journalId: id }, orderBy: { index: "asc" }, take: 3 })).map(
    ({ data }) => data,
  );
  expect(promptOf(steps, (text) => services.redact(text).replace("Brief", "[redacted]")).isExact).toBe(false);
});

test("a model call that went to the second server is marked so", async () => {
  const second = await startModel();
  const spare = { HEDDLE_FALLBACK_BASE_URL: second.env.OPENAI_BASE_URL, HEDDLE_FALLBACK_STRONG_MODEL: "spare" };
  const heddle = await underPolicy({}, {}, spare);
  heddle.model.script = () => http(503, { error: { message: "Down" } }, { "retry-after-ms": "1" });
  second.script = () => "I stand in.";
  await heddle.issue.comment("@heddle are you there?");
  await eventually(() => heddle.issue.answers).toContain("I stand in.");
  const { eventId: id } = await heddle.db.turn.findFirst();
  const { turns, cost } = await (await operationsOf(heddle)).activity.get({ id });
  expect(turns[0].timeline.entries.filter(({ kind }) => kind === "model")).toMatchObject([
    { state: "failed", isFallback: false },
    { state: "done", isFallback: true },
  ]);
  expect(cost.fallbackCalls).toBe(1);
});

test("a viewer talks to Heddle as themselves, in a Thread that is theirs alone", async () => {
  const heddle = await underPolicy();
  const { model, db, idle } = heddle;
  const held = gate();
  model.script = () => held.opened.then(() => "Hello.");
  const message = { text: "Who am I?", "idempotency-key": "once" };
  const { threadId } = await (await operationsOf(heddle, "github:vera", "viewer")).threads.say(message);
  const [vera, other, ada] = [
    await operationsOf(heddle, "github:vera"),
    await operationsOf(heddle, "github:otto", "viewer"),
    await operationsOf(heddle),
  ];
  expect((await vera.threads.say(message)).threadId).toBe(threadId);
  expect((await vera.threads.get({ id: threadId })).state).toBe("working");
  held.open();
  await idle();
  await vera.threads.say({ text: "And now?", threadId });
  await idle();

  const { events, isOwn } = await vera.threads.get({ id: threadId });
  expect([isOwn, ...events.map(({ text }) => text)]).toEqual([true, "Who am I?", "Hello.", "And now?", "Hello."]);
  expect(await db.turn.findFirst()).toMatchObject({ requester: "github:vera", trust: "trusted" });
  expect((await vera.activity.get({ id: events[0].id })).turns[0].timeline.isInside).toBe(true);
  await expect(other.threads.say({ text: "Hi", threadId })).rejects.toThrow(/^not_found/);
  await expect(ada.threads.say({ text: "Hi", threadId })).rejects.toThrow(/^forbidden/);
  await expect(vera.threads.say({ text: " \n" })).rejects.toThrow(/nothing in it/);
});

test("a Memory that is edited, pinned and forgotten is so in Heddle's prompts", async () => {
  const heddle = await underPolicy();
  const { model, issue, repo, db, idle } = heddle;
  const [ada, grace, olive] = [
    await operationsOf(heddle),
    await operationsOf(heddle, "github:grace", "operator"),
    await operationsOf(heddle, "github:olive", "operator"),
  ];
  model.script = ({ called }) =>
    called.length === 0 ? tool("remember", { text: "Releases freeze on Thursdays." }) : "Noted.";
  await issue.comment("@heddle remember the freeze");
  await idle();
  model.script = () => "An answer.";
  async function promptAbout(words) {
    await (await repo.issue({ title: "Another", body: "" })).comment(`@heddle ${words}`);
    await idle();
    return model.calls.at(-1).text;
  }
  const { id } = await db.memory.findFirst();
  const edit = (who, text) => who.memory.edit({ id, text, topic: "", importance: "4" });

  await expect(edit(olive, "Releases never freeze.")).rejects.toThrow(/trusted in acme\/api/);
  expect(await promptAbout("which Node?")).not.toContain("Releases freeze");
  await olive.memory.pin({ id, pinned: true });
  const edits = await Promise.allSettled([
    edit(ada, "Releases freeze on Mondays."),
    edit(grace, "Releases freeze on Mondays!"),
  ]);
  expect(edits.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
    expect.stringMatching(/^conflict: (ada|grace) has changed/),
  ]);
  expect(await ada.memory.get({ id })).toMatchObject({
    memory: { pinned: true, text: expect.stringContaining("Mondays") },
    history: [{ id }],
    sources: [{ text: "@heddle remember the freeze" }, { text: "Edited a Memory in the console." }],
  });
  expect(await promptAbout("which Node?")).toContain("Releases freeze on Mondays");
  expect((await ada.memory.list({ q: "when is the freeze" })).memories).toHaveLength(1);

  await olive.memory.forget({ id });
  expect(await promptAbout("when is the freeze?")).not.toContain("Releases freeze");
  expect(await db.memory.count()).toBe(0);
});

test("paging gives each row once, though many share a moment", async () => {
  const heddle = await underPolicy();
  await heddle.idle();
  const { db } = heddle;
  const { id: threadId, placeId } = await db.thread.findFirst();
  const at = new Date();
  const ids = Array.from({ length: 120 }, (_, n) => `${n}`);
  await db.thread.createMany({
    data: ids.map((id) => ({ id, key: id, placeId, kind: "issue", title: id, address: {}, createdAt: at })),
  });
  const said = {
    channel: "github",
    threadId,
    kind: "message",
    actor: "github:ada",
    actorName: "ada",
    actorKind: "person",
  };
  await db.event.createMany({
    data: ids.map((id) => ({
      ...said,
      id,
      key: id,
      text: id,
      addressed: false,
      details: {},
      sentAt: at,
      outcome: "ignore",
      rule: "chatter",
    })),
  });
  const ada = await operationsOf(heddle);
  for (const [read, rows] of [
    [ada.threads.list, "threads"],
    [ada.activity.list, "events"],
    [ada.threads.get, "events"],
  ]) {
    const seen = [];
    for (let before = ""; before !== null; ) {
      const page = await read({ id: threadId, before });
      seen.push(...page[rows].map(({ id }) => id));
      before = page.next;
    }
    expect(seen.filter((id) => ids.includes(id)).sort()).toEqual(ids.toSorted());
  }
  await expect(ada.threads.list({ before: "yesterday" })).rejects.toThrow(
    "invalid: before: that is not a page of this list",
  );
});
