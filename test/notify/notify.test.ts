import { expect, test } from "vitest";
import { acting } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

const notify = (person, fields = {}) => tool("notify", { person, text: "The fix is out.", ...fields });

async function start(policy?) {
  const heddle = await startEverywhere(policy);
  /** What the last of these calls gave. */
  async function told(ask, ...calls) {
    heddle.model.script = acting(...calls);
    await ask();
    await heddle.settled();
    return heddle.model.calls.at(-1).last;
  }
  const { model, db, services, settled } = heddle;
  const remind = (fields) => {
    const args = { kind: "reminder", text: "Please rebase.", time_zone: "UTC", ...fields };
    model.script = delegating(({ called }) => (called.length > 0 ? "No." : tool("create_schedule", args)), "scheduler");
  };
  async function fire() {
    await settled();
    const { id } = await db.schedule.findFirst({ where: { nextAt: { not: null } } });
    await services.store.transaction(async (tx) => {
      await tx.db.schedule.update({ where: { id }, data: { nextAt: new Date() } });
      tx.wake("schedule", id);
    });
    await settled();
  }
  return {
    ...heddle,
    told,
    remind,
    fire,
    inSlack: (room, ...calls) => told(() => room.say(`${HEDDLE} tell them`), ...calls),
  };
}

test("someone who has never written gets a DM that says whose it is, once, though Slack's answer is lost", async () => {
  const { slack, inSlack } = await start();
  slack.user("grace", { real_name: "Grace Hopper" });
  slack.fail("chat.postMessage", { drop: true, after: true });

  expect(await inSlack(slack.channel({ name: "general" }), notify("@Grace Hopper"))).toBe("Sent in a DM.");
  expect(slack.dm("grace").answers).toEqual(["The fix is out.\n\nAsked for by ada in #general"]);
});

test("someone in the Thread is mentioned there, on each Channel, and nobody else is", async () => {
  const { github, slack, telegram, told } = await start();
  const general = slack.channel();
  const root = await general.say("It is broken", { by: "grace" });
  await told(
    () => root.reply(`${HEDDLE} tell her`),
    notify("grace", { text: "Out. <!channel> <!subteam^S1> <@U0GUS>" }),
  );
  const [{ text, blocks }] = general.posted;
  expect(text).toBe("<@U0GRACE> Out. &lt;!channel&gt; &lt;!subteam^S1&gt; &lt;@U0GUS&gt;");
  expect(blocks[0].elements[0].elements.filter(({ type }) => type !== "text")).toEqual([
    { type: "user", user_id: "U0GRACE" },
  ]);

  const group = telegram.group();
  group.say("It is broken", { by: GRACE });
  await told(() => group.say("@heddle_bot tell her"), notify("Grace"));
  expect(group.posted[0].args.text).toBe('<a href="tg://user?id=1002">Grace</a> The fix is out.');
  telegram.fail("getChatMember", { status: 400 });
  expect(await told(() => group.say("@heddle_bot again"), notify("Grace"))).toContain("cannot be reached");

  const issue = await github.repo().issue({ by: "mallory" });
  await told(() => issue.comment("@heddle tell the reporter"), notify("reporter", { text: "Out. @acme/everyone" }));
  expect(issue.answers[0]).toBe("@mallory Out. @\u200Bacme/everyone");
});

test("a linked person is told on the Channel where they last spoke to Heddle", async () => {
  const { github, slack, telegram, link, told, settled } = await start();
  await link("slack:u0grace", "telegram:1002", "github:grace");
  const repo = github.repo();
  const ask = async () => (await repo.issue()).comment("@heddle tell grace");
  await told(ask, notify("grace"));
  expect(slack.dm("grace").answers).toEqual([expect.stringContaining("Asked for by ada in acme/api#1")]);

  telegram.dm(GRACE).say("status");
  await settled();
  await told(ask, notify("github:grace"));
  expect(telegram.dm(GRACE).answers.at(-1)).toContain("The fix is out.");
  expect(slack.dm("grace").answers).toHaveLength(1);
});

test("words go to someone who may not read their Thread only once the asker has approved them", async () => {
  const { slack, inSlack, settled } = await start();
  slack.user("hal");
  const board = slack.channel({ name: "board", is_private: true });
  expect(await inSlack(board, notify("grace"))).toBe("Sent in a DM.");
  expect(await inSlack(board, notify("hal", { by: "mention" }))).toContain("cannot be mentioned in #board");

  await inSlack(board, notify("hal"));
  expect(board.answers.at(-1)).toMatch(/more people can read it[^]*Tell hal in a DM on Slack\s+The fix is out/);
  expect(slack.dm("hal").answers).toEqual([]);
  await board.press("Approve");
  await settled();
  expect(slack.dm("hal").answers).toEqual(["The fix is out.\n\nAsked for by ada"]);
});

test("from a chat, an issue's author is mentioned on that issue", async () => {
  const { github, slack, link, inSlack, settled } = await start();
  await link("slack:u0ada", "github:ada");
  const issue = await github.repo().issue({ by: "mallory" });
  const general = slack.channel();
  await inSlack(general, notify("author", { repo: "acme/api", number: 1 }));
  await general.press("Approve");
  await settled();
  expect(issue.answers).toEqual(["@mallory The fix is out."]);
});

