import { hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIN_SECRET_LENGTH, SettingError, type Settings } from "./settings.ts";

/** Gives 32 bytes for a purpose, the same each time. The secret itself never leaves it, nor enters the database. */
export type Secret = (purpose: string) => Buffer;

type Where = Pick<Settings, "home" | "secretKey">;

const pathOf = (home: string) => join(home, "secret.key");

export function readSecret({ home, secretKey }: Where): Secret {
  const path = pathOf(home);
  if (!secretKey && !existsSync(path)) {
    throw new SettingError(`There is no ${path}. Run this where the server runs, or set its HEDDLE_SECRET_KEY.`);
  }
  const secret = secretKey ?? readFileSync(path, "utf8").trim();
  if (secret.length < MIN_SECRET_LENGTH) {
    throw new SettingError(`${path} is damaged. Restore it from a backup, or delete it to have a new one made.`);
  }
  return (purpose) => Buffer.from(hkdfSync("sha256", secret, "heddle", purpose, 32));
}

export function ensureSecret(where: Where): Secret {
  const path = pathOf(where.home);
  if (!where.secretKey && !existsSync(path)) {
    mkdirSync(where.home, { recursive: true, mode: 0o700 });
    // A link appears whole or not at all, and never replaces a file that another process has just made.
    const draft = `${path}.${randomUUID()}`;
    writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readSecret(where);
}
