import { expect, test } from "vitest";
import { acting } from "../../support/authority.ts";
import { codeIn } from "../../support/chats.ts";
import { GRACE, MALLORY } from "../../support/discord/chat.ts";
import { HEDDLE } from "../../support/discord/index.ts";
import { delegating, eventually } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { startWithDiscord } from "./setup.ts";

test("a member is a stranger until they have a trusted role or an admin pairs them", async () => {
  const { discord, general, settled } = await startWithDiscord();
  async function isAnswered(chat, by) {
    const count = () => chat.answers.filter((answer) => answer === "Because.").length;
    const before = count();
    chat.say(`${HEDDLE} why?`, { by });
    await settled();
    return count() > before;
  }
  expect([await isAnswered(general, GRACE), await isAnswered(discord.dm(GRACE), GRACE)]).toEqual([true, true]);
  discord.guild.member(GRACE).roles.length = 0;
  expect(await isAnswered(general, GRACE), "her role was taken").toBe(false);

  const own = discord.join("Acme");
  own.role("Staff", MALLORY);
  expect(await isAnswered(own.channel(), MALLORY), "a role of the same name").toBe(false);
  expect([await isAnswered(general, MALLORY), await isAnswered(discord.dm(MALLORY), MALLORY)]).toEqual([false, false]);
  discord.dm().say(`pair ${codeIn(discord.dm(MALLORY).answers[0])}`);
  await settled();
  expect(await isAnswered(general, MALLORY)).toBe(true);
});

