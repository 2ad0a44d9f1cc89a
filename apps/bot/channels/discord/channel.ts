import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import { Pace } from "../../../../core/channels/pace.ts";
import type { Store } from "../../../../core/database/store.ts";
import { createConnection } from "./connection.ts";
import { drafterFor } from "./drafts.ts";
import { download } from "./files.ts";
import { history, readBack } from "./history.ts";
import { CONTENT_FIX, invitationOf, NO_CONTENT } from "./identity.ts";
import { listen } from "./listen.ts";
import { renderer } from "./render.ts";
import { plan } from "./send.ts";
import type { Settings } from "./settings.ts";
import { CHANNEL, messageAt, userIdOf, whereIs } from "./threads.ts";

export function createChannel(settings: Settings, host: ChannelHost, store: Store): Channel {
  const connection = createConnection(settings, host, store);
  const { call, identity, people, places } = connection;
  const draftsPace = new Pace("Discord");
  let stop = () => Promise.resolve();

  return {
    name: CHANNEL,
    routes: {},
    manner:
      "This is Discord: answer in a few short lines of Markdown, with no tables, and put long detail behind a link or in a file.",
    hasPairing: true,
    async start() {
      const startedAt = Date.now();
      await identity.start();
      stop = host.runAlone("gateway", (signal) => listen(connection, startedAt, signal));
    },
    stop: () => stop(),
    check: () => call((api) => api.users.getCurrent()),
    warning: () => (identity.known?.readsContent === false ? `${NO_CONTENT} ${CONTENT_FIX}` : undefined),
    mention: () => `@${identity.known?.name ?? "Heddle"}`,
    invitation: () => identity.known && invitationOf(identity.known),
    site: () => "discord.com/channels",
    messageAt,
    trusts: (actor) => people.isTrusted(userIdOf(actor)),
    history: (thread) => history(connection, thread),
    readBack: (place, span) => readBack(connection, place, span),
    findPeople: (name) => people.find(name),
    isReader: (actor, place) => places.isReader(userIdOf(actor), place),
    direct: async (actor) => people.direct(userIdOf(actor)),
    download: (file, maxBytes) => download(call, file, maxBytes),
    drafter: (thread) => drafterFor({ ...connection, where: whereIs(thread) }, draftsPace),
    prepare: async ({ content }) => content.kind === "message" && renderer.prepare(content.text),
    plan: (effect, thread, replaces) => plan({ ...connection, where: whereIs(thread) }, effect, replaces),
  };
}
