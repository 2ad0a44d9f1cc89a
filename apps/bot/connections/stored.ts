import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { audit } from "../../../core/audit/audit.ts";
import type { Secret } from "../../../core/config/secret.ts";
import type { Db } from "../../../core/database/client.ts";
import type { StoredSettings } from "../../../core/database/generated/client.ts";
import { Refusal } from "../../../policies/refusal.ts";

export type Values = Record<string, string>;

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const keyOf = (secret: Secret, name: string) => secret(`stored settings: ${name}`);

/** The nonce, the tag, then the text. */
function seal(secret: Secret, name: string, values: Values) {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyOf(secret, name), nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(values)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]);
}

/** Throws where the secret is not the one that sealed them. */
export function unseal(secret: Secret, { name, sealed }: Pick<StoredSettings, "name" | "sealed">): Values {
  const nonce = sealed.subarray(0, NONCE_BYTES);
  const cipher = createDecipheriv(CIPHER, keyOf(secret, name), nonce, { authTagLength: TAG_BYTES });
  cipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  const text = Buffer.concat([cipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), cipher.final()]);
  return JSON.parse(text.toString()) as Values;
}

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
