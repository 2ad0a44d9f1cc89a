import { syncAlerts } from "../../core/alerts/alerts.ts";
import type { Environment } from "../../core/config/settings.ts";
import { personOf } from "../../core/people/accounts.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import { listAdmins } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { fromNow } from "../../core/time.ts";
import { sendBulletin } from "./bulletin.ts";
import { checkChannels } from "./channels.ts";
import { closeMended } from "./mended.ts";
import { checkModels } from "./models.ts";
import { mendStall, readSession } from "./remedies.ts";
import { ADMINS_KEY } from "./rounds/watch.ts";
import { readWatchSettings } from "./settings.ts";

/**
 * Does for the watchdog what takes the full services. Channels and model servers are checked from here
 * also because what matters is whether the workers' machine reaches them. `env` may change while it runs.
 */
export function watchdogWorker(services: Services, env: Environment): Worker {
  const settings = readWatchSettings(env);
  const { db } = services.store;

  async function noteAdmins(): Promise<void> {
    const people = await Promise.all((await listAdmins(services)).map((actor) => personOf(db, actor)));
    const value = people.flatMap(({ accounts }) => accounts);
    await db.channelState.upsert({ where: { key: ADMINS_KEY }, create: { key: ADMINS_KEY, value }, update: { value } });
  }

  async function checkOutside(lease: Lease): Promise<Date> {
    await noteAdmins();
    const checks = [await checkModels(services, lease, env, settings), await checkChannels(services, lease, settings)];
    const faults = checks.flatMap((check) => check.faults);
    await lease.transaction((tx) => syncAlerts(tx, services.log, ["model", "fallback", "channel"], faults));
    await lease.transaction((tx) => closeMended(tx, services));
    return fromNow(checks.every(({ isWell }) => isWell) ? settings.retryMs : 2 * settings.roundMs);
  }

  return {
    queue: "watchdog",
    concurrency: 8,
    async run(lease) {
      const [job, sessionId = "", fence = ""] = lease.id.split(" ");
      if (job === "outside") return checkOutside(lease);
      if (job === "bulletin") return sendBulletin(services, lease, settings.bulletinAtMs);
      await (job === "read" ? readSession(services, lease, sessionId) : mendStall(services, lease, sessionId, fence));
    },
  };
}
