import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import { Pace } from "../../../../core/channels/pace.ts";
import { type OutsideError } from "../../../../core/errors/outside-error.ts";
import { createCall } from "./api.ts";
import { drafterFor } from "./drafts.ts";
import { createDownload } from "./files.ts";
import { Identity } from "./identity.ts";
import { createIntake } from "./normalise.ts";
import { poll } from "./poll.ts";
import { createReceiver } from "./receive.ts";
import { register, WEBHOOK_PATH } from "./register.ts";
import { renderer } from "./render.ts";
import { plan } from "./send.ts";
import type { Settings } from "./settings.ts";
import { CHANNEL, directThread, messageAt, userIdOf } from "./threads.ts";
import { Upgrades } from "./upgrades.ts";

export function createChannel(settings: Settings, host: ChannelHost): Channel {
  const { botId, webhookSecret } = settings;
  const call = createCall(settings);
  const identity = new Identity(call, host, botId);
  const upgrades = new Upgrades(host);
  const pace = new Pace("Telegram");
  const take = createIntake(call, host, identity, upgrades);
  let stop = () => Promise.resolve();

  return {
    name: CHANNEL,
    routes: { [WEBHOOK_PATH]: createReceiver(take, webhookSecret, host.log) },
    manner:
      "This is Telegram, read on a phone: answer in a few short sentences of Markdown, with no tables or headings, " +
      "and put the detail behind a link or in a file.",
    hasPairing: true,
    async start() {
      await identity.start();
      const stopping = new AbortController();
      const registered = register(call, host, webhookSecret, stopping.signal);
      const stopPolling = webhookSecret ? undefined : host.runAlone("poll", (signal) => poll(call, host, take, signal));
      stop = async () => {
        stopping.abort();
        await Promise.all([registered, stopPolling?.()]);
      };
    },
    stop: () => stop(),
    check: () => call("getMe", undefined, AbortSignal.timeout(10_000)),
    mention: () => `@${identity.username ?? "heddle"}`,
    messageAt,
    site: () => "t.me/c",
    // Anyone can write to a bot or add it to a group. People are trusted by pairing, which is not the Channel's.
    trusts: () => Promise.resolve(false),
    direct: async (actor) => directThread(actor),
    async isReader(actor, { address }) {
      const chat_id = await upgrades.currentId((address as { chat: number }).chat);
      const asked = call("getChatMember", { chat_id, user_id: userIdOf(actor) }, AbortSignal.timeout(10_000));
      // Telegram need not tell a bot that is no admin there.
      const member = await asked.catch((error: OutsideError) => (error.isPassing ? Promise.reject(error) : undefined));
      if (!member) return false;
      return member.status === "restricted" ? member.is_member : member.status !== "left" && member.status !== "kicked";
    },
    download: createDownload(call, settings),
    startLink: async (code) => `https://t.me/${(await identity.bot()).username}?start=${encodeURIComponent(code)}`,
    drafter: (thread) => drafterFor({ call, pace, upgrades, thread }),
    prepare: async ({ content }) => content.kind === "message" && renderer.prepare(content.text),
    plan: (effect, thread, replaces) => plan({ call, pace, upgrades, thread }, effect, replaces),
  };
}
