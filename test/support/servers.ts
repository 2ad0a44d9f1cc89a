import { randomBytes } from "node:crypto";
import { Redis } from "ioredis";
import pg from "pg";
import { inject } from "vitest";
import { afterTest } from "./listen.ts";
import { needs } from "./programs.ts";

/** The rows of one statement, on a connection of its own. */
export async function query(databaseUrl, sql, values?) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

/** A fresh, migrated database, or with `"TEMPLATE template0"` an empty one. It stays until it is dropped. */
export async function addDatabase(options = `TEMPLATE migrated ${inject("strategy")}`) {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await query(inject("postgresUrl"), `CREATE DATABASE ${name} ${options}`);
  return {
    url: inject("postgresUrl").replace(/\w+$/, name),
    drop: () => query(inject("postgresUrl"), `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}

/** The URL of such a database, which goes with its test. */
export async function createDatabase(options?): Promise<string> {
  const { url, drop } = await addDatabase(options);
  // Kept, a run's databases would fill gigabytes, and PostgreSQL would go on vacuuming them.
  afterTest(drop);
  return url;
}

/** The URL of an empty, numbered Redis database that nothing else uses. Empty it with FLUSHDB, never FLUSHALL. */
export async function createRedis(): Promise<string> {
  needs("redis-server");
  const redis = new Redis(inject("redisUrl"));
  const number = await redis.incr("databases").finally(() => redis.disconnect());
  return `${inject("redisUrl")}/${number}`;
}
