import type { Db } from "../../core/database/client.ts";
import { json } from "../../core/database/statements.ts";
import type { Services } from "../../core/services.ts";
import { catchUp } from "../recall/index.ts";
import type { Erasure } from "./orders.ts";
import { keysOf, rarityOf, tokensOf } from "./tokens.ts";
import { rareTerms, type Wanted, Words } from "./words.ts";

/** A rare word that more people's messages than this hold is part of how they talk there. */
const MAX_ECHOES = 3;
const MAX_WEIGHED = 2000;
const MAX_KEPT_EVENTS = 2000;

export const distinct = <Value>(...lists: Iterable<Value>[]): Value[] => [
  ...new Set(lists.flatMap((list) => [...list])),
];

/** What an Erasure is after. A word that its Place knew before, or uses widely, does not tell of it. */
export async function wantedBy(services: Services, erasure: Erasure): Promise<Wanted> {
  const { texts, echoes, eventIds, askedIn, since } = erasure;
  const words = await new Words().add(...texts);
  const own = new Set(words.terms.keys());
  const rare = rareTerms(await words.add(...echoes));
  await catchUp(services);
  const usual = await services.store.db.$queryRaw<{ key: string }[]>`
    SELECT sought AS key FROM unnest(${rare.slice(0, MAX_WEIGHED)}::text[]) AS sought WHERE (
      SELECT count(*) > ${MAX_ECHOES} OR bool_or("receivedAt" < ${since}) FROM (
        SELECT event."receivedAt" FROM "Posting" JOIN "Passage" passage ON passage.id = "passageId"
          JOIN "Event" event ON event.id = "sourceId"
        WHERE term = hashtextextended('event ' || sought, 0) AND "actorKind" <> 'self'
          AND passage."placeId" IN (SELECT "placeId" FROM "Event" WHERE id = ANY(${eventIds}::text[]))
          AND event.id <> ALL(${[...eventIds, ...askedIn]}::text[])
        LIMIT ${MAX_ECHOES + 1}) AS uses)`.then((rows) => new Set(rows.map(({ key }) => key)));
  const points = new Set([...texts, ...echoes].flatMap((text) => keysOf(text).at(-1) ?? []));
  const foreign = [...texts, ...echoes].flatMap(foreignIn).filter(({ key }) => !points.has(key));
  const grammar = await grammarAmong(services.store.db, foreign.slice(0, MAX_WEIGHED));
  return {
    words,
    own,
    answers: new Set([...own].filter((key) => !grammar.has(key))),
    points,
    foreign: new Set(foreign.map(({ key }) => key)),
    rare: new Set(rare.filter((key) => !usual.has(key) && !grammar.has(key))),
  };
}

type Spelt = { key: string; word: string };

/** The words of a text that is mostly not English. */
function foreignIn(text: string): Spelt[] {
  const words = tokensOf(text).flatMap(({ key, word }) => (key && /^\D{3,}$/.test(word) ? { key, word } : []));
  const odd = words.filter(({ word }) => rarityOf(word) === "odd").length;
  return odd > 1 && odd * 3 > words.length * 2 ? words : [];
}

/** "Ist", "pour" and "для", by the stop words that PostgreSQL has for each of its languages. */
async function grammarAmong(db: Db, words: Spelt[]): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ key: string }[]>`
    SELECT DISTINCT key FROM json_to_recordset(${json(words)}::json) AS given (key text, word text), pg_ts_dict
    WHERE dictname LIKE '%_stem' AND ts_lexize(oid, word) = '{}'`;
  return new Set(rows.map(({ key }) => key));
}

/** The words that stay in a Thread: what others have said there, which Heddle may well have had from them. */
export async function keptIn(db: Db, threadId: string): Promise<Words> {
  const said = await db.$queryRaw<{ text: string }[]>`
    (SELECT left(text, 20000) AS text FROM "Event"
      WHERE "threadId" = ${threadId} AND "actorKind" <> 'self' AND kind <> 'schedule' AND text <> ''
      ORDER BY "sentAt" DESC LIMIT ${MAX_KEPT_EVENTS})
    UNION ALL SELECT title FROM "Thread" WHERE id = ${threadId} AND number IS NOT NULL`;
  return new Words(true).add(...said.map(({ text }) => text));
}

/** The dictionary's words in a Thread's tasks and live work, which are no less that work's for being a Memory's too. */
export async function inUseIn(db: Db, threadId: string, { foreign }: Wanted): Promise<Words> {
  const rows = await db.$queryRaw<{ text: string }[]>`
    SELECT concat(title, ' ', brief) AS text FROM "Task" WHERE "threadId" = ${threadId}
    UNION ALL SELECT title FROM "Plan" WHERE "threadId" = ${threadId}
    UNION ALL SELECT text FROM "Schedule" WHERE "threadId" = ${threadId} AND "nextAt" IS NOT NULL
    UNION ALL SELECT brief FROM "Session" WHERE "threadId" = ${threadId} AND state IN ('running', 'waiting')`;
  const used = new Words(true);
  for (const [key, word] of (await new Words(true).add(...rows.map(({ text }) => text))).terms)
    if (rarityOf(word) !== "odd" || foreign.has(key)) used.terms.set(key, word);
  return used;
}
