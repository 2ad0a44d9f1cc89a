import type { DestinationStream } from "pino";
import { createChannelHost } from "../../core/channels/host.ts";
import { type Environment, SettingError } from "../../core/config/parse-settings.ts";
import { readSettings } from "../../core/config/settings.ts";
import { connect } from "../../core/database/client.ts";
import { createStore } from "../../core/database/store.ts";
import { createLog } from "../../core/logs/log.ts";
import { createModels } from "../../core/models/index.ts";
import { readBuiltInRoles, readDefaultPolicy } from "../../core/policy.ts";
import { openBackend } from "../../core/queues/backend.ts";
import { announce, startWorkers } from "../../core/queues/queues.ts";
import { createRedact } from "../../core/secrets/redact.ts";
import type { Services } from "../../core/services.ts";
import { createWorkers } from "../../workers/index.ts";
import { CHANNELS } from "./channels/index.ts";
import { serve } from "./http.ts";

export type App = { url: string; services: Services; nextSteps: string[]; stop(): Promise<void> };

/** Wires one server process together, on a database that is already migrated. */
export async function startApp(env: Environment, logTo?: DestinationStream): Promise<App> {
  const settings = readSettings(env);
  const { host, port, databaseUrl, redisUrl, admins, logLevel } = settings;
  if (!databaseUrl) throw new SettingError("DATABASE_URL is not set. `heddle start` runs a database for you.");
  const redact = createRedact(env);
  const log = createLog(logLevel, redact, logTo);
  const models = createModels(env, log);

  const client = connect(databaseUrl, log);
  const backend = openBackend({ databaseUrl, redisUrl }, log);
  const store = createStore(client, (wake) => announce(backend, log, wake));
  const channels = Object.entries(CHANNELS).flatMap(
    ([name, create]) => create(env, createChannelHost(name, settings, store, log)) ?? [],
  );
  const services: Services = {
    store,
    log,
    redact,
    models,
    admins,
    channels: new Map(channels.map((channel) => [channel.name, channel])),
    policy: await readDefaultPolicy(),
    roles: await readBuiltInRoles(),
  };

  await Promise.all(channels.map((channel) => channel.start()));
  const server = await serve(services, host, port);
  const workers = startWorkers(createWorkers(services), backend, store, log);

  return {
    url: server.url,
    services,
    nextSteps: nextSteps(services, env),
    async stop() {
      await Promise.all([server.close(), workers.stop()]);
      await Promise.all(channels.map((channel) => channel.stop()));
      await backend.close();
      await client.$disconnect();
    },
  };
}

function nextSteps({ channels }: Services, env: Environment): string[] {
  const hasModel = env.HEDDLE_FAST_MODEL || env.HEDDLE_STRONG_MODEL;
  return [
    !hasModel &&
      "Choose a model: set HEDDLE_STRONG_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, in .env (docs/models.md).",
    !channels.has("github") &&
      "Connect GitHub: create an App from app.yml, then set APP_ID, PRIVATE_KEY_PATH and WEBHOOK_SECRET (docs/github.md).",
  ].filter((step) => step !== false);
}
