import { audit } from "../../../core/audit/audit.ts";
import type { Secret } from "../../../core/config/secret.ts";
import type { Db } from "../../../core/database/client.ts";
import { seal } from "../../../core/secrets/seal.ts";
import { Refusal } from "../../../policies/refusal.ts";

export type Values = Record<string, string>;

export type SettingsEdit = { name: string; values: Values; author: string; base?: number };

/** Call it in a transaction. A row is emptied and never deleted, so that its version only grows. */
export async function storeSettings(db: Db, secret: Secret, { name, values, author, base }: SettingsEdit) {
  await db.$executeRaw`LOCK TABLE "StoredSettings" IN EXCLUSIVE MODE`;
  const latest = await db.storedSettings.findUnique({ where: { name } });
  if (latest && base !== undefined && base !== latest.version)
    throw new Refusal("conflict", `${latest.author} has changed these settings meanwhile. Reload to see them.`);
  const row = { sealed: seal(secret, name, values), version: (latest?.version ?? 0) + 1, author };
  await db.storedSettings.upsert({ where: { name }, create: { name, ...row }, update: row });
  const outcome = Object.keys(values).length > 0 ? "saved" : "removed";
  await audit(db, { kind: "setting", action: "connection", subject: name, outcome, actor: author });
}
