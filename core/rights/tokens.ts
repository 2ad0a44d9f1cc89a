import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../../policies/refusal.ts";
import { audit } from "../audit/audit.ts";
import type { Db } from "../database/client.ts";
import type { ApiToken } from "../database/generated/client.ts";
import type { Store } from "../database/store.ts";
import { hashOf } from "../hash.ts";
import { tokenActor } from "../people/actors.ts";
import { bindActor } from "../people/bindings.ts";
import type { Registry } from "../services.ts";
import { MINUTE_MS } from "../time.ts";

/** `chat` talks to Heddle, `read` sees its settings and records but no conversation, and `admin` does everything. */
const SCOPES = ["chat", "read", "admin"] as const;

export type Scope = (typeof SCOPES)[number];

/** Who a token acts as. */
export type Bearer = { actor: string; scopes: readonly string[] };

export type Token = Omit<ApiToken, "hash">;

export const newTokenSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z\d][a-z\d-]{0,39}$/, "use up to 40 lower-case letters, digits and hyphens")
    .refine((name) => name !== "admin" && name !== "heddle", "admin and heddle are Heddle's own: choose another"),
  scopes: z
    .array(z.enum(SCOPES, `write one of ${SCOPES.join(", ")}`))
    .min(1)
    .default(["chat"]),
  person: z
    .string()
    .toLowerCase()
    .regex(/^[a-z]+:\S+$/, "name an account, such as github:ada, slack:U0ADA or telegram:1001")
    .optional()
    .describe("The token acts as this person, with their rights."),
});

/** Redaction knows the prefix. */
export const generateToken = (): string => `hdl_${randomBytes(32).toString("base64url")}`;

export const hasScope = ({ scopes }: Pick<Bearer, "scopes">, scope: Scope): boolean =>
  scopes.includes(scope) || scopes.includes("admin");

export const actorOf = ({ name, person }: Pick<Token, "name" | "person">): string => person ?? tokenActor(name);

/** The only time that the token is seen. A revoked token's name may be used again, which is how one is replaced. */
export function createToken(
  { store, parseActor, holdings }: Registry,
  wanted: z.infer<typeof newTokenSchema>,
  author: string,
) {
  const { name } = wanted;
  const scopes = SCOPES.filter((scope) => wanted.scopes.includes(scope));
  const token = generateToken();
  return store.transaction(async ({ db }): Promise<Token & { token: string }> => {
    const person = wanted.person ? await bindActor(db, parseActor(wanted.person)) : null;
    await freeName(db, name, holdings);
    const [made] = await db.apiToken.createManyAndReturn({
      data: { name, hash: hashOf(token), scopes, person, author },
      skipDuplicates: true,
      omit: { hash: true },
    });
    if (!made)
      throw new Refusal("conflict", `There is already a token named ${name}. Revoke it, or choose another name.`);
    // A person's token lends them nothing elsewhere, so only a token that acts as itself becomes an admin's account.
    if (!person && scopes.includes("admin")) {
      const actor = actorOf(made);
      const create = { actor, personId: actor, trust: "admin" as const };
      await db.account.upsert({ where: { actor }, create, update: { trust: "admin" } });
    }
    await record(db, name, `created for ${actorOf(made)} with ${scopes.join(", ")}`, author);
    return { ...made, token };
  });
}

/** What a revoked token made passes to its own maker, and not to the next token of that name. */
async function freeName(db: Db, name: string, holdings: Registry["holdings"]): Promise<void> {
  const old = await db.apiToken.findFirst({ where: { name, revokedAt: { not: null } } });
  if (!old) return;
  const author = actorOf({ name, person: null });
  await db.apiToken.updateMany({ where: { author }, data: { author: old.author } });
  for (const { makers } of await holdings()) await makers?.replace(db, author, old.author);
  await db.apiToken.deleteMany({ where: { name, revokedAt: { not: null } } });
}

export function revokeToken(store: Store, name: string, author: string): Promise<Token> {
  return store.transaction(async ({ db }) => {
    await withdrawToken(db, name, author);
    const token = await db.apiToken.findUnique({ where: { name }, omit: { hash: true } });
    if (!token) throw new Refusal("not_found", `There is no token named ${name}.`);
    return token;
  });
}

export async function withdrawToken(db: Db, name: string, author: string): Promise<void> {
  const { count } = await db.apiToken.updateMany({ where: { name, revokedAt: null }, data: { revokedAt: new Date() } });
  if (count === 0) return;
  await db.account.deleteMany({ where: { actor: tokenActor(name) } });
  await record(db, name, "revoked", author);
}

const record = (db: Db, subject: string, outcome: string, actor: string) =>
  audit(db, { kind: "setting", action: "token", subject, outcome, actor });

export const listTokens = (db: Db): Promise<Token[]> =>
  db.apiToken.findMany({ omit: { hash: true }, orderBy: { name: "asc" } });

export async function findBearer(db: Db, token: string): Promise<Bearer | undefined> {
  const where = { hash: hashOf(token), revokedAt: null };
  const found = await db.apiToken.findFirst({ where });
  if (!found) return;
  if (Date.now() - Number(found.lastUsedAt) > MINUTE_MS)
    await db.apiToken.updateMany({ where, data: { lastUsedAt: new Date() } });
  return { actor: actorOf(found), scopes: found.scopes };
}
