import { Probot, ProbotOctokit } from "probot";
import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import type { Environment } from "../../../../core/config/parse-settings.ts";
import { createAccess } from "./access.ts";
import { createApi, ONE_TRY } from "./api.ts";
import { App } from "./app.ts";
import { createForge } from "./forge.ts";
import { history } from "./history.ts";
import { Identity } from "./identity.ts";
import { createReceiver } from "./receive.ts";
import { createRepositories } from "./repository.ts";
import { plan } from "./send.ts";
import { readSettings } from "./settings.ts";
import { CHANNEL } from "./threads.ts";

export function createGitHubChannel(env: Environment, host: ChannelHost): Channel | undefined {
  const settings = readSettings(env);
  if (!settings) return undefined;
  const probot = new Probot({
    appId: settings.appId,
    privateKey: settings.privateKey,
    secret: settings.webhookSecret,
    baseUrl: settings.apiUrl,
    Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, ...ONE_TRY })),
    // Probot's own lines hold whole payloads.
    log: host.log.child({}, { level: "silent" }),
  });
  const app = new App(probot);
  const api = createApi(app, settings.apiUrl, host.log);
  const identity = new Identity(app, host, settings);
  const access = createAccess(api);
  const repository = createRepositories(api, settings.webUrl, host.cacheFolder);
  const hasSecret = settings.webhookSecret !== undefined;

  return {
    name: CHANNEL,
    routes: { "/api/github/webhooks": createReceiver(probot, host, identity, hasSecret) },
    manner: "This is GitHub: write GitHub-flavoured Markdown, lead with the answer, and link to code by permalink.",
    forge: createForge(app, api, { canRead: access.canRead, repository }),
    async start() {
      await identity.start();
      if (!hasSecret) host.log.warn("WEBHOOK_SECRET is not set, so GitHub's webhooks are refused");
    },
    // It holds no timer and no connection of its own.
    stop: () => Promise.resolve(),
    mention: () => identity.mention,
    trusts: access.trusts,
    history: async (thread) => history(api.of(thread.place), await identity.slug(), thread),
    plan: (effect, thread, replaces) => plan({ client: api.of(thread.place), identity, effect, thread }, replaces),
  };
}
