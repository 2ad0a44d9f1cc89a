import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { SettingError } from "../../../../core/config/settings.ts";
import type { Account } from "./account.ts";
import { ensureFallback, FALLBACK_PREFIX } from "./fallback.ts";

const OLDEST_MAJOR = 14;

/** Where packages put one folder for each major version: Debian, Red Hat, Alpine and Homebrew. */
const VERSIONED_FOLDERS = [
  ["/usr/lib/postgresql", ""],
  ["/usr", "pgsql-"],
  ["/usr/libexec", "postgresql"],
  ["/opt/homebrew/opt", "postgresql"],
  ["/usr/local/opt", "postgresql"],
] as const;

function binFoldersIn(parent: string, prefix: string): string[] {
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .flatMap((name) => [join(parent, name, "bin"), join(parent, name)]);
}

function systemFolders(): string[] {
  const onPath = process.env.PATH?.split(delimiter) ?? [];
  return [...onPath, ...VERSIONED_FOLDERS.flatMap(([parent, prefix]) => binFoldersIn(parent, prefix))];
}

/** The folder of `postgres` and `initdb`. Data can be opened only by the `major` version that made it. */
export function findBinaries(home: string, account: Account, major?: number, installed = systemFolders()): string {
  const fits = (folder: string) => {
    const { stdout } = spawnSync(join(folder, "postgres"), ["--version"], { ...account, encoding: "utf8" });
    const version = Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]);
    return existsSync(join(folder, "initdb")) && (major ? version === major : version >= OLDEST_MAJOR);
  };
  const pick = (folders: string[]) =>
    folders
      .map((folder) => join(folder, "postgres"))
      .filter((path) => existsSync(path))
      .map((path) => dirname(realpathSync(path)))
      .find(fits);

  const found = pick(installed) ?? pick(binFoldersIn(home, FALLBACK_PREFIX)) ?? pick(ensureFallback(home, major));
  if (found) return found;
  throw new SettingError(
    major
      ? `The data in HEDDLE_HOME (${home}) was made by PostgreSQL ${major}, which is not installed. ` +
          `Install it (apt install postgresql-${major}, or brew install postgresql@${major}). The data is untouched.`
      : `Heddle needs PostgreSQL ${OLDEST_MAJOR} or later. ` +
          "Install it (apt install postgresql, or brew install postgresql@18), or set DATABASE_URL.",
  );
}
