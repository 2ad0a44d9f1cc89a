import type { Tx } from "../database/store.ts";
import { createEffect } from "../effects/effects.ts";
import type { Event } from "../events/event.ts";
import { channelOf, type Services } from "../services.ts";
import { isChat, type Thread } from "../threads/threads.ts";
import { DAY_MS, fromNow } from "../time.ts";
import { directThreads } from "./direct.ts";

const MAX_PER_DAY = 5;

export const REPLACE_IT = "Please replace it: revoke it where it was issued, and make a new one.";

type Paste = { thread: Thread; event: Event; marks: string[]; mayReply: boolean };

/**
 * Tells a person, once, that they have pasted a credential: in their DM, or else where they pasted it if Heddle
 * `mayReply` there. Call it outside a transaction, and what it returns inside one.
 */
export async function prepareWarning(services: Services, { thread, event, marks, mayReply }: Paste) {
  const where = (await privateThread(services, thread, event)) ?? (mayReply ? thread : undefined);
  if (!where) return;
  return async (tx: Tx): Promise<void> => {
    const prefix = `pasted ${event.actor} `;
    await tx.db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${prefix}))`;
    const earlier = await tx.db.effect.findMany({ where: { threadId: where.id, slot: { startsWith: prefix } } });
    const told = earlier.flatMap(({ slot }) => slot?.slice(prefix.length).split(" "));
    const news = marks.filter((mark) => !told.includes(mark));
    const today = earlier.filter(({ createdAt }) => createdAt > fromNow(-DAY_MS));
    if (news.length === 0 || today.length >= MAX_PER_DAY) return;
    const origin = { thread: where, eventId: event.id, requester: event.actor };
    const text = warningOf(services, event, thread, where);
    await createEffect(tx, origin, { kind: "message", text }, { slot: prefix + news.join(" ") });
  };
}

const isInternal = ({ channels }: Services, { place }: Thread) => channels.get(place.channel)?.isInternal;

async function privateThread(services: Services, thread: Thread, { actor }: Event): Promise<Thread | undefined> {
  if (thread.place.owner || isInternal(services, thread)) return thread;
  const threads = await directThreads(services, [actor]);
  const isHere = ({ place }: Thread) => Number(place.channel === thread.place.channel);
  for (const direct of threads.sort((one, other) => isHere(other) - isHere(one))) {
    // Where it takes a link to open a DM, Heddle cannot write first.
    const mayWriteFirst = channelOf(services, direct.place).startLink === undefined;
    if (mayWriteFirst || (await services.store.db.event.findFirst({ where: { threadId: direct.id } }))) return direct;
  }
}

function warningOf(services: Services, { url }: Event, thread: Thread, where: Thread): string {
  const isElsewhere = where.id !== thread.id;
  const isShared = !where.place.owner && !isInternal(services, where);
  const message = isShared ? (url ? `[This message](${url})` : "A message here") : "Your message";
  const elsewhere = url ? `[Your message](${url})` : "A message of yours in a group";
  const rest = isChat(thread) ? "Then delete the message." : "Editing it out is not enough, as its history is kept.";
  return [
    `${isElsewhere ? elsewhere : message} holds what looks like a credential, which I have masked and not kept.`,
    REPLACE_IT,
    ...(isInternal(services, thread) ? [] : [rest]),
  ].join(" ");
}
