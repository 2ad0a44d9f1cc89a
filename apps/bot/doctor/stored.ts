import { readSecret } from "../../../core/config/secret.ts";
import type { Environment, Settings } from "../../../core/config/settings.ts";
import { connect } from "../../../core/database/client.ts";
import type { Check } from "../../../core/health/check.ts";
import type { Log } from "../../../core/logs/log.ts";
import { ownDollarCeilings } from "../../../core/policy/prices.ts";
import { getPolicyVersion } from "../../../core/policy/versions.ts";
import { parsePolicy } from "../../../policies/schema.ts";
import { NAMES } from "../connections/catalogue.ts";
import { Connections } from "../connections/connections.ts";
import { FEATURES } from "../features.ts";

export type Stored = Awaited<ReturnType<typeof readStored>>;

/** All that the checks need of a migrated database, read at once so that a private one can be stopped again. */
export async function readStored(url: string, given: Environment, settings: Settings, log: Log) {
  const db = connect(url, log);
  const connections = new Connections(given, settings);
  try {
    await connections.watch(db, log);
    const faults = NAMES.flatMap((name): Check[] => {
      const detail = connections.faultOf(name);
      return detail ? [{ name: `stored ${name}`, status: "fail", detail }] : [];
    });
    const { source } = await getPolicyVersion(db);
    const policy = parsePolicy(source);
    const secret = (purpose: string) => readSecret(settings)(purpose);
    return {
      /** With the settings that were entered in the console. */
      env: connections.env,
      redact: connections.redact,
      faults,
      hasAdmin: policy.trust.admins.length > 0 || (await db.account.count({ where: { trust: "admin" } })) > 0,
      policy,
      looks: await Promise.all(FEATURES.flatMap(({ doctor }) => doctor?.stored?.(db, policy, secret) ?? [])),
      dollarCeilings: ownDollarCeilings(source),
      sandboxes: (await Promise.all(FEATURES.flatMap(({ doctor }) => doctor?.sandbox?.(db) ?? []))).flat(),
      processes: await db.health.findMany({ where: { kind: "process", expiresAt: { gt: new Date() } } }),
      pause: await db.pause.findFirst(),
      alerts: await db.alert.findMany({ where: { state: "open" }, orderBy: { updatedAt: "desc" } }),
    };
  } finally {
    await connections.stop();
    await db.$disconnect();
  }
}
