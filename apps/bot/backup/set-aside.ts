import { createChannelHost } from "../../../core/channels/host.ts";
import type { Settings } from "../../../core/config/settings.ts";
import type { Db } from "../../../core/database/client.ts";
import type { Store } from "../../../core/database/store.ts";
import type { Log } from "../../../core/logs/log.ts";
import { LIVE, stopSession } from "../../../core/sessions/sessions.ts";
import { CHANNELS } from "../channels/index.ts";
import { FEATURES } from "../features.ts";

export type SetAside = { sessions: number; replies: number; events: number; schedules: number };

/**
 * The Heddle that was backed up went on, and finished what the backup shows as under way or due.
 * The restored one cannot tell how far it got, so it takes up none of that, and says nothing about it.
 */
export async function setAside(store: Store, settings: Settings, log: Log): Promise<SetAside> {
  const { db } = store;
  const now = new Date();

  const { _max: before } = await db.effect.aggregate({ _max: { seq: true } });
  const sessions = await db.session.findMany({ where: { state: { in: LIVE } } });
  for (const session of sessions)
    await store.transaction((tx) => stopSession({ ...tx, wake: () => {} }, session, "Stopped by a restore."));
  // A stop rewrites its Session's cards, which may have been decided long since.
  await db.effect.deleteMany({ where: { seq: { gt: before.seq ?? 0 } } });
  await db.draft.deleteMany();
  await db.task.updateMany({ where: { state: "running" }, data: { state: "open" } });
  await db.plan.updateMany({ where: { state: "going" }, data: { state: "waiting" } });
  await db.hold.deleteMany();

  const waitsOutQuietHours = { state: "pending", unasked: true, attempts: 0, dueAt: { gt: now } } as const;
  const replies = await db.effect.updateMany({
    where: { dueAt: { not: null }, NOT: waitsOutQuietHours },
    data: { state: "unknown", dueAt: null, error: "It may have been sent after the backup was taken." },
  });
  const events = await setAsideRequests(db, now);
  const skipped = { schedules: 0 };
  for (const { afterRestore } of FEATURES) Object.assign(skipped, await afterRestore?.(store, now));

  for (const channel of CHANNELS) {
    const prefix = `${channel.name}:`;
    const saved = await db.channelState.findMany({ where: { key: { startsWith: prefix } }, select: { key: true } });
    const keys = saved.map(({ key }) => key.slice(prefix.length));
    await channel.afterRestore?.(createChannelHost(channel.name, settings, store, log), keys, now);
  }
  // These may have been used since.
  await db.code.deleteMany();
  await db.pass.deleteMany();
  // Whatever else was due is not woken.
  await db.lease.deleteMany({
    where: {
      queue: { notIn: ["schedule", "calendar", "delivery", "erasure"] },
      OR: [{ dueAt: { lte: now } }, { heldUntil: { not: null } }],
    },
  });
  return { sessions: sessions.length, replies: replies.count, events, ...skipped };
}

async function setAsideRequests(db: Db, now: Date): Promise<number> {
  const unadmitted = await db.event.updateMany({
    where: { outcome: null },
    data: { outcome: "ignore", rule: "failed" },
  });
  const turns = await db.turn.updateMany({ where: { endedAt: null }, data: { endedAt: now } });
  const unread = await db.inboxItem.deleteMany({
    where: { readBy: null, kind: { in: ["request", "candidate", "handed_back", "follow_up"] } },
  });
  await db.reportOrder.updateMany({ where: { doneAt: null }, data: { doneAt: now } });
  return unadmitted.count + turns.count + unread.count;
}
