import { expect, test } from "vitest";
import { alertAdmins } from "../../../core/alerts/alerts.ts";
import { labelThreads } from "../../../workers/operations/labels.ts";
import { rows } from "../../figures/day.ts";
import { delegating, startHeddle } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { operationsOf } from "../operations.ts";

test("a viewer finds an Approval behind any number that are hidden", async () => {
  const heddle = await startHeddle();
  const { db, github, model, idle } = heddle;
  await heddle.setPolicy({ grants: [{ tools: ["close_issue"], do: "approve" }] });
  const issue = await github.repo().issue();
  model.script = delegating(() => tool("close_issue", { number: issue.number, confidence: 0.9 }));
  await issue.comment("@heddle close this").then(idle);
  const { id } = await db.approval.findFirstOrThrow();
  await db.$executeRaw`
    INSERT INTO "Approval" SELECT (jsonb_populate_record(seen, jsonb_build_object(
      'id', 'apr_' || n, 'sessionId', 'ses_hidden' || n, 'createdAt', seen."createdAt" + interval '1 second'))).*
    FROM "Approval" seen, generate_series(1, 2100) n`;
  const viewer = await operationsOf(heddle, "github:mallory", "viewer");
  expect(await viewer.approvals.list({})).toMatchObject({ approvals: [{ id }], next: null });
  const ada = await operationsOf(heddle);
  const first = await ada.approvals.list({});
  const second = await ada.approvals.list({ before: first.next });
  expect(new Set([...first.approvals, ...second.approvals].map((each) => each.id)).size).toBe(50);
});

test("a Memory says where its links stop, and an Alert keeps the evidence of its repeats", async () => {
  const heddle = await startHeddle();
  const { db, services } = heddle;
  const ada = await operationsOf(heddle);
  await ada.memory.add({ placeId: "api:github:ada", kind: "fact", text: "We ship.", topic: "", importance: 3 });
  const memory = await db.memory.findFirstOrThrow();
  await db.memory.createMany({ data: rows(52, (n) => ({ ...memory, id: `mem_${n}`, links: [memory.id] })) });
  const { linked, linkedCut } = await ada.memory.get(memory);
  expect([linked.length, linkedCut.shown]).toEqual([50, 50]);
  expect((await ada.memory.get({ id: memory.id, more: linkedCut.more })).linked).toHaveLength(52);

  const evidenceAfter = async (...repeats) => {
    for (const evidence of repeats) await alertAdmins(services, { key: "poison:turn", title: "It failed", evidence });
    return (await db.alert.findUnique({ where: { key: "poison:turn" } })).evidence.split("\n\nEarlier:\n");
  };
  expect(await evidenceAfter("one", "two", "one")).toEqual(["one", "two"]);
  expect(await evidenceAfter(...rows(21, String))).toEqual(rows(20, (n) => String(22 - n)));
});

test("a console Thread shows a pressed button by its label, and is named for its person", async () => {
  const heddle = await startHeddle();
  const { db, model, idle } = heddle;
  const ada = await operationsOf(heddle);
  const tasks = ["Survey", "Announce"].map((title) => ({ title, role: "assistant" }));
  const plan = tool("propose_plan", { title: "Release", autonomy: "start", tasks });
  model.script = delegating(
    ({ called, tools }) => (called.length === 0 && tools.includes("propose_plan") ? plan : "Done."),
    "planner",
  );
  const { threadId } = await ada.threads.say({ text: "Plan the release" });
  await idle();
  const [{ label, command }] = (await ada.threads.get({ id: threadId })).posts.flatMap(({ buttons }) => buttons ?? []);
  model.script = () => "Done.";
  await ada.threads.say({ threadId, text: command }).then(idle);
  const { events, thread } = await ada.threads.get({ id: threadId });
  expect(events.map(({ text }) => text)).toContain(`Chose “${label}”`);
  expect((await labelThreads(db, [{ threadId }]))(threadId).name).toBe(thread.name);
  expect(thread.name).toBe("Direct with github:ada");
});
