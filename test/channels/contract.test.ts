import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually } from "../support/heddle.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

const TOKEN = "an-api-token-for-the-contract-tests";

/**
 * One Thread on each Channel. `ask` is a trusted person's request, and resolves to a function that delivers it again.
 * `answers` is what a reader sees of Heddle there. `throttle` has the service turn the next message away.
 */
const CHANNELS = {
  async github({ github }) {
    const issue = await github.repo().issue();
    return {
      ask: async (text) => (await issue.comment(`@heddle ${text}`)).redeliver,
      remark: (text) => issue.comment(text, { by: "grace" }),
      intrude: (text) => issue.comment(`@heddle ${text}`, { by: "mallory" }),
      answers: () => issue.answers,
      throttle: () => github.fail(/POST .*comments$/, { status: 429, headers: { "retry-after": "1" } }),
    };
  },

  async slack({ slack }) {
    const channel = slack.channel({ members: ["heddle", "ada", "grace", "gus"] });
    const root = await channel.say("A topic.");
    return {
      ask: async (text) => (await root.reply(`${HEDDLE} ${text}`)).redeliver,
      remark: (text) => root.reply(text, { by: "grace" }),
      intrude: (text) => root.reply(`${HEDDLE} ${text}`, { by: "gus" }),
      answers: () => channel.answers,
      throttle: () => slack.fail("chat.postMessage", { status: 429, headers: { "retry-after": "1" } }),
    };
  },

  telegram({ telegram }) {
    const group = telegram.group();
    return {
      ask(text) {
        const message = group.say(`@heddle_bot ${text}`);
        return () => telegram.update({ message });
      },
      remark: (text) => group.say(text, { by: GRACE }),
      intrude: (text) => group.say(`@heddle_bot ${text}`, { by: GRACE }),
      answers: () => group.answers,
      throttle: () => telegram.fail("sendMessage", { status: 429, parameters: { retry_after: 1 } }),
    };
  },

  async api({ url }) {
    const call = (path, body?, headers = {}) =>
      fetch(`${url}/api/v1/${path}`, {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers },
      }).then((response) => response.json());
    const { threadId } = await call("messages", { text: "A topic.", silent: true });
    return {
      async ask(text) {
        const key = { "idempotency-key": crypto.randomUUID() };
        const send = () => call("messages", { text, threadId }, key);
        return send().then(() => send);
      },
      remark: (text) => call("messages", { text, threadId, silent: true }),
      intrude: (text) => call("messages", { text, threadId }, { authorization: "Bearer wrong" }),
      answers: async () => (await call(`threads/${threadId}`)).replies.map(({ text }) => text),
    };
  },
};

test("every Channel's folder is in this suite", () => {
  const entries = readdirSync(packagePath("apps/bot/channels"), { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  expect(Object.keys(CHANNELS).sort()).toEqual(folders.sort());
});

test.each(Object.keys(CHANNELS))("%s keeps the contract", async (name) => {
  const heddle = await startEverywhere({}, { HEDDLE_API_TOKEN: TOKEN });
  const { model, db, settled } = heddle;
  const thread = await CHANNELS[name](heddle);

  await thread.remark("It began on Tuesday.");
  await thread.intrude("any secrets?");
  await settled();
  expect(model.calls, "chatter and strangers are free").toEqual([]);

  model.script = () => "Because.";
  const again = await thread.ask("why \u0000 é 🙂?");
  await again();
  await settled();
  await again();
  await settled();
  expect(await thread.answers(), "a request is answered once").toEqual(["Because."]);
  expect(model.calls).toHaveLength(1);
  const [{ last, messages, body }] = model.calls;
  expect(last, "chatter is context, and the request comes last").toMatch(/on Tuesday.*To handle.*é 🙂\?/s);
  expect(JSON.stringify([messages, body.tools]).length, "a quick answer is cheap").toBeLessThan(5000);

  await thread.ask("status");
  await settled();
  expect((await thread.answers()).at(-1)).toBe("I have nothing under way here.");
  expect(model.calls, "a command needs no model").toHaveLength(1);

  const rows = Array.from({ length: 250 }, (_, index) => `if (a < b && row${index}) send<T>("🙂");`);
  model.script = () => `\`\`\`ts\n${rows.join("\n")}\n\`\`\`\n\nThe end.`;
  thread.throttle?.();
  await thread.ask("show me");
  await eventually(async () => (await thread.answers()).at(-1)).toContain("The end.");
  expect((await thread.answers()).join("\n").match(/^if .*/gm), "a long answer arrives whole").toEqual(rows);

  await settled();
  expect(await db.event.count({ where: { outcome: null } }), "every Event has a receipt").toBe(0);
  expect(await db.effect.count({ where: { state: { not: "sent" } } }), "every Effect arrived").toBe(0);
});
