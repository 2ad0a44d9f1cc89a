import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Tx } from "../../core/database/store.ts";
import { createEffect } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { merged } from "../../core/events/exposure.ts";
import { exposureOfEvents, exposureOfThread } from "../../core/events/writers.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import { memberOf } from "../../core/places/places.ts";
import { meetsAny } from "../../core/policy/matching.ts";
import type { Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { ensureChatThread, isChat, type Thread, threadName } from "../../core/threads/threads.ts";
import { namesChat } from "../../policies/chats.ts";
import type { Subject } from "../../policies/rules.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Feature } from "../../workers/feature/feature.ts";

/** The chats that follow an Event, as the policy names them. */
async function followersOf({ chats }: Policy, subject: Subject): Promise<string[]> {
  const named = [];
  for (const { place, repositories = [], follow = [] } of chats) {
    const own = repositories.map((name) => `${subject.channel}:${name}`);
    const conditions = follow.map((when) => ({ ...when, place: when.place ?? own }));
    if (await meetsAny(conditions, subject)) named.push(place);
  }
  return named.flat();
}

/** The chats that follow this Event of a repository, and may read it. */
async function followingChats(services: Services, thread: Thread, subject: Subject): Promise<Thread[]> {
  const { store, live, channels, log } = services;
  const named = isChat(thread) ? [] : await followersOf(live.policy, subject);
  if (named.length === 0) return [];
  const chatChannels = [...channels.values()].filter(({ forge }) => !forge).map(({ name }) => name);
  const places = await store.db.place.findMany({ where: { channel: { in: chatChannels }, joined: true } });
  const chats: Thread[] = [];
  for (const place of places.filter((each) => namesChat(named, memberOf(each)))) {
    if (await mayRead(services, audienceOf(place), audienceOf(thread.place)))
      chats.push(await ensureChatThread(store.db, place));
    else
      log.warn({ chat: place.id }, `A chat follows ${thread.place.name} and may not read it. Join the two in a space`);
  }
  return chats.filter(({ muted }) => !muted);
}

/** Nobody asked for these, so they wait out quiet hours. They commit with the Event's receipt, and so go once. */
async function tellChats(tx: Tx, chats: Thread[], from: Thread, event: Event): Promise<void> {
  for (const thread of chats) {
    const text = noticeOf(event, from);
    const exposure = merged(await exposureOfEvents(tx.db, [event]), await exposureOfThread(tx.db, from));
    await createEffect(tx, { thread, eventId: event.id, requester: null, exposure }, { kind: "message", text });
  }
}

function noticeOf({ kind, actorName, text, url }: Event, from: Thread): string {
  const words = (value: string) => ({ type: "text", value }) as const;
  const name = words(oneLine(`${threadName(from)} ${from.number ? from.title : ""}`, 150));
  const link = url ?? from.url;
  const said = ` · ${kind === "ci" ? "CI" : `${kind}, by ${actorName}`}${text && `: ${oneLine(text, 300)}`}`;
  return writeMarkdown({
    type: "paragraph",
    children: [link ? { type: "link", url: link, children: [name] } : name, words(said)],
  });
}

/** Tells chats of what happens in the repositories that they follow. */
export const following: Feature = {
  async beforeReceipt({ services, thread, event }, _, facts) {
    const chats = await followingChats(services, thread, facts);
    return (tx) => tellChats(tx, chats, thread, event);
  },
};
