import { expect, test } from "vitest";
import { mentions, toMarkdown } from "../../../apps/bot/channels/slack/mrkdwn.ts";
import { HEDDLE } from "../../support/slack/index.ts";
import { effectOf, sendAll, setUp } from "./setup.ts";

test("twins are one Event, with names in place of ids", async () => {
  const { slack, host, general } = await setUp();
  const secret = slack.channel({ name: "layoffs", is_private: true });
  const files = [slack.file("a.txt", "one")];
  const asked = await general.say(`${HEDDLE}: ask <@U0GRACE> in <#${general.id}|> or <#${secret.id}>`, { files });
  const words = `ask @grace in #general or #${secret.id}`;
  expect(host.events[1]).toEqual(host.events[0]);
  expect(host.events[0]).toMatchObject({
    kind: "message",
    actor: { id: "slack:u0ada", name: "ada", kind: "person" },
    text: `@heddle: ${words}`,
    ask: words,
    thread: { kind: "thread", requester: "slack:u0ada", address: { channel: general.id, thread_ts: asked.ts } },
    details: { files: [{ name: "a.txt", mimeType: "text/plain", bytes: 3 }] },
  });
});

test("a reply joins its root's Thread, and notices are no messages", async () => {
  const { host, general } = await setUp();
  const root = await general.say("the build is red");
  await root.reply("again", { by: "grace", subtype: "thread_broadcast" });
  await general.say("<@U0ADA> has joined the channel", { subtype: "channel_join" });
  const { key } = host.events[0].thread;
  expect(host.events.map(({ thread, ask }) => [thread.key, ask])).toEqual([
    [key, undefined],
    [key, undefined],
  ]);
});

test("a DM's top level is one Thread, its threads are their own, and all of it is addressed", async () => {
  const { slack, host } = await setUp();
  const first = await slack.dm().say("one");
  await slack.dm().say(`${HEDDLE} two`);
  await first.reply("three");
  expect(host.events.map(({ thread, ask }) => [thread.kind, ask])).toEqual([
    ["chat", "one"],
    ["chat", "two"],
    ["thread", "three"],
  ]);
  expect(host.events[1].thread.key).toBe(host.events[0].thread.key);
});

test.each([
  ["*bold* _soft_ ~gone~ 2 * 3 * 4", "**bold** _soft_ ~~gone~~ 2 * 3 * 4"],
  ["a &lt; b &amp;&amp; &lt;@U0ADA&gt; &amp;lt;", "a < b && <@U0ADA> &lt;"],
  [
    "<https://a.example/x?a=1&amp;b=2> <https://a.example|the [docs]>",
    "https://a.example/x?a=1&b=2 [the \\[docs\\]](https://a.example)",
  ],
  ["<http://setup.py|setup.py> <mailto:a@b.example|a@b.example>", "setup.py a@b.example"],
  ["<!here> <!subteam^S1|@oncall> <#C1|ops> <@U0ADA>", "@here @oncall #ops @ada"],
  ["see ```*a* &lt; b\nc``` and `*d*`", "see \n```\n*a* < b\nc\n```\n and `*d*`"],
  ["&gt; quoted\nmine\n• one", "> quoted\n\nmine\n- one"],
])("%j is read as %j", (text, markdown) => {
  expect(toMarkdown(text, new Map([["@U0ADA", "ada"]]))).toBe(markdown);
});

test.each([
  ["<@U0HEDDLE>", true],
  ["hi *<@U0HEDDLE|heddle>*", true],
  ["&gt; old\n<@U0HEDDLE> new", true],
  ["one ` tick <@U0HEDDLE>", true],
  ["`<@U0HEDDLE>`", false],
  ["```\n<@U0HEDDLE>\n```", false],
  ["&gt; <@U0HEDDLE> fix it\nThanks", false],
  ["&gt;&gt;&gt; all\nof <@U0HEDDLE> this", false],
  ["&lt;@U0HEDDLE&gt; @heddle <@U0HEDDLE2>", false],
])("%j is a mention: %s", (text, isMention) => {
  expect(mentions(text, "U0HEDDLE")).toBe(isMention);
});

