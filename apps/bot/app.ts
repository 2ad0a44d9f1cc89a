import type { DestinationStream } from "pino";
import { deriveKeys } from "../../core/audit/keys.ts";
import { startSealing } from "../../core/audit/seal.ts";
import { createChannelHost } from "../../core/channels/host.ts";
import type { Environment } from "../../core/config/parse-settings.ts";
import { ensureSecret } from "../../core/config/secret.ts";
import { hasModels } from "../../core/models/index.ts";
import { startWorkers } from "../../core/queues/queues.ts";
import type { Services } from "../../core/services.ts";
import { generateToken } from "../../core/tokens/tokens.ts";
import { createWorkers } from "../../workers/index.ts";
import { startIndexing } from "../../workers/recall/indexing.ts";
import { mcpServers, startMcp } from "../../workers/tools/mcp/index.ts";
import type { Server } from "../runner/runner.ts";
import { createApi } from "./api/index.ts";
import { offerConnection } from "./api/terminal.ts";
import { createApiChannel } from "./channels/api/index.ts";
import { CHANNELS } from "./channels/index.ts";
import { serve } from "./http.ts";
import { createPluginChannel } from "./plugins.ts";
import { createRunnerHub } from "./runners/index.ts";
import { createSensors } from "./sensors/index.ts";
import { openServices } from "./services.ts";

export type App = { url: string; services: Services; nextSteps: string[]; stop(): Promise<void> };

/** Wires one server process together. */
export async function startApp(
  env: Environment,
  logTo?: DestinationStream,
  askForRunner?: (server: Server) => void,
): Promise<App> {
  const { plugins, settings, services, channels, backend, close } = await openServices(env, logTo);
  const { store, log } = services;
  const auditKeys = deriveKeys(ensureSecret(settings));
  const mcp = mcpServers(env, settings.home);
  for (const [name, plugin] of plugins.channels)
    channels.set(name, createPluginChannel(name, plugin, createChannelHost(name, settings, store, log)));
  channels.set("api", createApiChannel(store));
  for (const [name, create] of Object.entries(CHANNELS)) {
    const channel = create(env, createChannelHost(name, settings, store, log));
    if (channel) channels.set(name, channel);
  }

  await Promise.all([...channels.values()].map((channel) => channel.start()));
  const stopping = new AbortController();
  const tokens = { setting: settings.apiToken, terminal: generateToken() };
  const api = createApi({ services, auditKeys, stopping: stopping.signal }, tokens);
  const runners = createRunnerHub(services, settings.home, ensureSecret(settings));
  const { upgrades } = runners;
  const stopSealing = await startSealing(store, auditKeys, log);
  const sensors = createSensors(services, env, ensureSecret(settings));
  const server = await serve(services, { host: settings.host, port: settings.port, api, sensors, upgrades });
  const withdrawConnection = offerConnection(settings.home, { url: server.url, token: tokens.terminal });
  const stopMcp = startMcp(services, mcp);
  const workers = startWorkers(createWorkers(services), backend, store, log);
  const stopRunners = runners.start(server.url, askForRunner);
  const stopIndexing = startIndexing(services);

  return {
    url: server.url,
    services,
    nextSteps: nextSteps(services, env),
    async stop() {
      stopping.abort();
      withdrawConnection();
      await Promise.all([server.close(), stopRunners(), workers.stop(), stopIndexing(), stopSealing()]);
      await Promise.all([...channels.values()].map((channel) => channel.stop()));
      await stopMcp();
      await close();
    },
  };
}

function nextSteps({ channels }: Services, env: Environment): string[] {
  return [
    !hasModels(env) &&
      "Choose a model: set HEDDLE_STRONG_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, in .env (docs/models.md).",
    !channels.has("github") &&
      "Connect GitHub: create an App from app.yml, then set APP_ID and PRIVATE_KEY_PATH (docs/github.md).",
  ].filter((step) => step !== false);
}
