import { expect, test } from "vitest";
import { acting, underPolicy } from "../../support/authority.ts";
import { startEverywhere } from "../../support/chats.ts";
import { delegating, eventually, until } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { HEDDLE } from "../../support/slack/index.ts";
import { operationsOf } from "../operations.ts";

const PRIVATE = { visibility: "private", roles: { mallory: "none" } };

test("Approvals and doubts keep their Audience and their deciders", async () => {
  const heddle = await underPolicy({ grants: [{ tools: "close_issue", do: "approve" }] }, PRIVATE);
  const { issue, model, approval, db } = heddle;
  model.script = acting(
    tool("close_issue", { number: 1, confidence: 1 }),
    tool("escalate", { question: "Reopen it?" }),
  );
  await issue.comment("@heddle close this", { by: "grace" });
  const { id } = await approval();
  async function as(login, level?) {
    const { approvals, doubts } = await operationsOf(heddle, `github:${login}`, level);
    return { ...approvals, answer: doubts.answer };
  }
  const choices = async (person) => (await person.list()).approvals.map((each) => each.choices);
  const [admin, outsider, operator] = [await as("ada"), await as("mallory", "viewer"), await as("linus", "operator")];

  expect(await choices(admin)).toEqual([["approve", "always", "deny"]]);
  expect(await choices(operator)).toEqual([[]]);
  expect(await choices(await as("grace", "viewer"))).toEqual([[]]);
  expect((await outsider.list({ id })).approvals).toEqual([]);
  await expect(operator.decide({ id, choice: "approve" })).rejects.toThrow("Only whoever asked for it or an admin");
  const requester = await as("grace", "operator");
  expect(await choices(requester)).toEqual([["approve", "deny"]]);
  await requester.decide({ id, choice: "deny" });
  expect((await admin.list({ show: "decided" })).approvals).toMatchObject([{ id, state: "denied" }]);

  const doubt = await until(() => db.doubt.findFirst());
  expect((await outsider.list()).doubts).toEqual([]);
  await expect(operator.answer({ id: doubt.id, ruling: "Yes." })).rejects.toThrow("not yours to answer");
  await requester.answer({ id: doubt.id, ruling: "Leave it." });
  await eventually(() => issue.answers.at(-1)).toContain("Leave it.");
  expect((await admin.list({ show: "rulings" })).doubts).toMatchObject([{ ruling: "Leave it." }]);
});

test("an operator adds, moves, begins and closes tasks and ends a Schedule, none of which an outsider sees", async () => {
  const heddle = await underPolicy({}, PRIVATE);
  const { issue, model, db, idle } = heddle;
  const reminder = { kind: "reminder", text: "Pay.", cron: "0 9 * * *", time_zone: "Europe/Berlin" };
  model.script = delegating(
    (call) => (call.called.length > 0 ? "Set." : tool("create_schedule", reminder)),
    "scheduler",
  );
  await issue.comment("@heddle remind me daily");
  await idle();
  const { tasks, schedules } = await operationsOf(heddle, "github:linus", "operator");
  const outsider = await operationsOf(heddle, "github:mallory", "viewer");

  const placeId = (await tasks.board()).places[0].value;
  await expect(tasks.add({ placeId, title: " ", priority: "low" })).rejects.toThrow("A task needs a title.");
  await tasks.add({ placeId, title: "Rotate the keys", priority: "low", owner: "grace" });
  const card = async () => (await tasks.board()).tasks[0];
  const { id } = await card();
  expect(await card()).toMatchObject({ lane: "low", owner: "github:grace", place: "acme/api" });
  expect(await outsider.tasks.board({ place: placeId })).toMatchObject({
    tasks: [],
    places: [{ value: "api:github:mallory" }],
  });
  await tasks.move({ id, to: "dropped" });
  expect(await card()).toMatchObject({ lane: "closed", state: "dropped" });
  await tasks.move({ id, to: "high" });
  const seen = { title: "Rotate the keys", priority: "high", owner: "github:grace" };
  await tasks.edit({ id, seen, ...seen, title: "Rotate every key" });
  await expect(tasks.edit({ id, seen, ...seen, title: "Keep the keys" })).rejects.toThrow(/^conflict.*every key/);
  await tasks.edit({ id, seen, ...seen, owner: undefined });
  expect(await card()).toMatchObject({ lane: "high", title: "Rotate every key", owner: null, needsIssue: true });

  model.script = () => tool("ask", { question: "Which keys?" });
  const grace = await operationsOf(heddle, "github:grace", "operator");
  const olive = await operationsOf(heddle, "github:olive", "operator");
  await expect(olive.tasks.begin({ id, issue: issue.number })).rejects.toThrow(/trusted in acme\/api/);
  await expect(grace.tasks.begin({ id })).rejects.toThrow("Name the issue");
  await expect(grace.tasks.begin({ id, issue: 99 })).rejects.toThrow("nothing of acme/api#99");
  await grace.tasks.begin({ id, issue: issue.number });
  await eventually(() => issue.answers.at(-1)).toContain("Which keys?");
  await expect(grace.tasks.begin({ id, issue: issue.number })).rejects.toThrow(/^conflict/);
  const { sessionId } = await until(async () => (await card()).sessionId && card());
  expect((await card()).lane).toBe("running");
  await tasks.move({ id, to: "done" });
  expect(await db.session.findUnique({ where: { id: sessionId } })).toMatchObject({
    state: "stopped",
    requester: "github:grace",
  });

  const [schedule] = (await schedules.list()).schedules;
  expect(schedule.firings).toEqual(Array(3).fill(expect.stringContaining("at 09:00")));
  expect((await outsider.schedules.list({ id: schedule.id })).schedules).toEqual([]);
  await schedules.cancel(schedule);
  expect((await schedules.list()).schedules).toEqual([]);
  expect((await schedules.list({ state: "ended" })).schedules).toMatchObject([{ text: "Pay." }]);
});

