import { hasWidened } from "../../core/audience/audience.ts";
import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import { addressed } from "../../core/messages/addressed.ts";
import { nameOf, personOf } from "../../core/people/accounts.ts";
import type { Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import type { StoreCall } from "../../workers/feature/operation.ts";
import { displayName } from "../../workers/operations/speaking.ts";
import { asNow } from "../../workers/tools/people.ts";
import { cancelSchedule, type Schedule, showAction } from "./schedules.ts";

/** A command on the store alone has no Channels. */
type Means = Services | StoreCall["services"];

/** Tells a Schedule's owner, where it fires, what someone else did to it. `more` is a sentence to follow. */
export async function tellOwner(tx: Tx, services: Means, schedule: Schedule, by: string, deed: string, more = "") {
  const { db } = tx;
  const { creator, eventId, exposure } = schedule;
  const [thread, owner] = await Promise.all([getThread(db, schedule.threadId), personOf(db, creator)]);
  if (owner.accounts.includes(by) || !thread.place.joined) return;
  const who = writeMarkdown({ type: "text", value: displayName(await nameOf(db, by)) });
  const what = hasWidened(schedule, thread.place) ? "here" : `to ${showAction(schedule, 200)}`;
  const text = `${who} has ${deed} your Schedule ${what}. ${more}`.trim();
  const to = await asNow(db, { id: creator, name: displayName(await nameOf(db, creator)) });
  const isThere = !thread.place.owner && creator.startsWith(`${thread.place.channel}:`);
  const message =
    "channels" in services
      ? addressed(services, thread, to, text)
      : { kind: "message" as const, text, to: isThere ? to : undefined };
  await say(tx, { thread, eventId, requester: by, exposure }, message);
}

/** Cancels it for a person, who may not be its owner. */
export async function cancelFor(tx: Tx, services: Means, schedule: Schedule, by: string, deed = "ended") {
  if (await cancelSchedule(tx, schedule.id, by)) await tellOwner(tx, services, schedule, by, deed);
}
