import type { ChannelHost } from "../../../core/channels/channel.ts";
import { type Environment, SettingError } from "../../../core/config/settings.ts";
import type { Store } from "../../../core/database/store.ts";
import { OutsideError } from "../../../core/errors/outside-error.ts";
import type { Log } from "../../../core/logs/log.ts";
import type { Services } from "../../../core/services.ts";
import { trySearch } from "../../../features/web/search-services.ts";
import { type ChannelDefinition, openChannel } from "../channels/definition.ts";
import { checkClient } from "../channels/github/manifest.ts";
import { CHANNELS } from "../channels/index.ts";
import { SEARCH, serverNamed } from "./catalogue.ts";
import { type Named, tryModels } from "./try-models.ts";

/** Uses a connection's settings for real, and throws a `SettingError` unless they work. Says what it saw. */
export function tryOut(name: string, env: Environment, { log, store }: Services, named?: Named): Promise<string> {
  const definition = CHANNELS.find((each) => each.name === name);
  if (definition) return tryChannel(definition, env, log, store);
  if (name === SEARCH.name) return trySearch(env);
  const server = serverNamed(name);
  return server ? tryModels(env, log, server, named) : checkClient(env).then(() => "GitHub knows this client.");
}

/** Starts the Channel on a host that takes nothing in and keeps nothing. */
async function tryChannel(definition: ChannelDefinition, env: Environment, log: Log, store: Store): Promise<string> {
  const refuse = () => Promise.reject(new Error("This is only a trial"));
  const host: ChannelHost = {
    log: log.child({}, { level: "silent" }),
    cacheFolder: "",
    receive: refuse,
    import: refuse,
    join: refuse,
    leave: refuse,
    recognise: refuse,
    identityOf: refuse,
    runAlone: () => async () => {},
    load: async () => undefined,
    save: async () => {},
  };
  const channel = await openChannel(definition, env, host, store);
  if (!channel) throw new SettingError("Fill in the fields first.");
  try {
    await channel.start();
    // A Channel starts even while its service is down.
    await channel.check?.();
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    if (error.kind === "authentication") throw new SettingError(error.message);
    throw new SettingError("The service does not answer. Check this machine's network, and try again.");
  } finally {
    await channel.stop();
  }
  return `Connected as ${channel.mention()}. ${channel.warning?.() ?? ""}`.trim();
}
