import { expect, test } from "vitest";
import { listPlans } from "../../features/tasks/plans.ts";
import { http, tool } from "../support/model.ts";
import { posted, verdict, withRoles } from "../workflows/setup.ts";

test("people add, list and close tasks with no model, and only where those may be read", async () => {
  const { github, issue, ask, model, db } = await withRoles({}, { runner: false });
  const secret = await github.repo({ name: "acme/secret", visibility: "private" }).issue();
  await ask(secret, "add task: Renew the Globex contract");
  await ask(issue, "add task: Update\nthe changelog");
  const [hidden, id] = (await db.task.findMany({ orderBy: { createdAt: "asc" } })).map((task) => task.id);
  await ask(issue, "add task: Add a back door", { by: "mallory" });
  expect(await ask(issue, "tasks")).toMatch(/^1. Update the changelog\n\nName one/);
  expect(await ask(issue, "close task: Globex")).not.toContain("Renew");
  expect(await ask(issue, `close ${hidden}`)).toBe("There is no such task here.");
  expect(await ask(issue, `add task: ${"x".repeat(301)}`)).toContain("300 characters");
  expect(await ask(issue, `close ${id}`, { by: "grace" })).toContain("Closed");
  expect(await ask(issue, `begin ${id}`)).toContain("closed already");
  expect(model.calls).toEqual([]);

  // As one that was added before its repository was made public.
  await db.task.update({ where: { id }, data: { state: "open", visibility: "restricted" } });
  expect(await ask(issue, "tasks")).toContain("no open tasks");
});

test("a task with a Role is offered once, and waits for a person again after a failure", async () => {
  const { issue, steps, calls, ask, db } = await withRoles({}, { runner: false });
  const task = { title: "Find the leak", owner: "me", priority: "high", brief: "Begin with the pool." };
  steps.planner.push(tool("add_task", { ...task, role: "plumber" }), tool("add_task", { ...task, role: "assistant" }));
  await ask(issue, "note that we must find the leak", { by: "grace" });
  expect(calls.planner[1].last).toContain("These can: assistant, coder");
  const { id, owner } = await db.task.findFirst();
  expect([owner, calls.assistant]).toEqual(["github:grace", []]);

  steps.assistant.push(http(400), "It is in the pool.");
  await ask(issue, `begin ${id}`);
  expect(await ask(issue, "tasks")).toContain("(assistant, for grace, high priority, not finished)");
  expect(await ask(issue, `begin ${id}`)).toBe("It is in the pool.");
  const { state, sessionId } = await db.task.findFirst();
  expect(state).toBe("done");
  expect(await db.session.findUnique({ where: { id: sessionId } })).toMatchObject({
    requester: "github:ada",
    steerers: ["github:grace"],
  });
  expect(posted(issue, "Shall I begin?")).toHaveLength(1);
});

test("a plan goes on alone with its starter's rights, and waits at checkpoints, for people, and when those rights go", async () => {
  const { issue, steps, calls, ask, db, setPolicy } = await withRoles({}, { runner: false });
  const tasks = [
    { title: "Survey", role: "assistant" },
    { title: "Notes", workflow: "release-notes" },
    { title: "Announce", role: "assistant", checkpoint: true },
    { title: "Tag it", owner: "ada" },
    { title: "Tidy up", role: "assistant" },
  ];
  steps.planner.push(tool("propose_plan", { title: "Release 2.0", autonomy: "start", tasks }));
  steps.inspector.push(verdict("pass"));
  await ask(issue, "plan the release");
  const { id } = await db.plan.findFirst();
  const stored = async () => (await listPlans(db, { limit: 1 }))[0];
  const states = async () => (await stored()).tasks.map(({ state }) => state).join(" ");
  const [, , announce, tag, tidy] = (await stored()).tasks;
  expect(calls.assistant).toEqual([]);
  expect(await ask(issue, `begin ${tidy.id}`)).toContain("comes first");

  await ask(issue, `begin ${id}`, { by: "grace" });
  expect(await states()).toBe("done done open open open");
  expect(posted(issue, "This is a checkpoint")).toHaveLength(1);
  expect(await db.session.findMany({ where: { role: "assistant" } })).toMatchObject(
    Array(2).fill({ requester: "github:grace", trust: "trusted" }),
  );
  await ask(issue, `begin ${announce.id}`);
  expect(posted(issue, "Next, for ada")).toHaveLength(1);

  await setPolicy({ trust: { untrusted: ["github:grace"] } });
  await ask(issue, `close ${tag.id}`);
  expect(posted(issue, "no longer trusted")).toHaveLength(1);
  expect(await states()).toBe("done done done done open");
  await ask(issue, `close ${id}`);
  expect(await states()).toBe("done done done done dropped");
  expect(posted(issue, "The plan **")).toEqual([expect.stringContaining("was dropped")]);
});

test("a plan waits at a task that was not done, or whose Session only started a workflow", async () => {
  const { issue, steps, calls, ask, db } = await withRoles({}, { runner: false });
  const tasks = ["assistant", "planner", "assistant"].map((role, index) => ({ title: `Step ${index}`, role }));
  steps.planner.push(tool("propose_plan", { title: "Release", autonomy: "start", tasks }));
  await ask(issue, "plan the release");
  const { id } = await db.plan.findFirst();
  const stored = async () => (await listPlans(db, { limit: 1 }))[0].tasks;
  const states = async () => (await stored()).map(({ state }) => state).join(" ");
  expect(calls.planner[0].tools).not.toContain("leave_task_open");

  steps.assistant.push(tool("leave_task_open"), "I could not read the logs.");
  await ask(issue, `begin ${id}`);
  expect([await states(), issue.answers.at(-1)]).toEqual(["open open open", "I could not read the logs."]);

  steps.planner.push(tool("start_workflow", { name: "release-notes", brief: "Since 1.2." }));
  steps.assistant.push("Found it.", http(400));
  await ask(issue, `begin ${(await stored())[0].id}`);
  expect(await states()).toBe("done open open");
  expect(await db.run.count()).toBe(1);
});