test("a chat's task is begun where it came up, or else at the top, and a plan is begun and dropped", async () => {
  const heddle = await startEverywhere();
  const { slack, model, db, settled } = heddle;
  const steps = ["Survey", "Announce"].map((title) => ({ title, role: "assistant" }));
  const plan = tool("propose_plan", { title: "Release", autonomy: "start", tasks: steps });
  model.script = delegating((call) => (call.called.length > 0 ? "Planned." : plan), "planner");
  const eng = slack.channel({ name: "eng" });
  await eng.say(`${HEDDLE} plan the release`);
  await eng.say(`${HEDDLE} add task: Order lunch`);
  await settled();
  model.script = () => tool("ask", { question: "Which?" });
  const { tasks, search, workflows } = await operationsOf(heddle);
  const placeId = (await db.task.findFirst()).placeId;
  await tasks.add({ placeId, title: "Water the plants", priority: "low" });
  const [{ id }] = (await tasks.plans()).plans;
  expect((await search.find({ q: id })).href).toBe("/tasks?view=plans");
  await tasks.beginPlan({ id });
  for (const task of (await tasks.board()).tasks.filter(({ plan }) => !plan)) await tasks.begin(task);

  await eventually(() => db.session.count({ where: { waitingFor: "person" } })).toBe(3);
  const threadOf = async (brief) =>
    (await db.session.findFirst({ where: { brief }, include: { thread: true } })).thread;
  const asked = await db.event.findFirst({ where: { text: { contains: "Order lunch" } } });
  expect((await threadOf("Order lunch")).id).toBe(asked.threadId);
  expect(await threadOf("Water the plants")).toMatchObject({ kind: "chat", placeId });
  await expect(tasks.beginPlan({ id })).rejects.toThrow(/^conflict/);

  await tasks.dropPlan({ id });
  expect((await tasks.plans()).plans).toMatchObject([
    { state: "dropped", tasks: [{ state: "dropped" }, { state: "dropped" }] },
  ]);
  expect(await db.session.findFirst({ where: { brief: "Survey" } })).toMatchObject({ state: "stopped" });

  await db.attempt.create({ data: { id: "tried", key: "tried", placeId, offeredAt: new Date() } });
  const outsider = await operationsOf(heddle, "github:mallory", "viewer");
  expect((await workflows.board()).attempts).toMatchObject({ made: 1, offered: 1, takenUp: 0 });
  expect((await outsider.workflows.board()).attempts.made).toBe(0);
});
