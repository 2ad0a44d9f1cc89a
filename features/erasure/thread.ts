import { Prisma } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { toEvent } from "../../core/events/events.ts";
import { idsOf } from "../../core/ids.ts";
import { getThread } from "../../core/threads/threads.ts";
import { indexMemory } from "../memory/index.ts";
import { endSchedule } from "../schedules/index.ts";
import { among, eraseInRows } from "./columns.ts";
import { eraseInEffects } from "./journal.ts";
import { type Erasure, eraseTitle } from "./orders.ts";
import { keysOf } from "./tokens.ts";
import type { Erase } from "./words.ts";

/** Tasks, plans and Schedules have a life of their own, and so have Memories. `erase` is for the rest. */
type Erasers = { erase: Erase; inWork: Erase; inMemories: Erase };

/** Erases in what Heddle keeps of a Thread outside any journal, and gives the ids of what changed. */
export async function eraseInThread(tx: Tx, erasure: Erasure, threadId: string, erasers: Erasers) {
  const { erase, inWork, inMemories } = erasers;
  const { db } = tx;
  const { since, eventIds } = erasure;
  const here = (time: string) => Prisma.sql`"threadId" = ${threadId} AND ${Prisma.raw(`"${time}"`)} >= ${since}`;
  const made = here("createdAt");
  const said = await eraseInEffects(db, Prisma.sql`${made} AND "journalId" IS NULL`, erase);
  // What Heddle wrote as a Channel's history gives it back, and what a Schedule says in its creator's name.
  const echoes = Prisma.sql`${here("sentAt")} AND (kind = 'schedule' OR ("actorKind" = 'self'
    AND NOT EXISTS (SELECT FROM "Effect" WHERE id = substr(key, 8))))`;
  const echoed = await eraseInRows(db, "Event", echoes, erase);
  const thread = await getThread(db, threadId);
  const isOwn = (await db.event.count({ where: { id: { in: echoed }, kind: "opened" } })) > 0;
  if (isOwn) await eraseTitle(db, threadId, await erase(thread.title));

  // The muse's to-dos have no Thread, and are known by their sources.
  const cited = Prisma.sql`sources && ARRAY(SELECT id FROM "Event" WHERE "threadId" = ${threadId} AND ${among("id", eventIds)})`;
  const ours = Prisma.sql`"placeId" = ${thread.placeId} AND (${made} OR ${cited})`;
  const tasks = await eraseInRows(db, "Task", ours, inWork);
  const plans = await eraseInRows(db, "Plan", made, inWork);
  await eraseInRows(db, "ReportOrder", made, erase);
  const topics = await eraseInRows(db, "TopicMention", here("at"), erase);
  await db.topicMention.deleteMany({ where: { eventId: { in: topics } } });
  const memories = await eraseInRows(db, "Memory", here("validFrom"), inMemories);
  for (const memory of await db.memory.findMany({ where: { id: { in: memories }, supersededBy: null } }))
    await indexMemory(db, memory);

  const schedules = await eraseInRows(db, "Schedule", made, inWork);
  const live = await db.schedule.findMany({ where: { id: { in: schedules }, nextAt: { not: null } } });
  // Half an instruction is not one to carry out unwatched.
  for (const { id, eventId, creator, kind, text: left } of live) {
    if (kind !== "task" && keysOf(left).length > 0) continue;
    await endSchedule(db, id, "stopped: its words were erased", null);
    const text = "I have ended a Schedule here, because its words were erased. Ask again if you still want it.";
    if (!thread.muted) await say(tx, { thread, eventId, requester: creator }, text);
  }
  return [...said, ...echoed, ...tasks, ...plans, ...memories, ...schedules];
}

/** A reply or a forward holds a copy of the message that it points at, beside its own words. */
export async function eraseInQuotes({ db }: Tx, { since, texts, echoes }: Erasure, homes: string[], erase: Erase) {
  const whole = [...texts, ...echoes].filter((text) => keysOf(text).length > 2);
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Event"
    WHERE seq >= (SELECT min(seq) FROM "Event" WHERE ${among("threadId", homes)} AND "sentAt" >= ${since}::timestamptz - interval '1 s')
      AND details ? 'quote' AND NOT details ? 'paths' AND (${among("threadId", homes)}
        OR ("receivedAt" >= ${since} AND channel IN (SELECT channel FROM "Event" WHERE ${among("threadId", homes)} LIMIT 1)
          AND EXISTS (SELECT FROM unnest(${whole}::text[]) AS said WHERE strpos(details ->> 'quote', said) > 0)))`;
  const events = await db.event.findMany({ where: { id: { in: idsOf(rows) } } });
  const changed = [];
  for (const { id, details } of events.map(toEvent)) {
    const quote = await erase(details.quote ?? "");
    if (quote === details.quote) continue;
    await db.event.update({ where: { id }, data: { details: { ...details, quote }, erasedAt: new Date() } });
    changed.push(id);
  }
  return changed;
}

/** An Alert names the work that it quotes, and admins are sent its words. */
export async function eraseInAlerts({ db }: Tx, since: Date, names: string[], erase: Erase): Promise<void> {
  const where = Prisma.sql`"updatedAt" >= ${since}
    AND EXISTS (SELECT FROM unnest(${names}::text[]) AS name WHERE strpos(concat(key, evidence), name) > 0)`;
  const ids = await eraseInRows(db, "Alert", where, erase);
  await eraseInEffects(db, among("eventId", ids), erase);
}
