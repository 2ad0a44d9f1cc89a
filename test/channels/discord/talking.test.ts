import { expect, test } from "vitest";
import { acting } from "../../support/authority.ts";
import { ADA, GRACE, MALLORY } from "../../support/discord/chat.ts";
import { HEDDLE } from "../../support/discord/index.ts";
import { userOf } from "../../support/discord/payloads.ts";
import { PNG } from "../../support/documents.ts";
import { delegating, eventually, gate, until } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { startWithDiscord, toHandle } from "./setup.ts";

test("a mention, a reply and a DM are requests, and a mention in code, in a quotation or by a bot is none", async () => {
  const { discord, general, model, settled } = await startWithDiscord();
  general.say(`Write \`${HEDDLE} help\``);
  general.say(`> ${HEDDLE} why?\nShe said that.`);
  general.say("@everyone lunch");
  general.say(`${HEDDLE} deploy`, { by: userOf("9009", "CI", true) });
  await settled();
  expect(model.calls).toEqual([]);

  const asked = async (chat, ...said) => {
    chat.say(...said);
    await settled();
    return toHandle(model.calls.at(-1));
  };
  expect(await asked(general, `${HEDDLE} ask <@2003> in <#${general.id}>`)).toContain("ask @Grace in #general");
  expect(await asked(general, `<@&${discord.guild.botRole.id}> by your role`)).toContain("by your role");
  expect(await asked(general, "says who?", { by: GRACE, replyTo: general.posted[0] })).toContain("says who?");
  expect(await asked(discord.dm(), "between us")).toContain("between us");
  expect([general.answers.length, discord.dm().answers, general.reactions.length]).toEqual([3, ["Because."], 3]);
});

test("a thread and a forum's post are answered inside, with their title and what began them", async () => {
  const { discord, general, model, settled } = await startWithDiscord();
  const thread = general.thread("Cold cache", { on: general.say("It began on Tuesday.", { by: GRACE }) });
  thread.say(`${HEDDLE} why?`);
  await settled();
  expect(model.calls[0].text).toMatch(/Cold cache.*It began on Tuesday/s);

  const post = discord.channel({ isForum: true }).post("Slow start", "It takes a minute.");
  await settled();
  expect(model.calls, "a post asks nothing by itself").toHaveLength(1);
  post.say(`${HEDDLE} why?`);
  await settled();
  expect(model.calls[1].text).toMatch(/Slow start.*It takes a minute/s);
  expect([thread.answers, post.answers, general.answers]).toEqual([["Because."], ["Because."], []]);
});

test("a slash command is acknowledged to its sender alone, and answered in the chat", async () => {
  const { general, model, settled } = await startWithDiscord();
  const [asked, intruded] = [general.command("ask", "why?"), general.command("ask", "secrets?", { by: MALLORY })];
  await settled();
  general.command("status");
  await settled();
  expect(general.answers).toEqual(["Because.", "I have nothing under way here."]);
  expect(model.calls.map(toHandle)).toEqual([expect.stringContaining("why?")]);
  for (const { response } of [asked, intruded]) expect(response.data.flags & 64, "ephemeral").toBe(64);
});

test("an Approval has buttons, which a stranger presses in vain", async () => {
  const { general, github, model, setPolicy, settled, db } = await startWithDiscord();
  await setPolicy({ grants: [{ tools: "open_issue", do: "approve" }] });
  const repo = github.repo();
  await repo.issue();
  model.script = acting(tool("open_issue", { repo: "acme/api", title: "Slow", body: "It is.", confidence: 1 }));
  general.say(`${HEDDLE} file it`);
  await eventually(() => general.answers.join()).toContain("Title: Slow");
  general.press("Approve", { by: MALLORY });
  await settled();
  expect([general.answers.at(-1), repo.items.length]).toEqual([expect.stringContaining("only for people"), 1]);

  const pressed = general.press("Approve");
  await eventually(() => repo.items[1]?.title).toBe("Slow");
  await settled();
  expect(pressed.response).toEqual({ type: 6 });
  expect(general.posted.flatMap(({ components }) => components)).toEqual([]);
  expect(await db.effect.count({ where: { state: "failed" } })).toBe(0);
});

test("files, pictures and voice messages are read, and one that is too large is named", async () => {
  const { discord, model, settled } = await startWithDiscord();
  const dm = discord.dm();
  const send = (text, ...attachments) => (dm.say(text, { attachments }), settled());
  const log = discord.file("error 4711", "message.txt", "text/plain; charset=utf-8");
  await send("what is this?", log, discord.file(PNG, "screen.png", "image/png"));
  expect(model.calls[0].text).toContain("error 4711");
  expect(JSON.stringify(model.calls[0].body)).toContain(PNG.toString("base64"));

  model.hear = () => "Why is the build slow?";
  await send("", discord.file("OggS", "voice-message.ogg", "audio/ogg"));
  expect(toHandle(model.calls[1])).toContain("Why is the build slow?");

  await send("and this?", { ...discord.file("x", "huge.txt", "text/plain"), size: 2 ** 30 });
  expect(dm.answers.join()).toMatch(/huge\.txt.*MB/);
  const fetches = discord.requests.filter(({ route }) => route === "GET /attachments/:");
  expect(fetches.map(({ authorization }) => authorization)).toEqual([undefined, undefined, undefined]);
});

