import type { Db } from "../../core/database/client.ts";
import { datesIn } from "./dates.ts";
import { type Candidate, NEIGHBOURS, rank, type Window } from "./rank.ts";
import { passageIn, postingIn, type Scope } from "./scope.ts";
import { termsOf } from "./terms.ts";

const MAX_TERMS = 64;
/** Shared among a query's terms. One that is in more Passages than its share leads only to the newest of them. */
const MAX_POSTINGS = 40_000;
/** Neighbours can lift a Passage from this far below the results. */
const SPARE_SEEDS = 20;
/** More than any one source has, so that a long one cannot fill the shortlist. */
const MAX_MATCHES = 1000;

/** The ids of Passages, best first. */
export async function byWords(db: Db, scope: Scope, query: string, limit: number): Promise<number[]> {
  const terms = [...new Set([...datesIn(query), ...termsOf(query)])].slice(0, MAX_TERMS);
  if (terms.length === 0) return [];
  const { rarities, seeds } = await shortlist(db, scope, terms, SPARE_SEEDS + limit);
  if (!seeds) return [];
  const windows = await windowsOf(db, seeds);
  const ids = [...new Set(windows.flat())];
  const candidates = await db.$queryRaw<Candidate[]>`
    SELECT id, words, tags FROM "Passage" AS passage WHERE id = ANY(${ids}::int[]) AND ${passageIn(scope)}`;
  return rank(new Map(Object.entries(rarities ?? {})), candidates, windows);
}

/**
 * The best Passages by their own words, and each term's rarity within the scope. The count of a term that was not read
 * to its end is estimated from how far back it was read. Counting the scope's Passages would cost more than the search,
 * so four times the matches stands in for their number.
 */
async function shortlist(db: Db, scope: Scope, terms: string[], size: number) {
  const share = Math.floor(MAX_POSTINGS / terms.length);
  const [found] = await db.$queryRaw<[{ rarities: Record<string, number> | null; seeds: number[] | null }]>`
    WITH lists AS MATERIALIZED (
      SELECT word, ids, weights, CASE WHEN cardinality(ids) < ${share} THEN cardinality(ids)
        ELSE ${share}::float8 * newest / (newest - ids[cardinality(ids)] + 1) END AS count
      FROM unnest(${terms}::text[]) AS word, unnest(${scope.kinds}::text[]) AS kind,
        (SELECT max(id) AS newest FROM "Passage") AS latest,
        LATERAL (
          SELECT array_agg("passageId") AS ids, array_agg(weight) AS weights FROM (
            SELECT "passageId", weight FROM "Posting"
            WHERE term = hashtextextended(kind || ' ' || word, 0) AND ${postingIn(scope)}
            ORDER BY "passageId" DESC LIMIT ${share}) AS posting) AS list
      WHERE ids IS NOT NULL
    ), rarities AS MATERIALIZED (
      SELECT word, ln(4 * sum(sum(count)) OVER () / sum(count)) AS rarity FROM lists GROUP BY word
    ), matches AS MATERIALIZED (
      SELECT id, sum(rarity * weight) AS score
      FROM (SELECT unnest(ids) AS id, unnest(weights) AS weight, rarity
        FROM lists JOIN rarities USING (word)) AS posting
      GROUP BY id ORDER BY score DESC, id DESC LIMIT ${MAX_MATCHES}
    ), best AS (
      SELECT DISTINCT ON (source) id, score
      FROM (SELECT *, (SELECT "sourceId" COLLATE "C" FROM "Passage" WHERE id = matches.id) AS source
        FROM matches) AS match
      ORDER BY source, score DESC, id
    )
    SELECT (SELECT json_object_agg(word, rarity) FROM rarities) AS rarities,
      (SELECT array_agg(id) FROM (SELECT id FROM best ORDER BY score DESC, id DESC LIMIT ${size}) AS seed) AS seeds`;
  return found;
}

/** Only Events have neighbours, and only in their own Thread, which has one Audience. */
async function windowsOf(db: Db, ids: number[]): Promise<Window[]> {
  const rows = await db.$queryRaw<{ id: number; before: number[]; after: number[] }[]>`
    SELECT id,
      ARRAY(SELECT id FROM "Passage" WHERE seed.kind = 'event' AND kind = 'event' AND "threadId" = seed."threadId"
        AND (at, seq, start) < (seed.at, seed.seq, seed.start)
        ORDER BY at DESC, seq DESC, start DESC LIMIT ${NEIGHBOURS}) AS before,
      ARRAY(SELECT id FROM "Passage" WHERE seed.kind = 'event' AND kind = 'event' AND "threadId" = seed."threadId"
        AND (at, seq, start) > (seed.at, seed.seq, seed.start)
        ORDER BY at, seq, start LIMIT ${NEIGHBOURS}) AS after
    FROM "Passage" AS seed WHERE id = ANY(${ids}::int[])`;
  return rows.map(({ id, before, after }) => [...before.toReversed(), id, ...after]);
}
