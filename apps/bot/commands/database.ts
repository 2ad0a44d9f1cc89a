import { readSecret } from "../../../core/config/secret.ts";
import { SettingError, type Settings } from "../../../core/config/settings.ts";
import { localOrigin } from "../../../core/config/tenants.ts";
import type { Store } from "../../../core/database/store.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import type { Terminal } from "../../../workers/feature/terminal.ts";
import { parseActor } from "../channels/accounts.ts";
import { loadEnvironment, readSettings } from "../settings.ts";
import { databaseUrlOf } from "../supervisor/postgres/address.ts";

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

export const runOnStore: Terminal["runOnStore"] = (operation, input) =>
  withStore(async (store, settings) => {
    const env = loadEnvironment();
    const holdings = async () => (await import("../features.ts")).HOLDINGS;
    const services = { store, redact: createRedact(env), parseActor, holdings };
    return operation({ ...(await asAdmin(store, settings)), services, env }, input);
  });

export const runOnServices: Terminal["runOnServices"] = async (operation, input) => {
  const env = loadEnvironment();
  await checkDatabase(readSettings(env));
  const { openServices } = await import("../services.ts");
  const quiet = { ...env, LOG_LEVEL: "error" };
  const { services, settings, connections, close } = await openServices(quiet, { logTo: process.stderr });
  try {
    return await operation({ ...(await asAdmin(services.store, settings)), services, env, connections }, input);
  } finally {
    await close();
  }
};

async function asAdmin({ db }: Store, settings: Settings) {
  const actor = terminalActor();
  const { accounts } = await (await import("../../../core/people/accounts.ts")).personOf(db, actor);
  return {
    caller: { actor, accounts, level: "admin" as const, isAdmin: true },
    settings,
    secret: (purpose: string) => readSecret(settings)(purpose),
    origin: settings.publicUrl ?? localOrigin(`http://localhost:${settings.port}`, settings.tenant),
  };
}

async function checkDatabase(settings: Settings): Promise<void> {
  const [{ QUICK_LIMITS, Connection }, { checkedLedger, readMigrations }] = await Promise.all([
    import("../../../core/database/connection.ts"),
    import("../../../core/database/migrate.ts"),
  ]);
  const client = new Connection({ connectionString: databaseUrlOf(settings), limits: QUICK_LIMITS });
  await client.connect().catch(({ message, code }: NodeJS.ErrnoException) => {
    if (settings.databaseUrl)
      throw new SettingError(`DATABASE_URL gives no connection (${message || code}). Check the URL and its server.`);
    if (code === "EACCES")
      throw new SettingError(`${settings.home} is another user's. Run this as the user who runs Heddle.`);
    throw new SettingError(
      `Heddle is not running on ${settings.home}. Run \`heddle start\`, or set its HEDDLE_HOME or DATABASE_URL.`,
    );
  });
  const known = await readMigrations();
  const applied = await checkedLedger(client, known).finally(() => client.end());
  if (applied.length < known.length)
    throw new SettingError("The database is not migrated for this version of Heddle. `heddle start` does that.");
}
