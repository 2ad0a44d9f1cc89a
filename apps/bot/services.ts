import type { DestinationStream } from "pino";
import type { Channel } from "../../core/channels/channel.ts";
import type { Environment } from "../../core/config/settings.ts";
import { type Client, connect, refusePooler } from "../../core/database/client.ts";
import { createStore } from "../../core/database/store.ts";
import { createLog } from "../../core/logs/log.ts";
import { PLUGIN_PREFIX } from "../../core/plugins/tools.ts";
import { watchLive } from "../../core/policy/live.ts";
import { ensureBuiltInRoles } from "../../core/policy/roles.ts";
import { type Backend, openBackend } from "../../core/queues/backend.ts";
import { announce } from "../../core/queues/queues.ts";
import type { Services } from "../../core/services.ts";
import { rolesOf, toolNamesOf } from "../../workers/feature/feature.ts";
import { parseActor } from "./channels/accounts.ts";
import { readClient } from "./channels/github/oauth.ts";
import { CHANNELS } from "./channels/index.ts";
import { Connections } from "./connections/connections.ts";
import { followModels } from "./connections/models.ts";
import { FEATURES, HOLDINGS } from "./features.ts";
import { loadPlugins } from "./plugins.ts";
import { readSettings } from "./settings.ts";
import { databaseUrlOf } from "./supervisor/postgres/address.ts";

/** What the caller has open already, in place of what the settings would open. Each is closed as usual. */
export type Given = { logTo?: DestinationStream; client?: Client; backend?: Backend };

/** What the server and the commands share, on a database that is already migrated. It has no Channel yet. */
export async function openServices(env: Environment, given: Given = {}) {
  const settings = readSettings(env);
  const databaseUrl = databaseUrlOf(settings);
  const connections = new Connections(env, settings);
  const { redact, redactSoFar } = connections;
  const log = createLog(settings.logLevel, redact, given.logTo);
  const plugins = await loadPlugins(env);
  const pluginTools = [...plugins.tools.values()];

  if (settings.databaseUrl) await refusePooler(databaseUrl);
  const client = given.client ?? connect(databaseUrl, log);
  await connections.watch(client, log);
  const named = () => live.policy.models;
  const models = await followModels(connections, log, plugins.providers, named).catch(async (error: unknown) => {
    await connections.stop();
    await client.$disconnect();
    throw error;
  });
  const backend = given.backend ?? (await openBackend({ ...settings, databaseUrl }, log));
  const store = createStore(client, (wake) => announce(backend, log, wake), backend.hasRoom);
  const builtInRoles = rolesOf(FEATURES);
  await ensureBuiltInRoles(store, builtInRoles);
  const live = await watchLive(store.db, log);
  const channels = new Map<string, Channel>();
  const services: Services = {
    store,
    log,
    redact,
    redactSoFar,
    conceal: connections.concealLatest,
    models,
    channels,
    env: connections.env,
    admins: settings.admins,
    parseActor,
    publicUrl: settings.publicUrl,
    statusAfterMs: settings.statusAfterMs,
    canSignIn: () => readClient(connections.env) !== undefined,
    titleOf: (channel) => CHANNELS.find(({ name }) => name === channel)?.title ?? channel,
    live,
    features: FEATURES,
    builtInRoles,
    holdings: async () => HOLDINGS,
    keptFrom: FEATURES.flatMap(({ keptFrom }) => keptFrom ?? []),
    toolNames: [...toolNamesOf(FEATURES), ...pluginTools.map(({ name }) => name)],
    toolSources: [{ prefix: PLUGIN_PREFIX, list: async () => pluginTools }],
  };

  async function close(): Promise<void> {
    live.stop();
    await connections.stop();
    await backend.close();
    await client.$disconnect();
  }
  return { plugins, connections, settings, services, channels, backend, close };
}