test("an unknown, ambiguous or unreachable person, a crowd and a repeat are each refused with the reason", async () => {
  const { github, slack, told, inSlack } = await start();
  for (const name of ["sam1", "sam2"]) slack.user(name, { real_name: `Sam ${name}` });
  const general = slack.channel();
  expect(await inSlack(general, notify("Zed"))).toContain("I know nobody called Zed");
  expect(await inSlack(general, notify("slack:U0NOBODY"))).toContain("I know nobody called");
  expect(await inSlack(general, notify("heddle"))).toContain("I know nobody called heddle");
  expect(await inSlack(general, notify("Sam"))).toContain("could be any of slack:u0sam1, slack:u0sam2");
  for (const crowd of ["@channel", "<!here>", "everyone", "@acme/backend"])
    expect(await inSlack(slack.channel(), notify(crowd))).toContain("never notifies a whole");
  expect(await inSlack(slack.channel(), notify("grace"), notify("slack:U0GRACE"))).toContain("sent to them already");

  const issue = await github.repo().issue();
  github.user("passerby");
  expect(await told(() => issue.comment("@heddle tell them"), notify("passerby"))).toContain("I know nobody");
  expect(await told(() => issue.comment("@heddle DM me"), notify("me", { by: "dm" }))).toContain("they have no DM");
});

test("one piece of work notifies five people, and a comment that names a crowd notifies none", async () => {
  const { github, slack, model, inSlack, settled } = await start();
  const names = "abcdefghijk".split("").map((letter) => slack.user(`dev${letter}`).name);
  expect(await inSlack(slack.channel(), ...names.slice(0, 6).map((name) => notify(name)))).toContain(
    "may notify 5 people",
  );
  expect(names.filter((name) => slack.dm(name).answers.length > 0)).toEqual(names.slice(0, 5));

  const issue = await github.repo().issue();
  for (const count of [10, 11]) {
    model.script = () =>
      `Thanks ${names
        .slice(0, count)
        .map((name) => `@${name}`)
        .join(", ")} and @deva`;
    await issue.comment("@heddle thank them");
    await settled();
  }
  expect(issue.answers.map((text) => text.match(/@dev/g)?.length)).toEqual([11, undefined]);
});

test("remind the author on Friday: it reaches them when due, and they can stop one that repeats", async () => {
  const { github, slack, remind, fire } = await start();
  const issue = await github.repo().issue({ by: "grace" });
  remind({ person: "author", day: "Friday", time: "09:00" });
  await issue.comment("@heddle remind the author on Friday");
  await fire();
  expect(issue.answers).toEqual([
    expect.stringContaining("I will send grace the reminder “Please rebase.”"),
    "@grace Reminder: Please rebase.",
  ]);

  const board = slack.channel({ name: "board", is_private: true });
  remind({ person: "grace", cron: "0 9 * * 5" });
  await board.say(`${HEDDLE} remind grace every Friday`);
  await fire();
  const hers = slack.dm("grace");
  expect(hers.answers).toEqual(["Reminder: Please rebase.\n\nAsked for by ada in #board"]);
  await board.leave("grace");
  await fire();
  expect(board.answers.at(-1)).toContain("I have not reminded grace, who can no longer read this Thread");
  await hers.press("Stop these reminders", { by: "grace" });
  await eventually(() => hers.answers.at(-1)).toContain("I have cancelled");

  remind({ person: "grace", day: "Friday", time: "09:00" });
  await slack.dm("ada").say("remind grace on Friday");
  await eventually(() => slack.dm("ada").answers.at(-1)).toMatch(/more people can read it[^]*To: slack:u0grace/);
});

test("someone who is trusted without write access is sent their own DM, but has no comment made", async () => {
  const { github, slack, link, told } = await start({ trust: { trusted: ["github:tess"] } });
  await link(`slack:${slack.user("tess").id.toLowerCase()}`, "github:tess");
  const repo = github.repo();
  const ask = async () => (await repo.issue({ by: "tess" })).comment("@heddle DM me", { by: "tess" });

  expect(await told(ask, notify("me", { by: "dm" }))).toBe("Sent in a DM.");
  expect(slack.dm("tess").answers).toEqual([expect.stringContaining("The fix is out.")]);
  expect(await told(ask, notify("me", { number: 1 }))).toContain("takes write access");
});

test("on Telegram an @username is its holder's, whatever another calls themselves", async () => {
  const { telegram, told } = await start();
  const group = telegram.group();
  group.say("It is broken", { by: { ...GRACE, username: "Amazing_G" } });
  group.say("So it is", { by: { id: 1003, first_name: "@amazing_g" } });
  await told(() => group.say("@heddle_bot tell @amazing_g"), notify("@amazing_g"));
  expect(group.posted[0].args.text).toBe('<a href="tg://user?id=1002">Grace</a> The fix is out.');
});

test("a reminder from a chat for an author who is in none is a mention on their issue, which takes write access", async () => {
  const { github, slack, model, db, link, settled, remind, fire } = await start();
  const repo = github.repo();
  const issue = await repo.issue({ by: "mallory" });
  const general = slack.channel();
  remind({ person: "author", repo: "acme/api", number: 1, cron: "0 9 * * 5" });
  await general.say(`${HEDDLE} remind the author on Fridays`).then(settled);
  expect([model.calls.at(-1).last, await db.schedule.count()]).toEqual([expect.stringContaining("write access"), 0]);

  await link("slack:u0ada", "github:ada");
  await general.say(`${HEDDLE} remind the author on Fridays`).then(settled);
  expect(general.answers.at(-1)).toContain("To: github:mallory, with a mention in acme/api#1");
  await general.press("Approve");
  await fire();
  expect(issue.answers).toEqual([expect.stringMatching(/^@mallory Reminder: Please rebase./)]);

  await db.account.deleteMany();
  await fire();
  expect([issue.answers.length, general.answers.at(-1)]).toEqual([1, expect.stringContaining("I have not reminded")]);
});
