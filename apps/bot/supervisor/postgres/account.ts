import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, statSync } from "node:fs";
import { join } from "node:path";
import { SettingError } from "../../../../core/config/settings.ts";

/** Who runs PostgreSQL's programs, as options to `spawn`. None of Heddle's secrets is in their environment. */
export interface Account {
  uid?: number;
  gid?: number;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** PostgreSQL refuses to run as root, so root lends it an account that may pass through `home`. */
export function ensureAccount(home: string, dataFolder: string): Account {
  const account = findAccount(dataFolder);
  if (account.gid === undefined || canEnter(account, home)) return account;
  const { uid, mode } = statSync(home);
  chownSync(home, uid, account.gid);
  chmodSync(home, (mode & ~0o070) | 0o010);
  if (canEnter(account, home)) return account;
  throw outOfReach(home);
}

/** Throws as `ensureAccount` would, and changes nothing. `above` is the nearest folder over `home` that exists. */
export function checkReach(home: string, above: string): void {
  const account = findAccount(join(home, "postgres"));
  if (account.gid !== undefined && !canEnter(account, above)) throw outOfReach(home);
}

function findAccount(dataFolder: string): Account {
  // With no locale named, the server does not start on macOS.
  const base = { cwd: "/", env: { PATH: process.env.PATH, LC_ALL: "C" } };
  if (process.getuid?.() !== 0) return base;

  const data = statSync(dataFolder, { throwIfNoEntry: false });
  const user = data && data.uid !== 0 ? data : (findUser("postgres") ?? findUser("nobody"));
  if (!user)
    throw new SettingError("PostgreSQL cannot run as root. Start Heddle as another user, or set DATABASE_URL.");
  return { ...base, uid: user.uid, gid: user.gid };
}

const canEnter = (account: Account, folder: string) =>
  spawnSync("/bin/sh", ["-c", 'cd "$0"', folder], account).status === 0;

const outOfReach = (home: string) =>
  new SettingError(
    `HEDDLE_HOME (${home}) lies in a folder that only root can enter, and PostgreSQL cannot run as root. ` +
      "Choose a folder such as /var/lib/heddle, or start Heddle as another user.",
  );

export function giveTo({ uid, gid }: Account, path: string): void {
  if (uid !== undefined && gid !== undefined) chownSync(path, uid, gid);
}

function findUser(name: string): { uid: number; gid: number } | undefined {
  const [, uid, gid] = /uid=(\d+).*? gid=(\d+)/.exec(spawnSync("id", [name], { encoding: "utf8" }).stdout) ?? [];
  return uid && gid ? { uid: Number(uid), gid: Number(gid) } : undefined;
}
