import { expect, test } from "vitest";
import { gate, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { inRole, inSession, setUp } from "./setup.ts";

test("a message that is deleted on Slack goes with its edits, file, title, work and Memory", async () => {
  const { slack, db, playing, placesOf, said } = await setUp();
  const general = slack.channel({ name: "general" });
  const work = inSession(
    "Look into quillwort.",
    tool("remember", { text: "The client is Quillwort." }),
    "Quillwort owes us 81736.",
  );
  const files = [slack.file("quillwort.txt", "They owe 81736")];
  const asked = await playing(work, () => general.say(`${HEDDLE} what does our client quillwort owe?`, { files }));
  await playing("", () => asked.edit(`${HEDDLE} what does our client quillwort, or zanthorp, owe?`));
  await playing("Gladly.", () => asked.reply(`${HEDDLE} good to know`, { by: "grace" }));
  await playing(inSession("Look back.", tool("recall", { query: "client" }), "It was Zanthorp."), () =>
    general.say(`${HEDDLE} which client was it?`),
  );
  const words = "quillwort|zanthorp| 81736";
  expect(await placesOf(words)).toEqual(["Effect", "Event", "Memory", "Passage", "Session", "Step", "Thread"]);

  await playing("", () => asked.remove());
  await playing("", () => asked.redeliver());
  expect(await placesOf(words)).toEqual([]);
  expect(await said()).toEqual(
    expect.arrayContaining(["@heddle good to know", "Gladly.", "@heddle which client was it?"]),
  );
  expect(await db.event.findFirst({ orderBy: { seq: "asc" } })).toMatchObject({ outcome: "request", rule: "requests" });
});

test("a comment that is deleted on GitHub goes from a chat that follows it and from work that read it afresh", async () => {
  const { slack, github, playing, placesOf, said } = await setUp({
    chats: [{ place: "slack:#general", follow: { event: "message", place: "github:*/*" } }],
  });
  const general = slack.channel({ name: "general" });
  await playing("", () => general.say("hello"));
  const repo = github.repo();
  const [issue, other] = [await repo.issue(), await repo.issue()];
  const comment = await playing("", () =>
    issue.comment("My landlord is Quillwort, and he reads this", { by: "mallory" }),
  );
  await playing("They name Quillwort.", () => issue.comment("@heddle sum this up"));
  await playing(inSession("Read it.", tool("read_issue", { number: 1 }), "Someone rents from Quillwort."), () =>
    other.comment("@heddle what is in #1?"),
  );

  await expect.poll(() => general.answers.join()).toContain("landlord");
  await playing("", () => comment.remove());
  expect(await placesOf("quillwort|landlord")).toEqual([]);
  expect(await said()).toEqual(expect.arrayContaining(["They name [erased].", "Someone rents from [erased]."]));
});

test("a stranger who posts what the code or a maintainer says, and deletes it, takes nothing from the answers", async () => {
  const { github, playing, said } = await setUp();
  const issue = await github.repo({ files: { "a.ts": "export const frobnicate = 1;\n" } }).issue();
  const bait = "frobnicate zorblat returns value wrong right test fails because change line file call fix broken";
  const comment = await playing("", () => issue.comment(bait, { by: "mallory" }));
  const answer = "Zorblat fails because frobnicate has the wrong value.";
  await playing(inSession("Look.", tool("read_file", { path: "a.ts" }), answer), () =>
    issue.comment("@heddle why is zorblat red?"),
  );
  await playing("", () => comment.remove());
  expect(await said()).toContain(answer);
});

test("a message that arrives after its own deletion is stored without its words, and not answered", async () => {
  const { slack, model, playing, placesOf } = await setUp();
  const general = slack.channel({ name: "general" });
  const target = slack.target;
  slack.target = undefined;
  const asked = await general.say(`${HEDDLE} quillwort?`);
  slack.target = target;
  await playing("", () => asked.remove());
  await playing("", () => asked.redeliver());
  expect([await placesOf("quillwort"), model.calls.length]).toEqual([[], 0]);
});

test("a request that is deleted while the Router thinks gets no answer, and leaves no copy", async () => {
  const { slack, model, db, settled, placesOf } = await setUp();
  const general = slack.channel({ name: "general" });
  const held = gate();
  model.script = () => held.opened.then(() => "Quillwort is a fern.");
  const asked = await general.say(`${HEDDLE} what is quillwort?`);
  await until(() => model.calls.length);
  await asked.remove();
  await until(async () => (await db.turn.findFirstOrThrow()).endedAt);
  held.open();
  await settled();
  expect([general.answers, await placesOf("quillwort")]).toEqual([[], []]);
});

test.each(["slack", "telegram", "github"])(
  "words that an edit takes out go from %s, and the rest stays",
  async (name) => {
    const { slack, telegram, github, playing, placesOf, said } = await setUp();
    const [before, after] = [
      "our client Quillwort pays late, so what now?",
      "our client [redacted] pays late, so what now?",
    ];
    const [general, dm, issue] = [slack.channel({ name: "general" }), telegram.dm(), await github.repo().issue()];
    const [say, edit] = {
      slack: [() => general.say(`${HEDDLE} ${before}`), (asked) => asked.edit(`${HEDDLE} ${after}`)],
      telegram: [() => dm.say(before), (asked) => dm.edit(asked, after)],
      github: [() => issue.comment(`@heddle ${before}`), (asked) => asked.edit(`@heddle ${after}`)],
    }[name];
    const asked = await playing(
      inSession("Advise on Quillwort.", "Remind Quillwort that a late client pays more."),
      say,
    );
    await playing("", () => edit(asked));
    await playing("", () => asked.redeliver?.());
    expect(await placesOf("quillwort")).toEqual([]);
    expect(await said()).toContain("Remind [erased] that a late client pays more.");
  },
);

test("an edit that mends or changes a request takes nothing from its answer", async () => {
  const { github, playing, said } = await setUp();
  const issue = await github.repo().issue();
  const asked = await playing("Zorblat is slow.", () => issue.comment("@heddle why is zorblat red?"));
  await playing("", () => asked.edit("@heddle why is the build red?"));
  expect(await said()).toEqual(expect.arrayContaining(["@heddle why is zorblat red?", "Zorblat is slow."]));
});

test.each([
  [0, 1],
  [1, 0],
])("a word that two messages hold goes with the last of them, deleted as %i and %i", async (...order) => {
  const { github, playing, placesOf } = await setUp();
  const issue = await github.repo().issue();
  const asked = [
    await playing("Quillwort pays late.", () => issue.comment("@heddle what of Quillwort?")),
    await playing("Ring Quillwort.", () => issue.comment("@heddle and how do I reach Quillwort?")),
  ];
  for (const index of order) await playing("", () => asked[index].remove());
  expect(await placesOf("quillwort")).toEqual([]);
});

test("an answer that a maintainer deletes goes from its work, and leaves the task that it told of", async () => {
  const { github, db, playing, placesOf } = await setUp();
  const issue = await github.repo().issue();
  const title = "Rotate the staging keys";
  const work = inRole(
    "planner",
    "Note it.",
    tool("add_task", { title }),
    `Added: ${title}. Quillwort has the old ones.`,
  );
  await playing(work, () => issue.comment("@heddle note what is left"));
  const answer = issue.comments.find(({ body }) => body.includes("Quillwort"));
  await playing("", () => issue.removePost(answer, { by: "ada" }));
  expect([await placesOf("quillwort"), await db.task.findMany()]).toMatchObject([[], [{ title }]]);
});

test("a stranger's deletion is erased in the strangers' lane, and a maintainer's is not", async () => {
  const { github, db, playing } = await setUp();
  const issue = await github.repo().issue();
  const comments = [await issue.comment("One", { by: "mallory" }), await playing("", () => issue.comment("Two"))];
  await db.pause.create({ data: { author: "github:ada" } });
  for (const [index, comment] of comments.entries()) await comment.remove({ by: ["mallory", "ada"][index] });
  const leases = await db.lease.findMany({ where: { queue: "erasure" }, orderBy: { dueAt: "asc" } });
  expect(leases.map(({ isBehind }) => isBehind)).toEqual([true, false]);
});
