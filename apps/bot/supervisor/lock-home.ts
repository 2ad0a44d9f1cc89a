import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { SettingError } from "../../../core/config/settings.ts";
import { ensureSocketFolder, isListening } from "./sockets.ts";

const PREFIX = "lock-";

/**
 * Makes the data folder if it is missing, and claims it until the returned function is called.
 * The claim is a listening socket, which unlike a process id cannot outlive its process or pass to another.
 * Each start listens before it looks for others, so two that start together never both go on.
 */
export async function lockHome(home: string, fix: string): Promise<() => void> {
  ensureHome(home);
  const folder = ensureSocketFolder(home);
  const own = PREFIX + randomBytes(4).toString("hex");
  const lock = createServer((socket) => socket.destroy()).listen(join(folder, own));
  await once(lock, "listening");

  for (const name of readdirSync(folder).filter((name) => name.startsWith(PREFIX) && name !== own)) {
    if (await isListening(join(folder, name))) {
      lock.close();
      throw new SettingError(`Heddle is already running on ${home}. ${fix}`);
    }
    rmSync(join(folder, name), { force: true });
  }
  return () => lock.close();
}

function ensureHome(home: string): void {
  try {
    // Only the home itself is private: the database's user must pass through its parents.
    mkdirSync(dirname(home), { recursive: true });
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK);
  } catch (error) {
    throw new SettingError(`HEDDLE_HOME must be a folder that this user can write to (${(error as Error).message}).`);
  }
}
