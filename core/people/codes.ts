import { randomInt } from "node:crypto";
import type { Db } from "../database/client.ts";
import type { Code, CodeKind } from "../database/generated/client.ts";
import { hashOf } from "../hash.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../time.ts";

/** With no 0, 1, I or O, which people mix up. Twelve of these are 60 bits. */
const LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

export const CODE = /HDL(?:-[A-Z\d]{4}){3}/i;

export const LIFE_MS: Record<CodeKind, number> = { pairing: DAY_MS, admin: 15 * MINUTE_MS, link: 60 * MINUTE_MS };

export const hashCode = (code: string): string => hashOf(code.toUpperCase());

export const hideCodes = (text: string): string => text.replace(new RegExp(CODE, "gi"), "[code]");

/** The message that a code answers, in its holder's DM. */
export type Holder = { actor: string; threadId: string; eventId: string };

export async function createCode(
  db: Db,
  kind: CodeKind,
  holder?: Partial<Holder & Pick<Code, "refusedId">>,
): Promise<string> {
  const group = () => Array.from({ length: 4 }, () => LETTERS[randomInt(LETTERS.length)]).join("");
  const code = `HDL-${group()}-${group()}-${group()}`;
  await db.code.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  await db.code.createMany({ data: { hash: hashCode(code), kind, expiresAt: fromNow(LIFE_MS[kind]), ...holder } });
  return code;
}

/** Of two that try at once, one gets it. */
export async function useCode(db: Db, kind: CodeKind, hash: string): Promise<Code | undefined> {
  const where = { hash, kind, expiresAt: { gt: new Date() } };
  const code = await db.code.findFirst({ where });
  return code && (await db.code.deleteMany({ where })).count > 0 ? code : undefined;
}
