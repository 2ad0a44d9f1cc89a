import type { Reach } from "../../core/audience/audience.ts";
import type { Cause } from "../../core/budgets/calls.ts";
import type { Db } from "../../core/database/client.ts";
import { SourceKind } from "../../core/database/generated/client.ts";
import type { Services } from "../../core/services.ts";
import { byMeaning } from "./by-meaning.ts";
import { byWords } from "./by-words.ts";
import { catchUp } from "./catch-up.ts";
import { mergeRankings } from "./rank.ts";
import { BY_INDEX, type Filter, passageIn, type Scope } from "./scope.ts";

export type RecallQuery = {
  query: string;
  /** Without it, the search is an admin's, of everything. */
  reach?: Reach;
  /** A Thread's id. */
  within?: string;
  kinds?: SourceKind[];
  /** With this, an empty query gives the newest. */
  only?: Filter;
  limit: number;
  /** On whose account the query is embedded, where it is. */
  cause?: Cause;
};

/** A source's best passage. */
export type Hit = {
  id: string;
  kind: SourceKind;
  text: string;
  /** Where `text` begins in the source's, in UTF-16 code units. */
  start: number;
  placeId: string;
  threadId?: string;
  author?: string;
  at: Date;
  url?: string;
};

const MAX_QUERY_LENGTH = 2000;
const MAX_HITS = 100;

/** Best first, and each source once. */
export async function findHits(services: Services, request: RecallQuery): Promise<Hit[]> {
  const { store } = services;
  const { reach, within, only, kinds = Object.values(SourceKind) } = request;
  const scope = { reach, within, kinds, only };
  const query = request.query.slice(0, MAX_QUERY_LENGTH);
  const limit = Math.min(request.limit, MAX_HITS);

  if (kinds.includes("event") || kinds.includes("session")) await catchUp(services);
  else if (!(await hasAny(store.db, kinds))) return [];
  if (only && !query) return hitsOf(store.db, scope, await newest(store.db, scope, limit), limit);
  const [worded, meant] = await Promise.all([
    store.transaction(async ({ db }) => {
      await db.$executeRaw`SELECT ${BY_INDEX}`;
      return byWords(db, scope, query, limit);
    }),
    byMeaning(services, scope, query, request.cause),
  ]);
  return hitsOf(store.db, scope, mergeRankings(worded, meant), limit);
}

async function newest(db: Db, scope: Scope, limit: number): Promise<number[]> {
  const rows = await db.$queryRaw<{ id: number }[]>`
    SELECT id FROM "Passage" AS passage WHERE start = 0 AND ${passageIn(scope)} ORDER BY at DESC, seq DESC LIMIT ${limit}`;
  return rows.map(({ id }) => id);
}

async function hasAny(db: Db, kinds: SourceKind[]): Promise<boolean> {
  const found = await db.$queryRaw<unknown[]>`
    SELECT id FROM "Passage" WHERE kind = ANY(${kinds}::"SourceKind"[]) ORDER BY kind LIMIT 1`;
  return found.length > 0;
}

async function hitsOf(db: Db, scope: Scope, ids: number[], limit: number): Promise<Hit[]> {
  if (ids.length === 0) return [];
  const rows = await db.$queryRaw<Hit[]>`
    SELECT "sourceId" AS id, kind, text, start, "placeId", "threadId", author, at, url FROM (
      SELECT DISTINCT ON ("sourceId") passage.*, array_position(${ids}::int[], id) AS place FROM "Passage" AS passage
      WHERE id = ANY(${ids}::int[]) AND ${passageIn(scope)} ORDER BY "sourceId", place) AS best
    ORDER BY place LIMIT ${limit}`;
  return rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Hit);
}
