import { Probot, ProbotOctokit } from "probot";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { createApi, ONE_TRY } from "./api.ts";
import { App } from "./app.ts";
import { Identity } from "./identity.ts";
import type { Settings } from "./settings.ts";
import { createSigner } from "./signer.ts";

export type Connection = ReturnType<typeof createConnection>;

export function createConnection(settings: Settings, host: ChannelHost) {
  const auth = { appId: settings.appId, createJwt: createSigner(settings.privateKey) };
  const probot = new Probot({
    appId: settings.appId,
    privateKey: settings.privateKey,
    secret: settings.webhookSecret,
    baseUrl: settings.apiUrl,
    Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, ...ONE_TRY, auth })),
    // Probot's own lines hold whole payloads.
    log: host.log.child({}, { level: "silent" }),
  });
  const app = new App(probot, settings.webUrl);
  const api = createApi(app, settings.apiUrl, host.log);
  return { host, probot, app, api, identity: new Identity(app, host, settings) };
}
