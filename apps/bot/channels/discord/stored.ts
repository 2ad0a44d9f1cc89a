import type { Db } from "../../../../core/database/client.ts";
import { json } from "../../../../core/database/statements.ts";
import type { Effect } from "../../../../core/effects/effect.ts";
import type { Place } from "../../../../core/places/places.ts";
import { DAY_MS, fromNow } from "../../../../core/time.ts";
import { CHANNEL } from "./threads.ts";

const MAX_DMS = 200;
/** Discord bars a bot that opens many DMs at once. */
const MAX_NEW_DMS = 20;

const IN_THREAD = { thread: { include: { place: true } } } as const;

/** What only Heddle's own records can say: Discord keeps no list of DMs, no marker, and nothing of a deleted message. */
export class Stored {
  constructor(private readonly db: Db) {}

  places(guild?: string): Promise<Place[]> {
    const address = guild ? { path: ["guild"], equals: guild } : undefined;
    return this.db.place.findMany({ where: { channel: CHANNEL, joined: true, owner: null, address } });
  }

  latestDms(): Promise<Place[]> {
    const where = { channel: CHANNEL, owner: { not: null } };
    return this.db.place.findMany({ where, orderBy: { asOf: "desc" }, take: MAX_DMS });
  }

  /** Trusted people who have lately asked in a server, and never in a DM. */
  async askersWithoutDm(): Promise<string[]> {
    const rows = await this.db.read<{ actor: string }>`
      SELECT actor FROM "Event"
      WHERE "placeId" IN (SELECT id FROM "Place" WHERE channel = ${CHANNEL}) AND addressed
        AND "receivedAt" > ${fromNow(-30 * DAY_MS)} AND facts ->> 'trust' <> 'stranger'
        AND NOT EXISTS (SELECT FROM "Place" WHERE owner = actor)
      GROUP BY actor ORDER BY max(seq) DESC LIMIT ${MAX_NEW_DMS}`;
    return rows.map(({ actor }) => actor);
  }

  messages(keys: string[]) {
    return this.db.event.findMany({ where: { key: { in: keys } }, include: IN_THREAD });
  }

  messagesIn(threadKey: string) {
    const where = { thread: { key: threadKey }, kind: "message", actorKind: { not: "self" } } as const;
    return this.db.event.findMany({ where, include: IN_THREAD });
  }

  /** Whether any version of a message has addressed Heddle. */
  async wasAsked(key: string): Promise<boolean> {
    return (await this.db.event.count({ where: { OR: [{ key }, { subject: key }], addressed: true } })) > 0;
  }

  /** Whether one of Heddle's messages is known to be some Effect's. */
  async isClaimed(threadId: string, id: string): Promise<boolean> {
    const rows = await this.db.read`
      SELECT FROM "Effect" WHERE "threadId" = ${threadId} AND sent @> ${json([{ id }])}::jsonb LIMIT 1`;
    return rows.length > 0;
  }

  /** Whether that part of an Effect has yet to be sent, and will be. */
  async isDue(effectId: string, part: number): Promise<boolean> {
    const effect = (await this.db.effect.findUnique({ where: { id: effectId } })) as Effect | null;
    return Boolean(effect?.dueAt && !effect.sent[part]);
  }
}
