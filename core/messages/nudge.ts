import { quietUntil } from "../../policies/quiet-hours.ts";
import { createEffect, type Origin } from "../effects/effects.ts";
import { namesOf } from "../places/places.ts";
import type { Lease } from "../queues/worker.ts";
import type { Services } from "../services.ts";
import type { Thread } from "../threads/threads.ts";
import { addressed } from "./addressed.ts";

/** `about` names what it is for, and `whom` is an actor to notify by name, where the Channel can. */
export type Nudge = { about: string; dueAt: Date; origin: Origin; text: string; whom?: string | null };

const wasNudged = async ({ store }: Services, { id: threadId }: Thread, about: string): Promise<boolean> =>
  (await store.db.effect.count({ where: { threadId, slot: `nudge:${about}` } })) > 0;

/**
 * Reminds people of something, once: its Effect is the record of that, and only the holder of `lease` makes it.
 * Returns when to come back, while it is not yet due or the hours are quiet, so that it is never sent out of date.
 */
export async function nudge(services: Services, lease: Lease, { about, dueAt, origin, text, whom }: Nudge) {
  const { thread } = origin;
  if (thread.muted || (await wasNudged(services, thread, about))) return;
  if (dueAt > new Date()) return dueAt;
  const quietEnd = quietUntil(services.live.policy.quiet_hours, namesOf(thread.place), new Date());
  if (quietEnd) return quietEnd;
  const { db } = services.store;
  const asked =
    whom && (await db.event.findFirst({ where: { actor: whom, placeId: thread.placeId }, orderBy: { seq: "desc" } }));
  const content = addressed(services, thread, asked ? { id: asked.actor, name: asked.actorName } : undefined, text);
  await lease.transaction((tx) => createEffect(tx, origin, content, { slot: `nudge:${about}`, unasked: true }));
}