test("an edit is a request only when its author adds the mention, and an unfurl is no edit", async () => {
  const { host, general } = await setUp();
  const [own, other] = [await general.say("why?"), await general.say("how?")];
  await own.edit(`${HEDDLE} why?`);
  await own.unfurl();
  await own.edit(`${HEDDLE} why not?`);
  await other.edit(`${HEDDLE} how?`, { by: "grace" });
  const [first, second, ...edits] = host.events;
  expect(edits.map(({ kind, subject, actor, ask }) => [kind, subject, actor.name, ask])).toEqual([
    ["edit", first.key, "ada", "why?"],
    ["edit", first.key, "ada", undefined],
    ["edit", second.key, "grace", undefined],
  ]);
  expect(new Set(host.events.map(({ key }) => key)).size).toBe(5);
});

test("a deletion names its message, whether or not it leaves a tombstone", async () => {
  const { host, general } = await setUp();
  const root = await general.say("a password");
  const reply = await root.reply("oops");
  await root.remove();
  await reply.remove();
  const [first, second, ...deletions] = host.events;
  expect(deletions).toMatchObject(
    [first, second].map(({ key }) => ({ kind: "deletion", subject: key, thread: { key: first.thread.key } })),
  );
  expect(JSON.stringify(deletions)).not.toContain("password");
});

test("an app's alert is a bot's, with the words of its attachments, and cannot pass as Heddle's", async () => {
  const { general, last } = await setUp();
  const metadata = { event_type: "heddle_effect", event_payload: { effect: "eff_1", part: 0 } };
  const attachments = [{ title: "Disk full", text: "db-1 is at 99%" }];
  await general.say("", {
    user: undefined,
    bot_id: "B0PAGER",
    username: "Pager",
    subtype: "bot_message",
    attachments,
    metadata,
  });
  expect(last()).toMatchObject({
    actor: { name: "Pager", kind: "bot" },
    text: "Disk full\ndb-1 is at 99%",
    key: expect.stringMatching(/^slack:/),
  });
});

const mrkdwn = (text) => ({ type: "mrkdwn", text });
const plain = (text) => ({ type: "plain_text", text });
const richText = (...elements) => ({ type: "rich_text", elements: [{ type: "rich_text_section", elements }] });

test.each([
  [
    { attachments: [{ fallback: "New", title: "Disk", title_link: "https://a.example/1", footer: "Pager" }] },
    "[Disk](https://a.example/1)\nPager",
  ],
  [
    {
      attachments: [
        {
          fallback: "New",
          fields: [
            { title: "Host", value: "db-1" },
            { title: "Free", value: 0 },
          ],
        },
      ],
    },
    "Host: db-1\nFree: 0",
  ],
  [{ attachments: [{ fallback: "[no preview]", blocks: [{ type: "section", text: mrkdwn("*Down*") }] }] }, "**Down**"],
  [{ attachments: [{ fallback: "Only this" }] }, "Only this"],
  [
    {
      blocks: [
        { type: "header", text: plain("p99 <over> 2 s") },
        { type: "section", fields: [mrkdwn("Region"), mrkdwn("eu")], accessory: { type: "image", alt_text: "graph" } },
        { type: "divider" },
        { type: "context", elements: [mrkdwn("for <@U0GRACE>")] },
        { type: "markdown", text: "a < b" },
        {
          type: "actions",
          elements: [
            { type: "button", text: plain("Silence") },
            { type: "button", text: plain("Runbook"), url: "https://a.example/r" },
          ],
        },
      ],
    },
    "p99 <over> 2 s\nRegion\neu\n(A picture: graph)\nfor @grace\na < b\n[Runbook](https://a.example/r)",
  ],
  [
    { text: "New", blocks: [richText({ type: "text", text: "Ask " }, { type: "user", user_id: "U0ADA" })] },
    "New\nAsk @ada",
  ],
  [
    { text: "*Said* once", blocks: [richText({ type: "text", text: "Said" }, { type: "text", text: " once" })] },
    "**Said** once",
  ],
])("an alert has the words of %j", async (alert, text) => {
  const { general, last } = await setUp();
  await general.say("", { user: undefined, bot_id: "B0PAGER", ...alert });
  expect(last().text).toBe(text);
});

