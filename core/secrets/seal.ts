import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import type { Secret } from "../config/secret.ts";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const keyOf = (secret: Secret, name: string) => secret(`stored settings: ${name}`);

/** The nonce, the tag, then the text. */
export function seal(secret: Secret, name: string, values: object) {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyOf(secret, name), nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(values)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]);
}

/** Throws where the secret is not the one that sealed them. */
export function unseal<Values = Record<string, string>>(
  secret: Secret,
  { name, sealed }: { name: string; sealed: Uint8Array },
): Values {
  const nonce = sealed.subarray(0, NONCE_BYTES);
  const cipher = createDecipheriv(CIPHER, keyOf(secret, name), nonce, { authTagLength: TAG_BYTES });
  cipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  const text = Buffer.concat([cipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), cipher.final()]);
  return JSON.parse(text.toString()) as Values;
}
