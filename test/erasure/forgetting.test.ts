import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyAudit } from "../../core/audit/verify.ts";
import { ADMIN_TOKEN, clientOf } from "../support/api.ts";
import { eventually, gate, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { startRunner } from "../support/runner.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { inRole, inSession, inTurn, setUp } from "./setup.ts";

test("a forgotten word is in no table and no file, however it was copied, and the record still holds", async () => {
  const heddle = await setUp({}, { HEDDLE_API_TOKEN: ADMIN_TOKEN });
  const { slack, github, model, db, playing, remember, forget, placesOf } = heddle;
  const [general, other] = [slack.channel({ name: "general" }), slack.channel({ name: "other" })];
  // So long that its title ends in the middle of the word.
  const asked = await remember(
    "The door word is quillwort.",
    () => general.say(`${HEDDLE} would you be so very kind as to remember that our door word is quillwort now`),
    "Noted: Quillwort it is.",
  );
  expect((await db.thread.findFirstOrThrow({ where: { kind: "thread" } })).title).toMatch(/ quill\w{0,3}…$/);
  await playing("Fine.", () => asked.reply("yes, quillwort"));
  await playing("It's **quillwort**!", () => other.say(`${HEDDLE} what is the door word?`, { by: "grace" }));
  const work = inSession(
    "Put quillwort on the sign.",
    tool("recall", { query: "door word" }),
    tool("send_file", { name: "quillwort.txt", content: "Say\nquillwort_2 to enter" }),
    "The sign says quillwort.",
  );
  await playing(work, () => other.say(`${HEDDLE} make a sign with the door word`, { by: "grace" }));
  const noting = inRole("planner", "Note it.", tool("add_task", { title: "Paint QUILLWORT on the door" }), "Noted.");
  await playing(noting, () => other.say(`${HEDDLE} add a task to paint the door word`, { by: "grace" }));
  const issue = await github.repo().issue();
  await playing("Nothing.", () => issue.comment("@heddle what is new?"));
  expect(await placesOf("quill")).toEqual(
    expect.arrayContaining(["Effect", "Event", "Memory", "Passage", "Session", "Step", "Task", "Thread"]),
  );
  const before = await db.event.count({ where: { outcome: { not: null } } });

  await forget("door", () => general.say(`${HEDDLE} forget quillwort`), "I have forgotten quillwort.");
  expect(await placesOf("quill")).toEqual([]);
  expect(general.answers.at(-1)).toMatch(/erasing it from my own records.*chat service.*older backups/s);
  expect(await db.event.count({ where: { outcome: { not: null } } })).toBeGreaterThan(before);

  await asked.redeliver();
  model.calls.length = 0;
  await playing("No idea.", () => asked.reply(`${HEDDLE} what is the door word?`));
  expect(JSON.stringify(model.calls)).not.toMatch(/quill/i);
  expect(await placesOf("quill")).toEqual([]);
  await eventually(() => db.unsealedAudit.count()).toBe(0);
  const record = await clientOf(heddle.url, ADMIN_TOKEN)("GET /audit/export");
  expect(await verifyAudit(record.text.split("\n"))).toMatchObject({ ok: true });
});

test("an everyday word goes from answers about it, from older versions and from someone's own telling", async () => {
  const { slack, db, playing, remember, forget, placesOf, said } = await setUp();
  const general = slack.channel({ name: "general" });
  const told = await playing("", () => general.say("The safe word is elephant", { by: "grace" }));
  await remember("The safe word is elephant.", () => told.reply(`${HEDDLE} remember that`));
  const { id } = await db.memory.findFirstOrThrow();
  const replacing = inTurn(tool("remember", { text: "The safe word is orange.", replaces: id }), "Orange, then.");
  await playing(replacing, () => general.say(`${HEDDLE} the safe word changed to orange`));
  const asked = await playing("It's orange.", () => general.say(`${HEDDLE} what is the safe word?`));
  await playing("Welcome.", () => asked.reply(`${HEDDLE} much obliged`));

  await forget("orange", () => general.say(`${HEDDLE} forget it`));
  expect([await placesOf("elephant"), await placesOf("orange")]).toEqual([[], []]);
  expect(await said()).toEqual(
    expect.arrayContaining(["@heddle what is the safe word?", "It's [erased].", "Welcome."]),
  );
});

test("forgetting leaves a plan's tasks, its running Session and its comment whole and working", async () => {
  const { github, model, db, settled, said, placesOf } = await setUp();
  const repo = github.repo();
  const [issue, other] = [await repo.issue(), await repo.issue()];
  const titles = ["Export the old invoices", "Move billing to the new schema", "Close the old accounts"];
  const tasks = titles.map((title) => ({ title, brief: `${title}, with care.`, role: "assistant" }));
  const held = gate();
  const work = (call) => held.opened.then(() => `Did it: ${call.text.match(/## Brief\n(.*)/)[1]}`);
  const route = inTurn(
    tool("remember", { text: "Invoices close on the 5th." }),
    tool("start_session", { role: "planner", brief: "Plan the billing migration." }),
  );
  model.script = (call) => {
    if (call.tools.includes("start_session")) return route(call);
    return call.tools.includes("propose_plan")
      ? tool("propose_plan", { title: "Billing migration", autonomy: "start", tasks })
      : work(call);
  };
  await issue.comment("@heddle Remember that invoices close on the 5th, and plan the billing migration");
  const plan = await until(() => db.plan.findFirst());
  await issue.comment(`@heddle begin ${plan.id}`);
  await until(() => model.calls.some(({ text }) => text.includes("## Brief\nExport")));

  const { id } = await db.memory.findFirstOrThrow();
  const forgetting = inTurn(tool("forget", { id }), "Done.");
  model.script = (call) => (call.tools.includes("start_session") ? forgetting(call) : work(call));
  await other.comment("@heddle forget when invoices close");
  await until(async () => other.answers.length > 0 && (await db.erasure.count()) === 0);
  expect(await placesOf(" 5th")).toEqual([]);
  expect(await db.task.findMany({ orderBy: { position: "asc" } })).toMatchObject([
    { ...tasks[0], state: "running" },
    tasks[1],
    tasks[2],
  ]);
  expect(await said()).toContain("@heddle Remember that [erased], and plan the billing migration");

  held.open();
  await eventually(async () => (await db.plan.findFirstOrThrow()).state).toBe("done");
  await settled();
  for (const title of titles)
    expect(issue.answers.filter((answer) => answer.startsWith(`Did it: ${title}`))).toHaveLength(1);
  expect(issue.answers).toContainEqual(expect.stringMatching(/The plan .* is done.*Export the old invoices/s));
  expect(await placesOf(" 5th")).toEqual([]);
});

test("remembering and forgetting what others have said takes nothing from them, nor from another Memory", async () => {
  const { slack, github, db, playing, remember, forget, said } = await setUp();
  const [general, closed] = [slack.channel({ name: "general" }), slack.channel({ name: "closed", is_private: true })];
  const issue = await github.repo().issue();
  const words = "The Zorblat build is green";
  await remember("Zorblat deploys on Fridays.", () =>
    general.say(`${HEDDLE} remember that Zorblat deploys on Fridays`),
  );
  await remember(`${words}.`, () => general.say(`${HEDDLE} remember: ${words}`, { by: "grace" }));
  await playing(`Yes: ${words}.`, () => closed.say(`${HEDDLE} ${words}, is it not?`));
  await playing(`Yes: ${words}.`, () => issue.comment(`@heddle ${words}, is it not?`));
  await playing("Press the green button to build.", () => general.say(`${HEDDLE} how do I ship?`));
  const theirs = { thread: { requester: { not: "slack:u0grace" } } };
  const snapshot = async () => [
    await said(theirs),
    await db.thread.findMany({ where: theirs.thread, orderBy: { id: "asc" } }),
  ];
  const before = await snapshot();

  await forget("green", () => general.say(`${HEDDLE} forget that about the build`, { by: "grace" }));
  expect(await snapshot()).toEqual(before);
  expect(await db.memory.findMany()).toMatchObject([{ text: "Zorblat deploys on Fridays." }]);
});

test("a Session at work goes on without the words, and an Approval of them is withdrawn", async () => {
  const { github, db, remember, placesOf, playing } = await setUp({
    grants: [{ tools: "open_issue", do: "approve" }],
  });
  const repo = github.repo();
  const [issue, other] = [await repo.issue(), await repo.issue()];
  await remember("The codename is Vexmoor.", () => issue.comment("@heddle remember that the codename is Vexmoor"));
  const opening = tool("open_issue", { title: "Launch Vexmoor", body: "Vexmoor is ready.", confidence: 1 });
  await playing(inSession("File the launch.", opening), () =>
    other.comment("@heddle file the launch under its codename"),
  );
  expect(await placesOf("vexmoor")).toContain("Approval");

  const { id } = await db.memory.findFirstOrThrow();
  const script = (call) =>
    call.tools.includes("start_session") ? inTurn(tool("forget", { id }), "Done.")(call) : "Not filed.";
  await playing(script, () => issue.comment("@heddle forget the codename"));
  expect(await placesOf("vexmoor")).toEqual([]);
  expect(other.answers.at(-1)).toBe("Not filed.");
  expect(await db.approval.count({ where: { state: { in: ["pending", "approved", "used"] } } })).toBe(0);
});

test("the words leave a finished Session's commands, checkpoint and checkout", async () => {
  const heddle = await setUp();
  const { slack, db, env, playing, remember, forget, placesOf } = heddle;
  await startRunner(heddle, { home: join(env.HEDDLE_HOME, "runner") });
  const dm = slack.dm("ada");
  await remember("The door word is quillwort.", () => dm.say("remember that the door word is quillwort"));
  const start = tool("start_session", { role: "coder", brief: "Make the sign." });
  const coding = (call) =>
    call.tools.includes("start_session") ? start : inTurn(tool("run_command", { command }), "Made.")(call);
  const command = "echo quillwort | tee sign.txt; yes quillwort | head -20000";
  await playing(coding, () => dm.say("make the door sign"));
  await eventually(() => dm.answers).toContain("Made.");
  expect(await placesOf("quillwort")).toEqual(expect.arrayContaining(["Job", "Workspace", "sign.txt"]));

  await forget("door", () => dm.say("forget the door word"));
  await eventually(() => placesOf("quillwort").catch(() => ["a file that went meanwhile"])).toEqual([]);
  expect(Buffer.from((await db.workspace.findFirstOrThrow()).patch).toString()).toContain("+[erased]\n");
});

test("what takes a Memory's place in the same breath stays whole, and so does a like one", async () => {
  const { slack, db, playing, remember, said, placesOf } = await setUp();
  const dm = slack.dm("ada");
  await remember("Staging deploys go out on Shrovetide.", () =>
    dm.say("remember that staging deploys go out on Shrovetide"),
  );
  const { id } = await db.memory.findFirstOrThrow();
  await remember("Staging deploys go out by hand.", () => dm.say("staging deploys go out by hand"));
  const both = inTurn(tool("forget", { id }), tool("remember", { text: "Staging deploys go out on Friday." }), "Done.");
  await playing(both, () => dm.say("forget Shrovetide, staging deploys go out on Friday"));
  const kept = (await db.memory.findMany()).map(({ text }) => text).sort();
  expect(kept).toEqual(["Staging deploys go out by hand.", "Staging deploys go out on Friday."]);
  expect(await said()).toEqual(
    expect.arrayContaining(["staging deploys go out by hand", "forget [erased], staging deploys go out on Friday"]),
  );
  expect(await placesOf("shrovetide")).toEqual([]);
});

test("one Approval forgets two Memories, whose words then leave it and every argument of a call", async () => {
  const { github, db, playing, remember, placesOf } = await setUp();
  const repo = github.repo();
  const [issue, theirs] = [await repo.issue(), await repo.issue({ by: "mallory" })];
  for (const text of ["The codename is Vexmoor", "Our landlord is Quillwort"])
    await remember(`${text}.`, () => issue.comment(`@heddle remember: ${text}`));
  await playing(inSession("Tell them.", tool("notify", { to: "Quillwort", address: ["Vexmoor"] }), "I cannot."), () =>
    issue.comment("@heddle tell the landlord the codename"),
  );

  const forgetting = (await db.memory.findMany()).flatMap(({ id }) => tool("forget", { id }));
  const script = inSession("Forget both.", forgetting, "Done.");
  await playing(script, () => theirs.comment("@heddle forget both"));
  const approval = await db.approval.findFirstOrThrow();
  expect([approval.more, await placesOf("quillwort")]).toEqual([
    [expect.anything()],
    expect.arrayContaining(["Approval"]),
  ]);
  await playing(script, () => theirs.comment(`@heddle approve ${approval.id}`));
  expect([await db.memory.count(), await placesOf("vexmoor|quillwort")]).toEqual([0, []]);
  expect(theirs.answers.at(-1)).toMatch(/^Done\.\n\nI am erasing it[^\n]*older backups\.$/);
});
