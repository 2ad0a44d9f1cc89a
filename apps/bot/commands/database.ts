import { readdir } from "node:fs/promises";
import { SettingError } from "../../../core/config/parse-settings.ts";
import { loadEnvironment, readSettings, type Settings } from "../../../core/config/settings.ts";
import type { Store } from "../../../core/database/store.ts";
import { packagePath } from "../../../core/package-path.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import type { Services } from "../../../core/services.ts";
import { databaseUrlOf } from "../supervisor/postgres/address.ts";

const UNDEFINED_TABLE = "42P01";

/** Runs a command straight on the database. What that takes is loaded here, so that help needs none of it. */
export async function withStore<Result>(work: (store: Store, settings: Settings) => Promise<Result>): Promise<Result> {
  const env = loadEnvironment();
  const settings = readSettings(env);
  await checkDatabase(settings);
  const [{ connect }, { createStore }, { createLog }] = await Promise.all([
    import("../../../core/database/client.ts"),
    import("../../../core/database/store.ts"),
    import("../../../core/logs/log.ts"),
  ]);
  const client = connect(databaseUrlOf(settings), createLog("error", createRedact(env), process.stderr));
  // It queues no job: the server's sweep finds what a command has made due, within three seconds.
  const store = createStore(client, () => {});
  return work(store, settings).finally(() => client.$disconnect());
}

/** For a command that needs the policy, the Roles or the tools too. It takes longer to load. */
export async function withServices<Result>(
  work: (services: Services, settings: Settings) => Promise<Result>,
): Promise<Result> {
  const env = loadEnvironment();
  await checkDatabase(readSettings(env));
  const { openServices } = await import("../services.ts");
  const { services, settings, close } = await openServices({ ...env, LOG_LEVEL: "error" }, process.stderr);
  try {
    return await work(services, settings);
  } finally {
    await close();
  }
}

async function checkDatabase(settings: Settings): Promise<void> {
  const [{ default: pg }, { LEDGER_TABLE }] = await Promise.all([
    import("pg"),
    import("../../../core/database/migrate.ts"),
  ]);
  const client = new pg.Client({ connectionString: databaseUrlOf(settings), connectionTimeoutMillis: 5000 });
  await client.connect().catch(({ message, code }: NodeJS.ErrnoException) => {
    if (settings.databaseUrl)
      throw new SettingError(`DATABASE_URL gives no connection (${message || code}). Check the URL and its server.`);
    if (code === "EACCES")
      throw new SettingError(`${settings.home} is another user's. Run this as the user who runs Heddle.`);
    throw new SettingError(
      `Heddle is not running on ${settings.home}. Run \`heddle start\`, or set its HEDDLE_HOME or DATABASE_URL.`,
    );
  });
  const applied = await client
    .query<{ name: string }>(`SELECT name FROM ${LEDGER_TABLE}`)
    .then(
      ({ rows }) => rows.map(({ name }) => name),
      (error: NodeJS.ErrnoException) => (error.code === UNDEFINED_TABLE ? [] : Promise.reject(error)),
    )
    .finally(() => client.end());
  const shipped = (await readdir(packagePath("prisma/migrations"))).filter((name) => /^\d+_/.test(name));
  if (applied.some((name) => !shipped.includes(name)))
    throw new SettingError("The database was migrated by a newer Heddle. Upgrade this one.");
  if (applied.length < shipped.length)
    throw new SettingError("The database is not migrated for this version of Heddle. `heddle start` does that.");
}
