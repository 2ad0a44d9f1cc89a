import { describe, expect, test } from "vitest";
import { receiveMessage } from "../../apps/bot/channels/api/receive.ts";
import { latestReplies, repliesAfter } from "../../apps/bot/channels/api/replies.ts";
import { showInPlace, takeDown } from "../../core/effects/effects.ts";
import { getThread } from "../../core/threads/threads.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually, gate, until } from "../support/heddle.ts";

/** Each opens a Thread, and gives what Heddle has in it and the fake and request that write there. */
const CHANNELS = {
  async github({ github }) {
    const issue = await github.repo().issue();
    return { read: () => issue.answers, fake: github, posting: /POST .*comments$/ };
  },
  async slack({ slack }) {
    const room = slack.channel({ name: "general" });
    await room.say("Good morning");
    return { read: () => room.answers, fake: slack, posting: "chat.postMessage" };
  },
  async telegram({ telegram }) {
    const chat = telegram.dm();
    chat.say("/mute");
    await until(() => chat.answers.length);
    return {
      chat,
      read: () => chat.answers.slice(1),
      fake: telegram,
      posting: "sendMessage",
    };
  },
  async api({ services }) {
    await receiveMessage(services, { text: "Good morning", silent: true }, { actor: "github:ada" });
    return {};
  },
};

async function start(channel) {
  const heddle = await startEverywhere();
  const outside = await CHANNELS[channel](heddle);
  const event = await until(() => heddle.db.event.findFirst({ where: { threadId: { not: null } } }));
  const origin = { thread: await getThread(heddle.db, event.threadId), eventId: event.id, requester: event.actor };
  const { transaction } = heddle.services.store;
  const show = (text) => transaction((tx) => showInPlace(tx, origin, "card", { kind: "message", text }));
  const remove = () => transaction((tx) => takeDown(tx, origin, "card"));
  return { ...heddle, ...outside, show, remove, threadId: event.threadId };
}

describe.each(["github", "slack", "telegram"])("on %s", (channel) => {
  test("a message is taken down though a kill cuts that short, and its slot then starts anew", async () => {
    const { show, remove, read, settled, db, services, threadId } = await start(channel);
    await show("One");
    await eventually(read).toEqual(["One"]);
    await remove();
    await settled();
    await services.store.transaction(async (tx) => {
      const unrecorded = { state: "sending", sent: [], dueAt: new Date() };
      await tx.db.effect.updateMany({ where: { content: { equals: { kind: "removal" } } }, data: unrecorded });
      tx.wake("delivery", threadId);
    });
    await show("One");
    await settled();
    expect(read()).toEqual(["One"]);
    await remove();
    await settled();
    expect(read()).toEqual([]);
    expect(await db.effect.count({ where: { slot: "card", state: { not: "sent" } } })).toBe(0);
    expect(await db.erasure.count()).toBe(0);
  });

  test("one that is on its way is taken down once it has arrived", async () => {
    const { show, remove, read, fake, posting, settled, db } = await start(channel);
    const slow = gate();
    fake.intercept(posting, () => slow.opened);
    await show("One");
    await until(() => db.effect.count({ where: { slot: "card", state: "sending" } }));
    await remove();
    slow.open();
    await settled();
    expect(read()).toEqual([]);
  });
});

test("on Telegram, one that is too old to delete says that it is out of date", async () => {
  const { show, remove, read, chat, settled } = await start("telegram");
  await show("One");
  await settled();
  chat.posted.at(-1).date -= 3 * 86_400;
  await remove();
  await eventually(read).toEqual(["(Out of date.)"]);
});

test("the API's stream says that it went, and the Thread no longer lists it", async () => {
  const { show, remove, settled, db, threadId } = await start("api");
  await show("One");
  await settled();
  await remove();
  await settled();
  expect(await latestReplies(db, threadId, 10)).toEqual([]);
  expect(await repliesAfter(db, threadId, 0)).toMatchObject([
    { text: "One", slot: "card", removed: false },
    { kind: "status", text: "", slot: "card", removed: true },
  ]);
});
