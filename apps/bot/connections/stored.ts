import { audit } from "../../../core/audit/audit.ts";
import type { Secret } from "../../../core/config/secret.ts";
import type { Db } from "../../../core/database/client.ts";
import { seal } from "../../../core/secrets/seal.ts";
import { Refusal } from "../../../policies/refusal.ts";

export type Values = Record<string, string>;

export type SettingsEdit = { name: string; values: Values; author: string; base?: number };

/** Returns the stored version, unless that is not the one that an edit began from. */
export async function requireVersion(db: Db, name: string, base?: number): Promise<number> {
  const latest = await db.storedSettings.findUnique({ where: { name } });
  if (latest && base !== undefined && base !== latest.version)
    throw new Refusal("conflict", `${latest.author} has changed these settings meanwhile, so nothing was saved.`);
  return latest?.version ?? 0;
}

/** Call it in a transaction. A row is emptied and never deleted, so that its version only grows. */
export async function storeSettings(db: Db, secret: Secret, { name, values, author, base }: SettingsEdit) {
  await db.$executeRaw`LOCK TABLE "StoredSettings" IN EXCLUSIVE MODE`;
  const row = { sealed: seal(secret, name, values), version: (await requireVersion(db, name, base)) + 1, author };
  await db.storedSettings.upsert({ where: { name }, create: { name, ...row }, update: row });
  const outcome = Object.keys(values).length > 0 ? "saved" : "removed";
  await audit(db, { kind: "setting", action: "connection", subject: name, outcome, actor: author });
}
