import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import { createAccess } from "./access.ts";
import { createBranches } from "./branches.ts";
import { createConnection } from "./connection.ts";
import { download, uploadsIn } from "./files.ts";
import { createForge } from "./forge.ts";
import { history } from "./history.ts";
import { joinInstalled } from "./installations.ts";
import { Poller } from "./polling/poller.ts";
import { createReceiver } from "./receive.ts";
import { keepRedelivering } from "./redeliver.ts";
import { createRepositories } from "./repository.ts";
import { plan, prepare } from "./send.ts";
import type { Settings } from "./settings.ts";
import { CHANNEL } from "./threads.ts";

export function createChannel(settings: Settings, host: ChannelHost): Channel {
  const connection = createConnection(settings, host);
  const { probot, app, api, identity } = connection;
  const { trusts, canRead, findAccount, userOf } = createAccess(api, host);
  const repository = createRepositories(api, settings.webUrl, host.cacheFolder);
  const hasSecret = settings.webhookSecret !== undefined;
  let stops: (() => Promise<void>)[] = [];

  return {
    name: CHANNEL,
    routes: { "/api/github/webhooks": createReceiver(probot, host, identity, hasSecret) },
    manner: "This is GitHub: write GitHub-flavoured Markdown, and lead with the answer.",
    forge: createForge(app, api, { canRead, repository, slug: () => identity.slug() }),
    branches: createBranches(connection, settings.webUrl, userOf),
    async start() {
      await identity.start();
      if (!hasSecret) host.log.info("WEBHOOK_SECRET is not set, so Heddle polls GitHub and refuses its webhooks");
      stops = hasSecret
        ? [
            host.runAlone("installations", (signal) => joinInstalled(connection, signal)),
            host.runAlone("redelivery", (signal) => keepRedelivering(connection, signal)),
          ]
        : [host.runAlone("polling", (signal) => new Poller(connection, signal).run())];
    },
    async stop() {
      await Promise.all(stops.map((stop) => stop()));
    },
    check: () => app.slug(),
    mention: () => identity.mention,
    mentionOf: (login) => `@${login}`,
    site: () => settings.webUrl,
    trusts,
    isReader: canRead,
    findAccount,
    linksFiles: (text) => uploadsIn(text, settings.webUrl) !== undefined,
    download: (file, maxBytes) => download(api, settings.webUrl, file, maxBytes),
    history: async (thread) => history(api.of(thread.place), await identity.slug(), thread),
    prepare: ({ content }) => prepare(content, identity.mention),
    plan: (effect, thread, replaces) => plan({ client: api.of(thread.place), identity, effect, thread }, replaces),
  };
}
