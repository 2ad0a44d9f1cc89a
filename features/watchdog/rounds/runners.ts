import type { Fault } from "../../../core/alerts/faults.ts";
import { saveReadings } from "../../../core/health/health.ts";
import { showTime } from "../../../core/time.ts";
import type { Round } from "./round.ts";

type Runner = { name: string; isLocal: boolean; isOnline: boolean; owner?: string; fault?: string; seenAt?: Date };

/** A local Runner is there only on demand, and a person's own may sleep. */
function readingOf({ name, isLocal, isOnline, owner, fault, seenAt }: Runner) {
  if (isOnline) return { name, ok: !fault, detail: fault ? `Its sandbox does not work: ${fault}` : "Online." };
  if (isLocal) return { name, ok: true, detail: "It starts when it is needed." };
  if (!seenAt) return { name, ok: true, detail: "It has never connected." };
  return { name, ok: Boolean(owner), detail: `Offline since ${showTime(seenAt)}.` };
}

export async function checkRunners({ sql, settings }: Round): Promise<Fault[]> {
  const runners = await sql<Runner>`
    SELECT name, "isLocal", owner, fault, "seenAt", "seenAt" > now() - interval '1 minute' AS "isOnline"
    FROM "Runner" WHERE hash IS NOT NULL`;
  const readings = await saveReadings(sql, "runner", runners.map(readingOf));
  return readings
    .filter(({ ok, forMs }) => !ok && forMs >= settings.patienceMs)
    .map(({ name, detail }) => ({ key: `runner:${name}`, title: `The Runner ${name} cannot work`, evidence: detail }));
}
