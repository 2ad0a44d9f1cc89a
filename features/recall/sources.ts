import type { Db } from "../../core/database/client.ts";
import type { SourceKind, Visibility } from "../../core/database/generated/client.ts";
import { storable } from "../../core/database/storable.ts";
import type { NewArtifact } from "../../workers/feature/feature.ts";
import { dateTags } from "./dates.ts";
import { splitPassages } from "./passages.ts";
import { countTerms, weightOf } from "./rank.ts";
import { termsOf } from "./terms.ts";

/** Something that can be recalled. Events and Sessions are indexed without being handed in. */
export type Source = {
  id: string;
  kind: SourceKind;
  /** Already redacted, as a secret that is cut into two passages can no longer be recognised. */
  text: string;
  placeId: string;
  /** That under which it was made. It is read as the narrower of this and its Place's visibility now. */
  visibility: Visibility;
  /** False keeps it from guests who join its Place later. */
  hasOutsiders?: boolean;
  threadId?: string | null;
  author?: string | null;
  url?: string | null;
  at: Date;
  /** Of an Event: its place among those of its second, and whether Heddle had no part in it. */
  message?: { seq: number; isChatter: boolean };
};

/** Adds each source, or replaces what was indexed under its id. Call it in the transaction that stores them. */
export async function indexSources(db: Db, sources: Source[]): Promise<void> {
  const ids = sources.map(({ id }) => id);
  await removeSources(db, ids);
  const passages = sources.flatMap(passagesOf);
  if (passages.length === 0) return;
  await db.$executeRaw`
    WITH given AS (
      SELECT * FROM json_to_recordset(${JSON.stringify(passages)}::json) AS given ("sourceId" text, kind "SourceKind",
        start int, text text, words text, tags text, "placeId" text, visibility "Visibility", "isInside" boolean,
        "threadId" text, author text, url text, at timestamptz, seq bigint, "isBulk" boolean, terms text, weights text)
    ), added AS (
      INSERT INTO "Passage" ("sourceId", kind, start, text, words, tags, "placeId", visibility, "isInside", "threadId",
        author, url, at, seq, "isBulk")
      SELECT "sourceId", kind, start, text, words, tags, "placeId", visibility, "isInside", "threadId",
        author, url, at, seq, "isBulk"
      FROM given WHERE NOT EXISTS (SELECT FROM "HiddenSource" WHERE "sourceId" = given."sourceId")
      RETURNING id, "sourceId", start
    )
    INSERT INTO "Posting" (term, "passageId", audience, thread, weight)
    SELECT hashtextextended(kind || ' ' || term, 0), id, hashtext(concat(visibility, "isInside", "placeId")),
      coalesce(hashtext("threadId"), 0), weight
    FROM added JOIN given USING ("sourceId", start),
      unnest(string_to_array(terms, ' '), weights::smallint[]) AS posting (term, weight)
    ORDER BY 1, 2`;
}

function passagesOf({ id, text: whole, message, at, hasOutsiders, ...fields }: Source) {
  const tags = [...termsOf(fields.author ?? ""), ...dateTags(at)];
  const isBulk = fields.kind === "artifact" || Boolean(message?.isChatter);
  const isInside = hasOutsiders === false && fields.visibility !== "public";
  const { seq = 0 } = message ?? {};
  const shared = storable({ ...fields, sourceId: id, at, seq, isBulk, isInside, tags: tags.join(" ") });
  return splitPassages(storable(whole)).map(({ start, text }) => {
    const words = termsOf(text);
    const counts = countTerms([...words, ...tags]);
    const weights = [...counts.values()].map((count) => Math.round(100 * weightOf(count, words.length)));
    const terms = [...counts.keys()].join(" ");
    return { ...shared, start, text, words: words.join(" "), terms, weights: `{${weights.join()}}` };
  });
}

/** Takes sources out of the index. They can be indexed again. */
export async function removeSources(db: Db, ids: string[]): Promise<void> {
  await db.$executeRaw`
    WITH gone AS (DELETE FROM "Passage" WHERE "sourceId" = ANY(${ids}::text[]) RETURNING id, kind, words, tags)
    DELETE FROM "Posting" WHERE ctid = ANY(ARRAY(
      SELECT (SELECT ctid FROM "Posting"
        WHERE term = hashtextextended(kind || ' ' || word, 0) AND "passageId" = id LIMIT 1)
      FROM gone, unnest(string_to_array(words || ' ' || tags, ' ')) AS word))`;
}

/** Takes sources out of the index for good. Hiding a message, or any edit of it, hides all its versions. */
export async function hideSources(db: Db, ids: string[]): Promise<void> {
  const data = ids.map((sourceId) => ({ sourceId }));
  await db.hiddenSource.createMany({ data, skipDuplicates: true });
  // An indexer may be at work on one of them now.
  await db.unindexed.createMany({ data });
  await removeSources(db, ids);
}

/** A log's first pages say what it is. The rest is reached through `open`. */
const MAX_INDEXED_LENGTH = 100_000;

export function indexArtifact(db: Db, { id, text, placeId, visibility, createdAt: at }: NewArtifact, threadId: string) {
  const indexed = text.slice(0, MAX_INDEXED_LENGTH);
  return indexSources(db, [{ id, kind: "artifact", text: indexed, placeId, visibility, threadId, at }]);
}
