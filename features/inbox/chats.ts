import type { Tx } from "../../core/database/store.ts";
import { createEffect } from "../../core/effects/effects.ts";
import { directThreads } from "../../core/messages/direct.ts";
import { memberOf, namesOf, type Place } from "../../core/places/places.ts";
import { listAdmins } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { ensureChatThread, type Thread } from "../../core/threads/threads.ts";
import { namesChat } from "../../policies/chats.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

export const isSharedInbox = ({ channels }: Services, place: Place): boolean =>
  channels.get(place.channel)?.isSharedInbox?.(place) === true;

/** The chats that the policy gives an inbox to, or else the admins' DMs. Call it outside a transaction. */
export async function chatsOf({ services, thread }: SessionContext): Promise<Thread[]> {
  const { store, live, channels, log } = services;
  const named = live.policy.chats.flatMap(({ place, inbox = [] }) =>
    matchesName(inbox, namesOf(thread.place)) ? place : [],
  );
  const chatChannels = [...channels.values()].filter(({ forge }) => !forge).map(({ name }) => name);
  const where = { channel: { in: chatChannels }, joined: true };
  const places = named.length > 0 ? await store.db.place.findMany({ where }) : [];
  const chats: Thread[] = [];
  for (const place of places.filter((each) => namesChat(named, memberOf(each)))) {
    if (place.visibility !== "public" && !place.hasOutsiders) chats.push(await ensureChatThread(store.db, place));
    else
      log.warn({ chat: place.id }, `Outsiders can read this chat, so it is not told of mail to ${thread.place.name}`);
  }
  return chats.length > 0 ? chats : directThreads(services, await listAdmins(services));
}

/** What is not urgent waits out quiet hours. */
export async function tell(tx: Tx, { origin }: SessionContext, chats: Thread[], text: string, isUrgent = false) {
  for (const thread of chats.filter(({ muted }) => !muted))
    await createEffect(tx, { ...origin, thread }, { kind: "message", text }, { unasked: !isUrgent });
}
