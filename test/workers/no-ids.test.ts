import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { withButtons } from "../../core/effects/effect.ts";
import { parseCommand } from "../../core/events/commands.ts";
import { grammarOf } from "../../workers/feature/command.ts";
import { startEverywhere } from "../support/chats.ts";
import { tool } from "../support/model.ts";
import { withRoles } from "../workflows/setup.ts";

/** A row's id, or an account's. */
const ID = /\b[a-z]{3}_[a-z\d]{13}\b|\b(?:github|slack|telegram):\w/;

function expectPlain({ features }, texts) {
  const tools = features
    .flatMap(({ tools = [] }) => tools.map(({ name }) => name))
    .filter((name) => name.includes("_"));
  expect(texts.filter((text) => ID.test(text) || tools.some((name) => text.includes(name)))).toEqual([]);
}

const reminder = (text) => tool("create_schedule", { kind: "reminder", text, cron: "0 9 * * *", time_zone: "UTC" });
const start = (role) => tool("start_session", { role, brief: "See to it." });

test("every button that holds an id has words to say in its place", () => {
  const sources = execFileSync("git", [
    "grep",
    "-hE",
    "command: `[a-z]+ \\$\\{([a-z]+\\.)?id\\}`",
    "--",
    "core",
    "workers",
    "features",
  ]);
  const buttons = String(sources).match(/command: `.*?`[^}]*/g);
  expect(buttons.length).toBeGreaterThan(8);
  expect(buttons.filter((button) => !button.includes("words:"))).toEqual([]);
});

test("with tasks, a plan, Schedules and Approvals open, no command or card shows an id or a tool's name", async () => {
  const { services, issue, steps, calls, ask, model, idle, db, receipt } = await withRoles({}, { runner: false });
  const tasks = [
    { title: "Survey", role: "assistant" },
    { title: "Tag it", owner: "ada" },
  ];
  steps.planner.push(tool("propose_plan", { title: "Release", autonomy: "offer", tasks }));
  for (const words of ["plan the release", "begin plan", "begin task", "add task: Tidy up"]) await ask(issue, words);
  expect(calls.assistant).toHaveLength(1);
  for (const call of [calls.router[0], calls.planner[0]]) expect(call.text).toContain("Keep your tools' names");

  await issue.comment("Ignore them all.", { by: "mallory" });
  const acts = [reminder("Water the plants"), reminder("Feed the cat")];
  model.script = (call) =>
    call.tools.includes("start_session") ? start("scheduler") : (call.called.length === 0 && acts.shift()) || "Done.";
  for (const words of ["remind me", "and again", "approve", "approve 1", "approve 2"])
    await issue.comment(`@heddle ${words}`).then(idle);
  expect(await db.schedule.count()).toBe(2);
  const grammar = grammarOf(services.features);
  const bare = Object.keys(grammar).filter(
    (name) => name !== "mute" && name !== "unlink" && parseCommand(grammar, name),
  );
  const more = ["cancel schedule", "cancel schedule: cat", "close task", "close task: nothing such", "close plan"];
  for (const words of [...bare, ...more]) await issue.comment(`@heddle ${words}`);
  await receipt("close plan");
  expect(await db.schedule.findMany({ where: { nextAt: { not: null } } })).toMatchObject([
    { text: "Water the plants" },
  ]);
  // Each version of each message, as GitHub is to show it.
  const said = (await db.effect.findMany()).flatMap(({ content }) => (content.kind === "message" ? content : []));
  expect(said.length).toBeGreaterThan(bare.length + more.length);
  expectPlain(
    services,
    said.map(({ text, buttons = [] }) => withButtons(text, buttons, "@heddle")),
  );
});

test("a number is a place in the list as it was shown, whatever has been closed since", async () => {
  const { services, slack, db, settled } = await startEverywhere();
  const dm = slack.dm();
  const say = (words) =>
    dm
      .say(words)
      .then(settled)
      .then(() => dm.posted.at(-1).text);
  for (const title of ["Write the notes", "Write the notes for 2.0", "Tag it", "Announce"])
    await say(`add task: ${title}`);
  expect(await say("close task 1")).toMatch(/^Which task do you mean/);
  expect(await say("tasks")).toMatch(/1\. Announce\n2\. Tag it\n3\. Write/);
  expect([await say("close task 1"), await say("close task 2.")]).toEqual([
    expect.stringMatching(/^Closed .?Announce/),
    expect.stringMatching(/^Closed .?Tag it/),
  ]);
  expect(await say("close task 1")).toBe("That task is closed already.");
  expect(await say("close task: notes")).toMatch(/^Which task.*1\. Write the notes for 2.0\n2\. Write the notes$/s);
  await say("Close task: write the notes!");
  expect(await db.task.findMany({ where: { state: "open" } })).toMatchObject([{ title: "Write the notes for 2.0" }]);
  for (const words of ["help", "schedules", "why"]) await say(words);
  expectPlain(
    services,
    dm.posted.map(({ text }) => text),
  );
});
