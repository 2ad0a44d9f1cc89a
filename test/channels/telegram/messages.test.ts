import { expect, test } from "vitest";
import { ADA, GRACE } from "../../support/telegram/chat.ts";
import { setUp } from "./setup.ts";

const over = (text, part, type, more = {}) => ({ type, offset: text.indexOf(part), length: part.length, ...more });
const PNG = Buffer.from("89504e470d0a1a0a", "hex");

test.each([
  ["group", "lunch?", undefined],
  ["group", "@Heddle_Bot, why?", "why?"],
  ["group", "😀 is it so @heddle_bot", "😀 is it so"],
  ["group", "@heddle_bot_two hi", undefined],
  ["group", "ada@heddle_bot.example", undefined],
  ["group", "/ask@heddle_bot hi", "hi"],
  ["group", "/ask", "help"],
  ["group", "/status", "status"],
  ["group", "/review@heddle_bot acme/my_api#4", "review acme/my_api#4"],
  ["group", "/status@other_bot @heddle_bot", undefined],
  ["group", "/weather", undefined],
  ["dm", "stop", "stop"],
  ["dm", "/start", "help"],
  ["dm", "/start a_b-C_", "start a_b-C_"],
  ["dm", "/link 1234", "link 1234"],
  ["dm", "/stop@other_bot", "/stop@other_bot"],
])("in a %s, %j asks %j", async (kind, text, ask) => {
  const { telegram, hear } = await setUp();
  expect(await hear(telegram[kind](), text)).toMatchObject({ kind: "message", text, ask });
});

test("a mention in code or a quotation addresses nobody, and one by id does", async () => {
  const { telegram, hear } = await setUp();
  const [group, text] = [telegram.group(), "/stop @heddle_bot now"];
  for (const type of ["code", "pre", "blockquote", "expandable_blockquote"]) {
    expect((await hear(group, text, { entities: [over(text, text, type)] })).ask).toBeUndefined();
  }
  const byId = over("Heddle hi", "Heddle", "text_mention", { user: telegram.bot });
  expect((await hear(group, "Heddle hi", { entities: [byId] })).ask).toBe("hi");
});

test("entities become Markdown", async () => {
  const { telegram, hear } = await setUp();
  const text = "😀 very bold words and a`b, see docs\nif a:\n  b()\nthey said\nthis\nend";
  const entities = [
    over(text, "very bold ", "bold"),
    over(text, "bold", "italic"),
    over(text, "words", "a_type_of_next_year"),
    over(text, "a`b", "code"),
    over(text, "docs", "text_link", { url: "https://example.com/a_(b)" }),
    over(text, "if a:\n  b()", "pre", { language: "py" }),
    over(text, "they said\nthis", "blockquote"),
  ];
  expect((await hear(telegram.dm(), text, { entities })).text).toBe(
    "😀 **very *bold*** words and `` a`b ``, see [docs](<https://example.com/a_(b)>)\n\n" +
      "```py\nif a:\n  b()\n```\n\n> they said\n> this\n\nend",
  );
});

test("a rich message, which has no text, is read with its mentions and its pictures", async () => {
  const { telegram, hear } = await setUp();
  const mention = { type: "mention", text: "@heddle_bot", username: "heddle_bot" };
  const paragraph = (...text) => ({ type: "paragraph", text });
  const row = (...cells) => cells.map((text) => ({ text, align: "left", valign: "top" }));
  const blocks = [
    paragraph(mention, " read ", { type: "url", text: { type: "bold", text: "this" }, url: "https://example.com/a" }),
    { type: "heading", text: "Steps", size: 2 },
    { type: "list", items: ["build", "test"].map((text, at) => ({ label: `${at + 1}.`, blocks: [paragraph(text)] })) },
    { type: "pre", text: "npm test", language: "sh" },
    { type: "table", cells: [row("Job", "Minutes"), row("lint", "3")] },
    { type: "details", summary: "More", blocks: [{ type: "a_type_of_next_year", text: "kept" }] },
    { type: "photo", photo: [telegram.file(PNG, { width: 90, height: 90 })], caption: { text: "The graph" } },
  ];
  expect(await hear(telegram.group(), "", { text: undefined, rich_message: { blocks } })).toMatchObject({
    ask:
      "read [**this**](https://example.com/a)\n\n**Steps**\n\n1. build\n2. test\n\n```sh\nnpm test\n```\n\n" +
      "Job | Minutes\nlint | 3\n\nMore\n\nkept\n\nThe graph",
    details: { files: [{ name: "photo.jpg" }] },
  });
  const rich_message = { blocks: [{ type: "blockquote", blocks: [paragraph(mention, " stop")] }] };
  expect(await hear(telegram.group(), "", { text: undefined, rich_message })).toMatchObject({
    text: "> @heddle_bot stop",
    ask: undefined,
  });
});

