import { hasWidened, type Kept } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { memberOf } from "../../core/places/places.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { codeSpan } from "../../core/text.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { DAY_MS, dayOf, fromNow } from "../../core/time.ts";
import { namesChat } from "../../policies/chats.ts";
import { termsOf } from "../recall/index.ts";

const WINDOW_MS = 14 * DAY_MS;
const TIMES_BEFORE_OFFER = 3;
const MAX_SHOWN = 15;

export async function recentTopics(db: Db, audience: Kept): Promise<string[]> {
  const mentions = await db.topicMention.findMany({
    where: { ...audience, OR: [{ at: { gt: fromNow(-WINDOW_MS) } }, { offered: true }] },
    orderBy: { at: "desc" },
    distinct: "key",
    take: MAX_SHOWN,
  });
  return mentions.map(({ topic }) => topic);
}

type Mention = { topic: string; thread: Thread; audience: Kept; event: Event };

/** Counts a topic once for each Thread and day. The third time, a Place that asked for offers gets its one offer. */
export async function noteTopic(services: Services, tx: Tx, { topic, thread, audience, event }: Mention) {
  const { db } = tx;
  const key = [...new Set(termsOf(topic))].sort().join(" ");
  if (!key) return;
  const { id: eventId, url, sentAt: at } = event;
  await db.topicMention.createMany({
    data: { eventId, topic, key, ...audience, threadId: thread.id, url, at },
    skipDuplicates: true,
  });
  if (hasWidened(audience, thread.place)) return;
  if (thread.muted || !namesChat(services.live.policy.muse.offers ?? [], memberOf(thread.place))) return;
  if ((await db.topicMention.count({ where: { placeId: audience.placeId, key, offered: true } })) > 0) return;

  const mentions = await db.topicMention.findMany({
    where: { ...audience, key, at: { gt: new Date(at.getTime() - WINDOW_MS) } },
    orderBy: { at: "asc" },
  });
  const times = [...new Map(mentions.map((each) => [`${each.threadId} ${dayOf(each.at)}`, each])).values()];
  if (times.length < TIMES_BEFORE_OFFER) return;
  await db.topicMention.update({ where: { eventId }, data: { offered: true } });
  const days = times.slice(-5).map((each) => (each.url ? `[${dayOf(each.at)}](${each.url})` : dayOf(each.at)));
  const ask = codeSpan(`${channelOf(services, thread.place).mention()} look into it`.trim());
  const text = `${codeSpan(topic)} has come up ${times.length} times in two weeks (${days.join(", ")}). Shall I look for the cause? If so, write ${ask}.`;
  await say(tx, { thread, eventId, requester: null }, text);
}