test("a member whom the policy trusts on GitHub is trusted once they have linked that account", async () => {
  const { discord, general, github, setPolicy, settled } = await startWithDiscord();
  await setPolicy({ trust: { trusted: ["github:lin"] } });
  const [dm, issue] = [discord.dm(MALLORY), await github.repo().issue()];
  dm.say("link");
  await settled();
  await issue.comment(dm.answers[0].match(/@heddle link [^`\n]+/)[0], { by: "lin" });
  await settled();
  dm.press("That is me");
  await settled();
  general.say(`${HEDDLE} why?`, { by: MALLORY });
  await eventually(() => general.answers).toEqual(["Because."]);
});

test("a channel's Audience follows who can view it", async () => {
  const { discord, general, staff, settled, db } = await startWithDiscord();
  const { botRole } = discord.guild;
  async function audience(id) {
    await settled();
    const { visibility, hasOutsiders, joined } = await db.place.findUnique({ where: { id } });
    return joined ? `${visibility}${hasOutsiders ? " with outsiders" : ""}` : "left";
  }
  const openTo = (viewers?) => (general.openTo(viewers), audience(general.place));
  expect(await audience(general.place)).toBe("public");
  const aside = general.thread("Aside", { isPrivate: true });
  aside.say(`${HEDDLE} why?`);
  expect(await audience(`${general.place}/${aside.id}`)).toBe("restricted with outsiders");

  discord.guild.member(MALLORY);
  expect(await openTo([botRole, staff])).toBe("restricted");
  expect(await openTo([botRole, staff, discord.guild.role("Verified")])).toBe("restricted with outsiders");
  expect(await openTo([botRole, staff, MALLORY])).toBe("restricted with outsiders");
  expect(await openTo([staff])).toBe("left");
  expect(await openTo()).toBe("public");
});

test("a private repository is read from the staff's channel in its space, and not once everyone can view that", async () => {
  const { discord, github, staff, model, setPolicy, settled } = await startWithDiscord();
  await github.repo({ visibility: "private", files: { "plan.md": "Buy Globex.\n" } }).issue();
  const room = discord.channel({ viewers: [staff, discord.guild.botRole] });
  await setPolicy({ spaces: { team: ["github:acme/api", room.place] } });
  model.script = acting(tool("read_file", { repo: "acme/api", path: "plan.md" }));
  async function ask() {
    const thread = room.thread("Plans");
    thread.say(`${HEDDLE} what is the plan?`, { by: GRACE });
    await settled();
    return thread.answers.join();
  }
  expect(await ask()).toContain("Buy Globex");
  room.openTo();
  expect(await ask()).toMatch(/^Told: (?!.*Globex)/s);
});

async function withHelpForum(policy = {}) {
  const heddle = await startWithDiscord();
  const repo = heddle.github.repo({ files: { "src/port.ts": "const PORT = 4711;\n", "docs/run.md": "Set PORT.\n" } });
  await repo.issue({ title: "The port is taken" });
  const forum = heddle.discord.channel({ name: "help", isForum: true });
  await heddle.setPolicy({ chats: [{ place: forum.place, repositories: "acme/api", help: true }], ...policy });
  return { ...heddle, repo, forum };
}

test("with one line of policy, a stranger's post is answered from code, docs and issues, and nothing is written", async () => {
  const { forum, general, repo, model, settled, db } = await withHelpForum();
  const calls = [
    tool("search_code", { pattern: "4711" }),
    tool("read_file", { path: "docs/run.md" }),
    tool("search_issues", { words: "port" }),
    tool("open_issue", { title: "Mine", body: "Mine.", confidence: 1 }),
  ];
  model.script = delegating(({ called }) => calls[called.length] ?? "Set PORT.");
  const post = forum.post("Which port?", "It will not start.", { by: MALLORY });
  general.say(`${HEDDLE} and here?`, { by: MALLORY });
  await eventually(() => post.answers).toEqual(["Set PORT."]);
  const { text, tools } = model.calls.at(-1);
  expect(text).toMatch(/Which port\?.*src\/port\.ts.*Set PORT.*The port is taken/s);
  expect(tools).not.toContain("open_issue");
  expect(await db.session.findMany()).toMatchObject([{ trust: "stranger", visibility: "public" }]);

  model.script = () => "Any free one.";
  post.say("To what?", { by: MALLORY });
  await eventually(() => post.answers).toEqual(["Set PORT.", "Any free one."]);
  await settled();
  expect([repo.items.length, general.answers]).toEqual([1, []]);
});

test("a help forum stays within a stranger's allowance and the strangers' budget", async () => {
  const limits = { requests_per_stranger_per_day: 1 };
  const { forum, model, setPolicy, settled, services } = await withHelpForum({ limits });
  async function ask(by) {
    const post = forum.post("Why?", "It will not start.", { by });
    await settled();
    return post.answers.join();
  }
  expect(await ask(MALLORY)).toBe("Because.");
  expect(await ask(MALLORY)).toMatch(/day/);
  await setPolicy({ chats: services.live.policy.chats, budgets: { strangers: { day: { tokens: 1 } } } });
  expect(await ask(MALLORY)).toMatch(/budget/);
  expect(model.calls).toHaveLength(1);
  expect(await ask(GRACE)).toBe("Because.");
});

test("a maintainer turns a post into an issue, whose words they approve, and a stranger cannot", async () => {
  const { forum, repo, model, link, settled } = await withHelpForum();
  await link("discord:2003", "github:grace");
  const post = forum.post("It crashes", "On an empty file.", { by: MALLORY });
  await settled();
  model.script = delegating(({ called, text, messages }) => {
    const body = `On an empty file. From ${text.match(/link to (https\S+)/)[1]}`;
    return called.length > 0 ? messages.at(-1).content : tool("open_issue", { title: "Crash", body, confidence: 1 });
  });
  post.command("Make an issue", undefined, { by: MALLORY, on: post.messages[0] });
  await settled();
  expect(repo.items).toHaveLength(1);

  post.command("Make an issue", undefined, { by: GRACE, on: post.messages[0] });
  await eventually(() => post.answers.at(-1)).toContain("Title: Crash");
  post.press("Approve", { by: GRACE });
  await eventually(() => repo.items[1]?.body).toContain(`discord.com/channels/${forum.guild.id}/${post.id}/${post.id}`);
  await eventually(() => post.answers.at(-1)).toContain("/acme/api/issues/2");
});
