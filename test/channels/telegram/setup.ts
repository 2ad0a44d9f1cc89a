import { onTestFinished } from "vitest";
import { createChannel } from "../../../apps/bot/channels/telegram/channel.ts";
import { readSettings } from "../../../apps/bot/channels/telegram/settings.ts";
import { listen } from "../../support/listen.ts";
import { startTelegram } from "../../support/telegram/index.ts";
import { createHost as createBareHost, effectOf, sendAll } from "../github/setup.ts";

export const SECRET = "a-webhook-secret-for-tests";

export const createHost = () =>
  Object.assign(createBareHost(), {
    runAlone(_name, work) {
      const turn = new AbortController();
      const running = work(turn.signal);
      return () => {
        turn.abort();
        return running;
      };
    },
  });

export async function connect(telegram, host, env = {}) {
  const channel = createChannel(readSettings({ ...telegram.env, ...env }), host);
  onTestFinished(() => channel.stop());
  await channel.start();
  return channel;
}

/** Starts a Channel that takes webhooks at the host's public address. */
export async function connectWebhook(telegram, host) {
  host.publicUrl = (await listen((request, response) => channel.routes[request.url](request, response))).url;
  const channel = await connect(telegram, host, { TELEGRAM_WEBHOOK_SECRET: SECRET });
  return channel;
}

/** A Channel that is polling. */
export async function setUp(options = {}) {
  const telegram = await startTelegram(options);
  const host = createHost();
  const channel = await connect(telegram, host);

  /** The latest Event, once all that has happened is stored. */
  async function last() {
    await telegram.delivered();
    return host.events.at(-1);
  }

  /** Says something in a chat, and gives its Event with the means to answer it. */
  async function hear(chat, text = "@heddle_bot hi", fields = {}) {
    const message = chat.say(text, fields);
    const event = await last();
    const plan = (content, replaces) =>
      channel.plan(
        effectOf(typeof content === "string" ? { kind: "message", text: content } : content),
        event.thread,
        replaces,
      );
    return { ...event, message, plan, send: (content, replaces) => sendAll(plan(content, replaces)) };
  }

  return { telegram, host, channel, last, hear };
}
