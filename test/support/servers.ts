import { randomBytes } from "node:crypto";
import { Redis } from "ioredis";
import pg from "pg";
import { inject } from "vitest";

/** False only outside CI, where redis-server is not installed. Use it as `describe.skipIf(!hasRedis)`. */
export const hasRedis = inject("redisUrl") !== undefined;

/** The rows of one statement, on a connection of its own. */
export async function query(databaseUrl, sql, values?) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

/** The URL of a fresh, migrated database, or with `"TEMPLATE template0"` of an empty one. */
export async function createDatabase(options = "TEMPLATE migrated"): Promise<string> {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await query(inject("postgresUrl"), `CREATE DATABASE ${name} ${options}`);
  return inject("postgresUrl").replace(/\w+$/, name);
}

/** The URL of an empty, numbered Redis database that nothing else uses. Empty it with FLUSHDB, never FLUSHALL. */
export async function createRedis(): Promise<string> {
  if (!hasRedis) throw new Error("This test needs redis-server. Guard it with `hasRedis`.");
  const redis = new Redis(inject("redisUrl"));
  const number = await redis.incr("databases").finally(() => redis.disconnect());
  return `${inject("redisUrl")}/${number}`;
}
