import { deriveKeys } from "../../core/audit/keys.ts";
import { startSealing } from "../../core/audit/seal.ts";
import { createChannelHost } from "../../core/channels/host.ts";
import { ensureSecret } from "../../core/config/secret.ts";
import type { Environment } from "../../core/config/settings.ts";
import { localOrigin } from "../../core/config/tenants.ts";
import type { Handler } from "../../core/http/handler.ts";
import { startTraces } from "../../core/logs/traces.ts";
import { observed } from "../../core/metrics/workers.ts";
import { hasModels } from "../../core/models/index.ts";
import { startWorkers } from "../../core/queues/queues.ts";
import { takeAdmins } from "../../core/rights/removal.ts";
import { generateToken } from "../../core/rights/tokens.ts";
import type { Services } from "../../core/services.ts";
import { grammarOf } from "../../workers/feature/command.ts";
import { onStoredOf, workersOf } from "../../workers/feature/feature.ts";
import type { Served, Server } from "../../workers/feature/server.ts";
import { offerConnection } from "./api/terminal.ts";
import { CHANNELS } from "./channels/index.ts";
import { followChannels } from "./connections/channels.ts";
import type { Connections } from "./connections/connections.ts";
import { firstLink } from "./console/first-link.ts";
import { createConsole } from "./console/index.ts";
import { serve } from "./http.ts";
import { createMetrics } from "./metrics.ts";
import { createPluginChannel } from "./plugins.ts";
import { type Given, openServices } from "./services.ts";

export type App = { url: string; services: Services; nextSteps: string[]; stop(): Promise<void> };

type Options = Given & Partial<Pick<Server, "parts" | "askForRunner">>;

/** Wires one server process together. */
export async function startApp(
  env: Environment,
  { parts = ["web", "workers"], askForRunner, ...given }: Options = {},
): Promise<App> {
  const { plugins, connections, settings, services, channels, backend, close } = await openServices(env, given);
  const { store, log, features } = services;
  const secret = ensureSecret(settings);
  await takeAdmins(services);
  const stopTraces = await startTraces(env, log);
  const served = features.flatMap(
    ({ serve }) => serve?.({ services, settings, env, secret, parts, askForRunner }) ?? [],
  );
  const merged = <Part extends "routes" | "upgrades">(part: Part) =>
    Object.assign({}, ...served.map((each) => each[part])) as NonNullable<Served[Part]>;
  const hostOf = (name: string) =>
    createChannelHost(name, settings, store, log, services.redact, grammarOf(features), onStoredOf(services));
  for (const [name, plugin] of plugins.channels) channels.set(name, createPluginChannel(name, plugin, hostOf(name)));

  await Promise.all([...channels.values()].map((channel) => channel.start()));
  await followChannels(connections, channels, hostOf, store);
  const stopping = new AbortController();
  const tokens = { setting: settings.apiToken, terminal: generateToken() };
  const stopSealing = await startSealing(store, deriveKeys(secret), log);
  const shared = { services, settings, env, connections, secret };
  // The API is loaded by its first request: many a Heddle never gets one.
  const openApi = async () => (await import("./api/index.ts")).createApi(shared, tokens, stopping.signal);
  let opened: Promise<Handler> | undefined;
  const api: Handler = async (...request) => (await (opened ??= openApi()))(...request);
  const web = parts.includes("web")
    ? { routes: { "/api/v1": api, ...merged("routes") }, console: createConsole(shared, stopping.signal) }
    : undefined;
  const workers = workersOf(services, connections.env).map(observed);
  const metrics = createMetrics(
    services,
    connections,
    workers.map(({ queue }) => queue),
  );
  const server = await serve(services, {
    host: settings.host,
    port: settings.port,
    metrics,
    web,
    upgrades: merged("upgrades"),
  });
  const withdrawConnection = web && offerConnection(settings.home, { url: server.url, token: tokens.terminal });
  const stops = served.flatMap(({ start }) => start?.(server.url) ?? []);
  if (parts.includes("workers"))
    stops.push(
      startWorkers(workers, backend, store, log).stop,
      ...features.flatMap(({ start }) => start?.(services) ?? []),
    );

  const origin = settings.publicUrl ?? localOrigin(server.url, settings.tenant);
  return {
    url: server.url,
    services,
    nextSteps: nextSteps(services, connections, settings.tenant, web && (await firstLink(store.db, origin))),
    async stop() {
      stopping.abort();
      await connections.stop();
      withdrawConnection?.();
      await Promise.all([server.close, stopSealing, ...stops].map((stop) => stop()));
      await Promise.all([...channels.values()].map((channel) => channel.stop()));
      await Promise.all(served.map(async (each) => each.close?.()));
      await stopTraces();
      await close();
    },
  };
}

function nextSteps({ channels }: Services, connections: Connections, tenant?: string, link?: string): string[] {
  const missing = [
    !connections.faultOf("model") &&
      !hasModels(connections.env) &&
      "Choose a model: in the console, or with HEDDLE_STRONG_MODEL and OPENAI_API_KEY in .env (docs/models.md).",
    ...CHANNELS.flatMap(({ name, nextStep }) => (nextStep && !channels.has(name) ? nextStep : [])),
  ].filter((step) => step !== false);
  if (link) return [`Open the console with this link, which works once, within an hour:\n    ${link}`, ...missing];
  const login = tenant ? `heddle --tenant ${tenant} login` : "heddle login";
  return missing.length > 0 ? [`Run \`${login}\` for a link to the console.`, ...missing] : [];
}
