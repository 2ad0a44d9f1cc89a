import type { Fault } from "../../core/alerts/faults.ts";
import type { Channel } from "../../core/channels/channel.ts";
import type { Tx } from "../../core/database/store.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { type Reading, saveReadings } from "../../core/health/health.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import type { WatchSettings } from "./settings.ts";

async function probe(channel: Channel): Promise<Reading> {
  const { name } = channel;
  try {
    await channel.check?.();
    return { name, ok: true, detail: "It answers." };
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    return { name, ok: error.kind === "rate_limit", detail: error.message };
  }
}

/** Only what is known not to have gone: a write with no answer keeps its deadline. */
async function resume({ db, wake }: Tx, channel: string): Promise<void> {
  const effects = await db.$queryRaw<{ threadId: string }[]>`
    UPDATE "Effect" SET "dueAt" = now() FROM "Thread" thread JOIN "Place" place ON place.id = thread."placeId"
    WHERE thread.id = "threadId" AND place.channel = ${channel}
      AND "dueAt" > now() AND state IN ('pending', 'unknown') AND error IS NOT NULL
    RETURNING "threadId"`;
  for (const { threadId } of effects) wake("delivery", threadId);
}

/** Asks each Channel's service who Heddle is, and sends what waited for one that is back. */
export async function checkChannels({ channels }: Services, lease: Lease, { patienceMs }: WatchSettings) {
  const probed = await Promise.all([...channels.values()].filter((each) => "check" in each).map(probe));
  const readings = await lease.transaction(async (tx) => {
    const back = probed.filter(({ ok }) => ok).map(({ name }) => name);
    for (const { name } of await tx.db.health.findMany({ where: { kind: "channel", ok: false, name: { in: back } } }))
      await resume(tx, name);
    return saveReadings(tx.db.write, "channel", probed);
  });
  const failing = readings.filter(({ ok }) => !ok);
  const faults = failing
    .filter(({ forMs }) => forMs >= patienceMs)
    .map(
      ({ name, detail }): Fault => ({
        key: `channel:${name}`,
        title: `The ${name} Channel is failing`,
        evidence: detail,
        done: "Replies are kept for three days, and sent once it answers.",
      }),
    );
  return { isWell: failing.length === 0, faults };
}