test("a DM, a group and each topic are Threads, in restricted Places", async () => {
  const { telegram, channel, hear } = await setUp();
  const direct = await hear(telegram.dm());
  expect(direct.actor).toEqual({ id: "telegram:1001", name: "Ada Lovelace", kind: "person" });
  expect(direct.thread).toMatchObject({
    kind: "chat",
    place: { visibility: "restricted", owner: "telegram:1001", hasOutsiders: false },
  });
  expect((await channel.direct("telegram:1001")).key).toBe(direct.thread.key);
  await expect(channel.direct("telegram:ada")).rejects.toMatchObject({ kind: "invalid" });

  const forum = telegram.group({ is_forum: true, username: "open_team" });
  const general = (await hear(forum)).thread;
  const topic = (await hear(forum, "hi", { topic: forum.openTopic(55, "Builds") })).thread;
  expect(general.place).toMatchObject({ name: "Telegram: Team", owner: undefined, hasOutsiders: true });
  expect(topic).toMatchObject({ kind: "chat", title: "Builds", place: { id: general.place.id } });
  expect(topic.key).not.toBe(general.key);
  expect((await hear(forum, "a chain of replies", { message_thread_id: 9 })).thread.key).toBe(general.key);
  expect((await hear(forum, "General", { topic: 1 })).thread.key).toBe(general.key);
});

test("a reply to Heddle asks, any reply quotes, and a topic's creation is no reply", async () => {
  const { telegram, hear } = await setUp();
  const group = telegram.group({ is_forum: true });
  const asked = await hear(group, "the build is slow");
  const [sent] = await asked.send("Since when?");
  expect(await hear(group, "Tuesday", { replyTo: group.posted[0] })).toMatchObject({
    ask: "Tuesday",
    details: { replyTo: sent.id, quote: "Since when?" },
  });
  expect(await hear(group, "so it is", { replyTo: asked.message, quote: { text: "slow" } })).toMatchObject({
    ask: undefined,
    details: { replyTo: undefined, quote: "the build is slow\n\nThe reply marks this passage:\n\n> slow" },
  });
  expect(await hear(group, "lunch?", { topic: group.openTopic(55, "Ours", telegram.bot) })).toMatchObject({
    ask: undefined,
    details: { replyTo: undefined, quote: undefined },
  });
});

test("whoever writes as a group or a channel is no person", async () => {
  const { telegram, hear } = await setUp();
  const group = telegram.group();
  for (const sender_chat of [group.data, { id: -1009, type: "channel", title: "News" }]) {
    const { actor } = await hear(group, "/stop", { by: ADA, sender_chat });
    expect(actor).toMatchObject({ id: `telegram:anonymous:${sender_chat.id}`, kind: "bot" });
  }
});

test("forwarded words are quoted, and are no command", async () => {
  const { telegram, hear } = await setUp();
  const forwarded = { forward_origin: { type: "hidden_user", sender_user_name: "Eve" } };
  const details = { exposure: ["forward"] };
  const text = "> Forwarded from Eve:\n> \n> /stop\n> @heddle_bot";
  expect(await hear(telegram.dm(), "/stop\n@heddle_bot", forwarded)).toMatchObject({ text, ask: text, details });
  expect(await hear(telegram.group(), "/stop\n@heddle_bot", forwarded)).toMatchObject({ text, ask: undefined });
});

