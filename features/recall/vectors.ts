import pg from "pg";
import type { Db } from "../../core/database/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import type { Store } from "../../core/database/store.ts";
import { hashOf } from "../../core/hash.ts";
import { BY_INDEX, passageIn, type Scope } from "./scope.ts";

const NEAREST = 40;
/** Without pgvector: of each kind, how many of the newest are compared by their signs, and how many then in full. */
const MAX_COMPARED = 10_000;
const SHORTLIST = 100;
/** The most that pgvector can index. */
const MAX_DIMENSIONS = 4000;

const literalOf = (vector: number[]) => `{${vector.join()}}`;
const signsOf = (vector: number[]) => vector.map((value) => (value > 0 ? 1 : 0)).join("");
const indexNameOf = (model: string, dimensions: number) => `embedding_near_${hashOf(model).slice(0, 16)}_${dimensions}`;

/** A Passage with no vector is one that the model refuses. One that has been removed meanwhile is passed over. */
export async function storeVectors(db: Db, model: string, embedded: { id: number; vector?: number[] }[]) {
  const rows = embedded.map(({ id, vector }) => ({
    id,
    vector: vector && literalOf(vector),
    signs: vector && signsOf(vector),
  }));
  await db.$executeRaw`
    WITH marked AS (
      UPDATE "Passage" AS passage SET "embeddedBy" = ${model}
      FROM json_to_recordset(${JSON.stringify(rows)}::json) AS given (id int, vector real[], signs varbit)
      WHERE passage.id = given.id RETURNING given.*
    )
    INSERT INTO "Embedding" ("passageId", model, vector, signs)
    SELECT id, ${model}, vector, signs FROM marked WHERE vector IS NOT NULL
    ON CONFLICT ("passageId") DO UPDATE SET model = excluded.model, vector = excluded.vector, signs = excluded.signs`;
}

/** Where the server has pgvector, leaves one index, this model's. It is not in the schema, which must open anywhere. */
export async function ensureVectorIndex({ db, unhurried }: Store, model: string, dimensions: number): Promise<void> {
  const offered = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM pg_available_extensions
    WHERE name = 'vector' AND string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0,8}'`;
  if (offered.length === 0 || dimensions > MAX_DIMENSIONS) return;
  await db.$executeRaw`CREATE EXTENSION IF NOT EXISTS vector`;
  const name = indexNameOf(model, dimensions);
  for (const index of await vectorIndexes(db)) {
    if (index.name !== name || !index.isValid) await unhurried(`DROP INDEX CONCURRENTLY ${index.name}`);
  }
  await unhurried(`
    CREATE INDEX CONCURRENTLY IF NOT EXISTS ${name} ON "Embedding"
    USING hnsw ((vector::halfvec(${dimensions})) halfvec_ip_ops)
    WHERE model = ${pg.escapeLiteral(model)} AND length(signs) = ${dimensions}`);
}

const vectorIndexes = (db: Db) => db.$queryRaw<{ name: string; isValid: boolean }[]>`
  SELECT indexrelid::regclass::text AS name, indisvalid AS "isValid" FROM pg_index
  WHERE indrelid = '"Embedding"'::regclass AND indexrelid::regclass::text LIKE 'embedding_near_%'`;

/** The ids of Passages, nearest first. */
export function nearest(store: Store, scope: Scope, model: string, vector: number[]): Promise<number[]> {
  return store.transaction(async ({ db }) => {
    await db.$executeRaw`SELECT ${BY_INDEX}`;
    const name = indexNameOf(model, vector.length);
    const isIndexed = (await vectorIndexes(db)).some((index) => index.name === name && index.isValid);
    const found = isIndexed ? await byGraph(db, scope, model, vector) : [];
    // The graph's walk is bounded, and can spend itself on what this reader may not see.
    return (found.length === NEAREST ? found : await bySigns(db, scope, model, vector)).map(({ id }) => id);
  });
}

async function byGraph(db: Db, scope: Scope, model: string, vector: number[]) {
  const dimensions = Prisma.raw(String(vector.length));
  await db.$executeRaw`SET LOCAL hnsw.iterative_scan = strict_order`;
  return db.$queryRaw<{ id: number }[]>`
    SELECT id FROM "Embedding" JOIN "Passage" AS passage ON id = "passageId"
    WHERE model = ${model} AND length(signs) = ${dimensions} AND ${passageIn(scope)}
    ORDER BY vector::halfvec(${dimensions}) <#> ${literalOf(vector)}::real[]::halfvec(${dimensions}) LIMIT ${NEAREST}`;
}

function bySigns(db: Db, scope: Scope, model: string, vector: number[]) {
  return db.$queryRaw<{ id: number }[]>`
    SELECT id FROM (
      SELECT id FROM unnest(${scope.kinds}::"SourceKind"[]) AS wanted, LATERAL (
        SELECT id, (SELECT signs FROM "Embedding" WHERE "passageId" = id) FROM "Passage" AS passage
        WHERE kind = wanted AND "embeddedBy" = ${model} AND ${passageIn(scope)} ORDER BY id DESC LIMIT ${MAX_COMPARED}
      ) AS newest
      WHERE length(signs) = ${vector.length}
      ORDER BY bit_count(signs # ${signsOf(vector)}::varbit), id DESC LIMIT ${SHORTLIST}
    ) AS shortlist JOIN "Embedding" ON "passageId" = id AND model = ${model}
    ORDER BY (SELECT sum(own * asked)
      FROM (SELECT unnest(vector) AS own, unnest(${literalOf(vector)}::real[]) AS asked) AS pair) DESC, id DESC
    LIMIT ${NEAREST}`;
}
