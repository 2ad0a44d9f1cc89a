import pg from "pg";
import { audit } from "../../../core/audit/audit.ts";
import type { Settings } from "../../../core/config/settings.ts";
import { connect } from "../../../core/database/client.ts";
import { checkedLedger, readLedger, readMigrations, withConnection } from "../../../core/database/migrate.ts";
import { createStore } from "../../../core/database/store.ts";
import { createLog } from "../../../core/logs/log.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { SESSION_SETTINGS } from "./catalogue.ts";
import type { Progress } from "./dump.ts";
import { checkBackup, entriesOf, type Head } from "./format.ts";
import { load } from "./load.ts";
import { withHomeToItself } from "./reach.ts";
import { planSecret } from "./secret.ts";
import { setAside } from "./set-aside.ts";

type Options = {
  /** What to call the file. */
  name: string;
  replace?: boolean;
  newSecret?: boolean;
  /** The Heddle that was backed up has not run since, so its work is taken up where it stood. */
  moved?: boolean;
  progress: Progress;
};

const PAUSED_BY = "an unfinished restore";

/** All of the backup goes in, in one transaction, or none of it. */
export async function restore(settings: Settings, path: string, options: Options) {
  const known = await readMigrations();
  const head = await checkBackup(path, options.name, known);
  if (head.tenant && settings.tenant && head.tenant !== settings.tenant) {
    const whose = `${options.name} is a backup of the tenant ${head.tenant}, and this is ${settings.tenant}`;
    throw new Refusal("conflict", `${whose}. Nothing was changed.`);
  }
  const placeSecret = planSecret(settings, head, options);

  return withHomeToItself(settings, async (url) => {
    const loaded = await withConnection(url, async (client) => {
      await refuseIfInUse(client, options);
      // A newer Heddle's tables are not known here, and would be left behind.
      await checkedLedger(client, known);
      await client.query(`BEGIN; ${SESSION_SETTINGS}`);
      const source = { entries: entriesOf(path), migrations: head.migrations };
      const tally = await load(client, source, known, options.progress).catch(explain);
      // Should this process die before it has set work aside, nothing runs.
      await client.query('INSERT INTO "Pause" (author) VALUES ($1) ON CONFLICT DO NOTHING', [PAUSED_BY]);
      const oldSecretAt = placeSecret();
      await client.query("COMMIT");
      return { ...tally, oldSecretAt };
    });
    return { takenAt: head.takenAt, ...loaded, setAside: await finish(url, settings, head, options) };
  });
}

async function refuseIfInUse(client: pg.Client, { replace }: Options): Promise<void> {
  if ((await readLedger(client)).length === 0) return;
  if (!replace) {
    const advice = "Back that up first if it may be wanted, then add --replace to overwrite it.";
    throw new Refusal("conflict", `The database already holds Heddle's data. ${advice}`);
  }
  const { rowCount } = await client.query(`
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user
      AND backend_type = 'client backend' AND pid <> pg_backend_pid()`);
  if (!rowCount) return;
  const advice = "Stop every Heddle that uses it, and connect past any pooler. Nothing was changed.";
  throw new Refusal("conflict", `The database has other connections open (${rowCount}). ${advice}`);
}

function explain(error: Error): never {
  const cause = error.cause ?? error;
  if (!(cause instanceof pg.DatabaseError)) throw error;
  throw new Refusal("invalid", `PostgreSQL refused the restore: ${cause.message}. Nothing was changed.`);
}

async function finish(url: string, settings: Settings, { takenAt }: Head, { moved }: Options) {
  const log = createLog("error", (text) => text, process.stderr);
  const client = connect(url, log);
  const store = createStore(client, () => {});
  try {
    const counts = moved ? undefined : await setAside(store, settings, log);
    await store.transaction(async ({ db }) => {
      // They are of processes that are gone, and the watchdog would report each one.
      await db.health.deleteMany();
      await db.pause.deleteMany({ where: { author: PAUSED_BY } });
      const outcome = moved ? "moved" : "restored";
      await audit(db, { kind: "setting", action: "restore", subject: takenAt, outcome, actor: null });
    });
    return counts;
  } finally {
    await client.$disconnect();
  }
}
