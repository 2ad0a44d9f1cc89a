import { mkdtempSync, rmSync } from "node:fs";
import { databaseUrlOf } from "../apps/bot/supervisor/postgres/address.ts";
import { startPostgres } from "../apps/bot/supervisor/postgres/start-postgres.ts";

const SETTINGS = {
  fsync: "off",
  full_page_writes: "off",
  max_connections: 500,
  // Its many databases are each emptied too soon to gain from it.
  autovacuum_naptime: "1min",
  shared_buffers: "128MB",
  // Or each of many short connections would load it.
  shared_preload_libraries: "plpgsql",
};

/** The product's private PostgreSQL, tuned for data that is thrown away when it stops. */
export async function startScratchPostgres(): Promise<{ url: string; stop(): Promise<void> }> {
  // Not TMPDIR: root's may be closed to the database's user.
  const home = mkdtempSync("/tmp/heddle-scratch-");
  const postgres = await startPostgres(home, { settings: SETTINGS });
  return {
    url: databaseUrlOf({ home }),
    async stop() {
      await postgres.stop();
      rmSync(home, { recursive: true });
    },
  };
}
