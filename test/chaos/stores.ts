import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";
import { databaseUrlOf } from "../../apps/bot/supervisor/postgres/address.ts";
import { readPidFile } from "../../apps/bot/supervisor/postgres/leftovers.ts";
import { startPostgres } from "../../apps/bot/supervisor/postgres/start-postgres.ts";
import { migrate } from "../../core/database/migrate.ts";
import { descendantsOf, signalAll } from "../support/product.ts";
import { startRedis } from "../support/redis-server.ts";
import { ENTRIES } from "./channels/index.ts";
import type { Machine } from "./fleet.ts";

export type Backend = "postgres" | "redis";

const IS_SHOWN = `NEW."busyUntil" IS NULL AND NEW."effectId" IS NULL`;

/** The commits at which a machine can be caught, each known by a row that it writes. */
const COMMITS = {
  "a request": ["Event", `NEW.addressed AND NEW.outcome IS NULL`],
  "an admission": ["InboxItem", `NEW."readBy" IS NULL`],
  "a model's answer": ["Step", `NEW.data ->> 'kind' = 'answer'`],
  "a new Session": ["Session", "true"],
  "a tool's write": ["Effect", `NEW.content ->> 'kind' = 'issue' AND NEW.attempts = 0`],
  "a tool's outcome": ["Step", `NEW.data ->> 'kind' = 'outcome'`],
  ...Object.fromEntries(
    ENTRIES.filter(({ drafts }) => drafts).map(({ name, drafts }) => [
      `a draft's message on ${name}`,
      ["Draft", `${IS_SHOWN} AND NEW.sent ->> 'id' LIKE '${drafts.idLike}'`],
    ]),
  ),
  "the start of a send": ["Effect", `NEW.content ->> 'kind' = 'message' AND NEW.state = 'sending'`],
  "the end of a send": ["Effect", `NEW.content ->> 'kind' = 'message' AND NEW.state = 'sent'`],
};

export type Commit = keyof typeof COMMITS;

const LOCK_SPACE = 7_007_007;
const DOWN_MS = 1000;

const lockOf = (commit: string) => Object.keys(COMMITS).indexOf(commit);

/** A PostgreSQL with durable commits and, for that backend, a Redis, which nothing else uses. */
export class Stores {
  readonly url;
  redis;
  #postgres;
  readonly #pool;

  constructor(private readonly home: string) {
    this.url = databaseUrlOf({ home });
    this.#pool = new pg.Pool({ connectionString: this.url, maxUses: 1 }).on("error", () => {});
  }

  /** A deferred trigger runs inside COMMIT, so whoever holds its lock stops a machine at that very point. */
  async start(backend: Backend) {
    await this.#startPostgres();
    if (backend === "redis") this.redis = await startRedis();
    await migrate(this.url);
    const triggers = Object.entries(COMMITS).map(
      ([commit, [table, condition]]) => `
        CREATE CONSTRAINT TRIGGER "${commit}" AFTER INSERT ${/Effect|Draft/.test(table) ? "OR UPDATE" : ""} ON "${table}"
        INITIALLY DEFERRED FOR EACH ROW WHEN (${condition}) EXECUTE FUNCTION pass_gate(${lockOf(commit)});`,
    );
    await this.#pool.query(`
      CREATE FUNCTION pass_gate() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN PERFORM pg_advisory_xact_lock_shared(${LOCK_SPACE}, TG_ARGV[0]::int); RETURN NULL; END';
      ${triggers.join("")}`);
  }

  async #startPostgres() {
    this.#postgres = await startPostgres(this.home, { settings: { max_connections: 500, shared_buffers: "128MB" } });
  }

  /**
   * Calls `ready` once the gate is shut, and `caught` with the first machine that reaches it. The commit then goes
   * through, unless `caught` has called `undo`.
   */
  async gate(
    commit: Commit,
    { machines, ready, signal }: { machines: Machine[]; ready(): void; signal: AbortSignal },
    caught: (machine: Machine, undo: () => Promise<unknown>) => unknown,
  ) {
    const client = (await this.#pool.connect()).on("error", () => {});
    try {
      await client.query("SELECT pg_advisory_lock($1, $2)", [LOCK_SPACE, lockOf(commit)]);
      ready();
      for (; ; await sleep(20, undefined, { signal })) {
        const { rows } = await client.query(
          `SELECT pid, application_name AS name FROM pg_locks JOIN pg_stat_activity USING (pid)
           WHERE locktype = 'advisory' AND classid = ${LOCK_SPACE} AND NOT granted`,
        );
        for (const { pid, name } of rows) {
          const machine = machines.find((each) => each.name === name && each.isUp);
          if (machine) return await caught(machine, () => client.query("SELECT pg_terminate_backend($1, 5000)", [pid]));
        }
      }
    } finally {
      client.release(true);
    }
  }

  /** Resolves once it is down. It is back when `back` resolves. */
  async stopPostgres(how: "restarted" | "killed") {
    const { pid } = readPidFile(join(this.home, "postgres"));
    if (how === "killed") signalAll([{ pid }, ...descendantsOf(pid)], "SIGKILL");
    await (how === "killed" ? this.#postgres.ended : this.#postgres.stop());
    return { back: sleep(DOWN_MS).then(() => this.#startPostgres()) };
  }

  async emptyRedis() {
    const client = new Redis(this.redis.url);
    await client.flushall().finally(() => client.disconnect());
  }

  async killRedis() {
    signalAll([this.redis], "SIGKILL");
    await this.redis.ended;
    return { back: sleep(DOWN_MS).then(async () => (this.redis = await startRedis(this.redis.url))) };
  }

  /** Whether Heddle still means to do something. This decides only when to judge, never the verdict. */
  async isBusy() {
    const { rows } = await this.#pool.query(`
      SELECT FROM "Lease" WHERE queue IN ('admission', 'router', 'session', 'delivery')
        AND ("heldUntil" IS NOT NULL OR "dueAt" < now() + interval '1 minute' AND queue <> 'delivery')
      UNION ALL SELECT FROM "Effect" WHERE "dueAt" IS NOT NULL LIMIT 1`);
    return rows.length > 0;
  }

  async stop() {
    await Promise.all([this.#pool.end(), this.#postgres?.stop(), this.redis?.stop()]);
  }
}