test("an edit is a request only when it is known to add the mention", async () => {
  const { telegram, hear, last } = await setUp();
  const edited = (chat, { message }, text, at) => {
    chat.edit(message, text, at);
    return last();
  };
  const [group, dm] = [telegram.group(), telegram.dm()];
  const asked = await hear(group, "@heddle_bot deplyo");
  const mended = await edited(group, asked, "@heddle_bot deploy");
  expect(mended).toMatchObject({ kind: "edit", subject: asked.key, text: "@heddle_bot deploy", ask: undefined });
  expect(mended.key).not.toBe(asked.key);

  const forgot = await hear(group, "why?");
  expect((await edited(group, forgot, "@heddle_bot why?", forgot.message.date + 7200)).ask).toBeUndefined();
  expect((await edited(group, forgot, "@heddle_bot why?")).ask).toBe("why?");
  expect((await edited(group, forgot, "@heddle_bot why so?")).ask).toBeUndefined();
  expect((await edited(dm, await hear(dm, "helo"), "hello")).ask).toBeUndefined();
});

test("a press is its presser saying the button's command, and is acknowledged", async () => {
  const { telegram, hear, last } = await setUp();
  const group = telegram.group({ is_forum: true });
  const asked = await hear(group, "hi", { topic: group.openTopic(55) });
  const [sent] = await asked.send({
    kind: "message",
    text: "Push?",
    buttons: [{ label: "Yes", command: "approve a1" }],
  });
  const query = group.press(group.posted[0], "Yes", { by: GRACE });
  expect(await last()).toMatchObject({
    kind: "message",
    ask: "approve a1",
    actor: { id: "telegram:1002", kind: "person" },
    thread: { key: asked.thread.key },
    details: { pressed: true, replyTo: sent.id },
  });
  await expect.poll(() => telegram.answeredQueries).toEqual([query]);
});

test("joining and leaving are passed on", async () => {
  const { telegram, host, last } = await setUp();
  const group = telegram.group();
  group.setBotStatus("member");
  group.setBotStatus("kicked");
  expect(await last()).toMatchObject({ kind: "installation", text: "Removed Heddle from Telegram: Team." });
  expect(host.joined).toHaveLength(1);
  expect(host.left).toEqual([host.joined[0].address]);
});

test("documents, photos and voice notes come with their captions, and can be fetched", async () => {
  const { telegram, channel, hear } = await setUp();
  const [dm, group] = [telegram.dm(), telegram.group()];
  const document = telegram.file("one\n", { file_name: "a.txt", mime_type: "text/plain" });
  const read = await hear(group, "@heddle_bot read it", { document });
  expect(read).toMatchObject({
    ask: "read it",
    details: { files: [{ name: "a.txt", mimeType: "text/plain", bytes: 4 }] },
  });
  expect(String(await channel.download(read.details.files[0], 4))).toBe("one\n");
  expect(await hear(group, "/ask", { replyTo: read.message })).toMatchObject({
    ask: "",
    details: { files: read.details.files },
  });

  const photo = [90, 1280, 2560].map((width) => telegram.file(PNG, { width, height: width / 2 }));
  const { details } = await hear(dm, "what is this?", { photo });
  expect(details.files).toMatchObject([{ mimeType: "image/jpeg", address: { file: photo[1].file_id } }]);
  expect(await channel.download(details.files[0], 100)).toEqual(PNG);

  expect(await hear(dm, "", { voice: telegram.file("OggS") })).toMatchObject({
    text: "Sent voice.ogg.",
    ask: "",
    details: { files: [{ mimeType: "audio/ogg" }] },
  });
});

test("a file that is too large, false or gone is refused by name", async () => {
  const { telegram, channel, hear } = await setUp();
  async function refusal(content, fields, maxBytes = 1e9) {
    const document = telegram.file(content, { file_name: "shot.png", ...fields });
    const [file] = (await hear(telegram.dm(), "look", { document })).details.files;
    return channel.download(file, maxBytes).catch(({ kind, message }) => `${kind}: ${message}`);
  }
  expect(await refusal("x", { file_size: 3e7 })).toBe("invalid: shot.png is over the limit of 20 MB");
  expect(telegram.count("getFile")).toBe(0);
  expect(await refusal("x".repeat(2000), { file_size: 1 }, 1024)).toBe("invalid: shot.png is over the limit of 1 KB");
  expect(await refusal("<html>", { mime_type: "image/png" })).toMatch(/^invalid: shot.png is not the image\/png/);
  telegram.fail("download", { status: 404 });
  expect(await refusal("x")).toBe("not_found: Telegram did not hand over shot.png (status 404)");
  telegram.fail("download", { drop: true });
  expect(await refusal("x")).toMatch(/^no_answer: Telegram did not answer: \w+$/);
});