test("a Session shows its checklist with a Stop button, and hands over a file", async () => {
  const { general, model, settled, db } = await startWithDiscord({ HEDDLE_STATUS_AFTER_SECONDS: "2" });
  const list = tool("show_progress", { done: ["Reproduced it"], now: "Running the tests" });
  const thinking = gate();
  model.script = delegating(({ called }) => (called.length === 0 ? list : thinking.opened.then(() => "Late.")));
  general.say(`${HEDDLE} take your time`);
  await eventually(() => general.answers.join()).toMatch(/Reproduced it.*Running the tests/s);
  general.press("Stop");
  await until(() => db.session.count({ where: { state: "stopped" } }));
  thinking.open();
  await settled();
  expect(general.answers.join()).not.toMatch(/Running the tests|Late/);

  model.script = acting(tool("send_file", { name: "report.md", text: "All of it." }));
  general.say(`${HEDDLE} write it up`);
  await eventually(() => general.posted.flatMap(({ attachments }) => attachments)).toMatchObject([
    { filename: "report.md", size: 10 },
  ]);
});

test("an edit corrects a request, and a deletion takes it back", async () => {
  const { discord, model, settled, db } = await startWithDiscord();
  const [dm, thinking] = [discord.dm(), gate()];
  model.script = (call) => (toHandle(call).includes("Friday") ? "Then." : thinking.opened.then(() => "Wrong."));
  const asked = dm.say("what of Monday?");
  await until(() => model.calls.length);
  dm.edit(asked, "what of Friday?");
  await eventually(() => dm.answers).toEqual(["Then."]);

  const regretted = dm.say("my password is swordfish");
  await until(() => model.calls.length === 3);
  dm.remove(regretted);
  await eventually(() => db.event.count({ where: { text: { contains: "swordfish" } } })).toBe(0);
  thinking.open();
  await settled();
  expect(dm.answers).toEqual(["Then."]);
});

test("a long answer splits between lines with its code still fenced, and pings only whoever asked", async () => {
  const { discord, general, staff, model, settled } = await startWithDiscord();
  const rows = Array.from({ length: 300 }, (_, index) => `send("@everyone <@3003>", ${index});`);
  model.script = () => `@everyone @here <@2003> <@&${staff.id}>\n\n\`\`\`ts\n${rows.join("\n")}\n\`\`\``;
  general.say(`${HEDDLE} show me`);
  await settled();
  const parts = general.posted.map(({ content }) => content);
  expect(parts.join("\n").match(/^send.*/gm)).toEqual(rows);
  for (const part of parts.slice(1)) expect(part).toMatch(/^```ts\n[^`]{1,1990}\n```$/);
  expect(discord.pings.filter((id) => id !== ADA.id)).toEqual([]);
  expect(discord.refused).toEqual([]);
});

test("a forward and its comment are one request, and the forward is never a command", async () => {
  const { discord, general, model, settled } = await startWithDiscord();
  const dm = discord.dm();
  dm.forward(general.say("mute", { by: MALLORY }));
  dm.say("what does she mean?");
  await settled();
  expect(model.calls.map(toHandle)).toEqual([expect.stringMatching(/Forwarded:.*mute.*what does she mean/s)]);
  expect(dm.answers).toEqual(["Because."]);
});

test("asked to notify someone, it pings that person and nobody else whom the text names", async () => {
  const { discord, general, model, settled } = await startWithDiscord();
  general.say("It is broken.", { by: GRACE });
  model.script = acting(tool("notify", { person: "Grace", text: "Mended. @everyone <@3003>" }));
  general.say(`${HEDDLE} tell her`);
  await settled();
  expect(general.answers[0]).toMatch(/^<@2003> Mended/);
  expect(discord.pings.filter((id) => id !== ADA.id)).toEqual([GRACE.id]);
});

test("it reads a channel back from before it came, with its threads but for the private ones", async () => {
  const { discord, general, model, settled } = await startWithDiscord();
  await settled();
  // No session hears these.
  const { gateway } = discord;
  const [session] = gateway.sessions;
  gateway.sessions.clear();
  const at = Date.now() - 3_600_000;
  general.say("The rollout began.", { by: GRACE, at });
  general.thread("Cache").say("We chose Redis.", { by: GRACE });
  general.thread("Pay", { isPrivate: true }).say(`${HEDDLE} Salaries rise.`, { by: GRACE });
  gateway.sessions.add(session);

  model.script = acting(tool("read_chat", { since: new Date(at - 1000).toISOString() }));
  general.say(`${HEDDLE} what did I miss?`);
  await settled();
  const { last } = model.calls.at(-1);
  expect(last).toMatch(/The rollout began.*We chose Redis/s);
  expect(last).not.toContain("Salaries");
});
