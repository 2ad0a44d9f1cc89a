import { readSecret } from "../../core/config/secret.ts";
import type { Environment } from "../../core/config/settings.ts";
import type { News } from "../../core/health/alert-news.ts";
import type { Log } from "../../core/logs/log.ts";
import { unseal } from "../../core/secrets/seal.ts";
import type { Sealed } from "../../features/watchdog/rounds/saved-state.ts";
import { CHANNELS } from "./channels/index.ts";
import { addedBy } from "./connections/catalogue.ts";
import { readSettings } from "./settings.ts";

export const PAGING = CHANNELS.filter((channel) => "loadPager" in channel);

/** The environment, over the settings that were saved in the console. */
function withStored(env: Environment, stored: Sealed, log: Log): Environment {
  const added = Object.entries(stored).map(([name, text]) => {
    try {
      const values = unseal(readSecret(readSettings(env)), { name, sealed: Buffer.from(text, "base64") });
      return addedBy(env, name, values);
    } catch {
      log.warn(
        `The watchdog cannot page on ${name}, whose settings are encrypted. Give it the server's HEDDLE_SECRET_KEY.`,
      );
      return {};
    }
  });
  return Object.assign({}, env, ...added) as Environment;
}

/** Writes to admins by plain requests: no SDK, no database. Throws if all that it tried failed. */
export function createChatPager(given: Environment, stored: Sealed, log: Log) {
  const env = withStored(given, stored, log);
  // Loaded now, as a machine in trouble may not manage it later.
  const pagers = PAGING.flatMap((channel) => {
    const settings = channel.readSettings(env);
    return settings === undefined ? [] : { prefix: `${channel.name}:`, settings, loading: channel.loadPager?.() };
  });
  return async (admins: string[], news: News): Promise<void> => {
    const tries = pagers.flatMap(({ prefix, settings, loading }) =>
      admins
        .filter((admin) => admin.startsWith(prefix))
        .map(async (admin) => (await loading)?.page(settings, admin, news)),
    );
    const failures = (await Promise.allSettled(tries)).filter((outcome) => outcome.status === "rejected");
    if (failures[0] && failures.length === tries.length) throw failures[0].reason;
    for (const { reason } of failures) log.warn({ err: reason as unknown }, "One admin could not be paged");
  };
}
