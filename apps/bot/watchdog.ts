import { SettingError } from "../../core/config/settings.ts";
import { connectPatiently } from "../../core/connecting.ts";
import { connectSql } from "../../core/database/sql.ts";
import { createLog } from "../../core/logs/log.ts";
import { createRedact } from "../../core/secrets/redact.ts";
import { processName, serverBeside } from "../../features/watchdog/processes.ts";
import type { Sealed } from "../../features/watchdog/rounds/saved-state.ts";
import { watch } from "../../features/watchdog/rounds/watch.ts";
import { readWatchSettings } from "../../features/watchdog/settings.ts";
import { createChatPager, PAGING } from "./pager.ts";
import { readSettings } from "./settings.ts";
import { joinSupervisor } from "./supervisor/join.ts";
import { databaseUrlOf } from "./supervisor/postgres/address.ts";

connectPatiently();
const send = joinSupervisor();

async function run(): Promise<void> {
  const { env } = process;
  const settings = { ...readSettings(env), ...readWatchSettings(env) };
  const redact = createRedact(env);
  const log = createLog(settings.logLevel, redact).child({ part: "watchdog" });
  const pagerWith = (stored: Sealed) => createChatPager(env, stored, log);
  const stopping = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stopping.abort());

  // Its arguments are the parts of the server that the same supervisor runs.
  const beside = process.argv[2] && serverBeside(processName("watchdog", settings.home));
  if (!beside) console.log("\nHeddle's watchdog is running.\n");
  function restart(name: string): boolean {
    if (name === beside) send({ kind: "server_silent" });
    return name === beside;
  }
  const [sql, pagesOn] = [connectSql(databaseUrlOf(settings)), PAGING.map(({ name }) => name)];
  await watch({ sql, log, redact, settings, pagesOn, pagerWith, restart }, stopping.signal);
  process.exit(0);
}

await run().catch((error: unknown) => {
  if (!(error instanceof SettingError)) throw error;
  send({ kind: "refusal", fix: error.message });
});
