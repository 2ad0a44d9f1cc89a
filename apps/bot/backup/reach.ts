import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { SettingError, type Settings } from "../../../core/config/settings.ts";
import { lockHome } from "../supervisor/lock-home.ts";
import { databaseUrlOf, PORT, postgresSocketFolderOf } from "../supervisor/postgres/address.ts";
import { startPostgres } from "../supervisor/postgres/start-postgres.ts";
import { isListening } from "../supervisor/sockets.ts";

type Work<Result> = (databaseUrl: string) => Promise<Result>;

/** False where the private database has yet to be made. */
export function hasData({ databaseUrl, home }: Settings): boolean {
  try {
    return databaseUrl !== undefined || statSync(join(home, "postgres")).isDirectory();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") return false;
    throw new SettingError(`${home} is another user's. Run this as the user who runs Heddle.`);
  }
}

/** Works whether or not Heddle runs: a private database that is stopped is started for the while. */
export async function withDatabase<Result>(settings: Settings, work: Work<Result>): Promise<Result> {
  const socket = join(postgresSocketFolderOf(settings.home), `.s.PGSQL.${PORT}`);
  const isUp = settings.databaseUrl ?? (existsSync(socket) && (await isListening(socket)));
  return isUp ? work(databaseUrlOf(settings)) : withHomeToItself(settings, work);
}

/** Refuses while Heddle runs on the data folder, and keeps it from starting there until `work` is done. */
export async function withHomeToItself<Result>(settings: Settings, work: Work<Result>): Promise<Result> {
  const unlock = await lockHome(settings.home, "Stop it first.");
  try {
    const postgres = settings.databaseUrl ? undefined : await startPostgres(settings.home);
    return await work(databaseUrlOf(settings)).finally(() => postgres?.stop());
  } finally {
    unlock();
  }
}