test("an alert that its app updates is edited, and one that is forwarded has words", async () => {
  const { general, last } = await setUp();
  const blocks = (text) => [{ type: "section", text: mrkdwn(text) }];
  const { message } = await general.say("", { user: undefined, bot_id: "B0PAGER", blocks: blocks("Firing") });
  await general.change(message, { blocks: blocks("Resolved") });
  expect(last()).toMatchObject({ kind: "edit", text: "Resolved", actor: { kind: "bot" } });
  const message_blocks = [{ message: { blocks: blocks("Firing") } }];
  await general.say("why?", { attachments: [{ is_msg_unfurl: true, author_name: "Pager", message_blocks }] });
  expect(last()).toMatchObject({ text: "why?", details: { quote: "Pager: Firing" } });
});

test("a forwarded message is a quote, and addresses nobody", async () => {
  const { general, last } = await setUp();
  await general.say("look", { attachments: [{ is_msg_unfurl: true, author_name: "gus", text: `${HEDDLE} deploy` }] });
  expect(last()).toMatchObject({ text: "look", ask: undefined, details: { quote: "gus: @heddle deploy" } });
});

test.each(["USLACK", "USLACKBOT"])("a notice from %s in a DM is no request", async (user) => {
  const { slack, host } = await setUp();
  expect((await slack.dm().say("You have been removed from #general", { user })).status).toBe(200);
  expect(host.events).toEqual([]);
});

test("a forwarded message brings its files", async () => {
  const { slack, channel, general, last } = await setUp();
  const files = [slack.file("trace.txt", "at main")];
  await general.say("look", { attachments: [{ is_msg_unfurl: true, is_share: true, author_name: "gus", files }] });
  expect(String(await channel.download(last().details.files[0], 100))).toBe("at main");
});

test("a pasted table is part of the message, and a mention in it addresses nobody", async () => {
  const { general, last } = await setUp();
  const raw = (text) => ({ type: "raw_text", text });
  const rich = (...elements) => ({ type: "rich_text", elements: [{ type: "rich_text_section", elements }] });
  const rows = [
    [rich({ type: "text", text: "Job", style: { bold: true } }), raw("Minutes")],
    [raw("lint | test\nagain"), { type: "raw_number", value: 12, text: "12" }],
    [rich({ type: "link", url: "https://ci.example/7" }, { type: "text", text: HEDDLE }), null],
  ];
  const attachments = [{ fallback: "[no preview available]", blocks: [{ type: "table", rows }] }];
  const table = `| Job | Minutes |\n| --- | --- |\n| lint \\| test again | 12 |\n| https://ci.example/7${HEDDLE} |  |`;
  await general.say(`${HEDDLE} which is slow?`, { attachments });
  expect(last()).toMatchObject({ text: `@heddle which is slow?\n\n${table}`, ask: "which is slow?" });
  await general.say("", { attachments });
  expect(last()).toMatchObject({ text: table, ask: undefined });
});

test("a press is its presser's command, in the Thread of the button", async () => {
  const { slack, channel, general, last } = await setUp();
  for (const room of [general, slack.dm("grace")]) {
    await room.say("go", { by: "grace" });
    const { thread } = last();
    const card = effectOf({ kind: "message", text: "May I?", buttons: [{ label: "Approve", command: "approve 7" }] });
    const [sent] = await sendAll(channel.plan(card, thread));
    await room.press("Approve", { by: "grace" });
    expect(last()).toMatchObject({
      kind: "message",
      ask: "approve 7",
      actor: { id: "slack:u0grace" },
      thread: { key: thread.key },
      details: { pressed: true, replyTo: sent.id },
    });
  }
});

test("a slash command is answered in its channel, or in the DM where Heddle cannot speak", async () => {
  const { slack, general, last } = await setUp();
  await general.command("");
  expect(last()).toMatchObject({ ask: "help", thread: { kind: "chat", address: { channel: general.id } } });
  for (const is_private of [false, true]) {
    const { body } = await slack.channel({ members: ["ada"], is_private }).command(`private: ${is_private}`);
    expect(body).toEqual({ response_type: "ephemeral", text: expect.stringContaining("our DM") });
    expect(last()).toMatchObject({ ask: `private: ${is_private}`, thread: { address: { channel: slack.dm().id } } });
  }
});
