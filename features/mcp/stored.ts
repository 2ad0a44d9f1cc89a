import { audit } from "../../core/audit/audit.ts";
import type { Secret } from "../../core/config/secret.ts";
import type { Db } from "../../core/database/client.ts";
import { seal, unseal } from "../../core/secrets/seal.ts";
import type { Services } from "../../core/services.ts";
import type { Attempt, Grant } from "./oauth.ts";

/** What an admin entered. */
export type Entered = { url: string } & (
  | { signIn: "none" }
  | { signIn: "header"; header: string; value: string }
  | { signIn: "oauth"; clientId?: string; clientSecret?: string; scope?: string; signInServer?: string }
);

/** A server that was added in the console. All of it is sealed, since even an address may hold a key. */
export type Stored = {
  entered: Entered;
  /** The sign-in server that a given client first worked with. Its secret is shown to no other. */
  issuer?: string;
  /** The latest sign-in that was begun, and the hash of its state and of whose it is. */
  attempt?: Attempt & { proof: string; expiresAt: number };
  /** Why the latest sign-in did not work. */
  failure?: string;
  grant?: Grant;
  /** Why there is no grant any more. */
  lapse?: string;
};

export type Keeper = { services: Pick<Services, "store" | "conceal" | "redact">; secret: Secret };

type Row = { name: string; sealed: Uint8Array };

export const awaitsFirstSignIn = (stored?: Stored): boolean =>
  stored?.entered.signIn === "oauth" && !stored.grant && !stored.lapse;

const sealName = (name: string) => `mcp server ${name}`;

/** Of a header or a parameter. To redact the value of any other would blank out ordinary words. */
export const SECRET_NAME = /auth|key|token|secret|pass|sig/i;

/** A header's value, and that without a word such as Bearer. */
export const secretsOfHeader = (value: string): string[] => [value, value.replace(/^\S+ +/, "")];

export function secretsOf({ entered, attempt, grant }: Stored): string[] {
  return [
    ...[...new URL(entered.url).searchParams].flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
    ...(entered.signIn === "header" ? secretsOfHeader(entered.value) : []),
    entered.signIn === "oauth" ? entered.clientSecret : undefined,
    attempt?.client.client_secret,
    grant?.client.client_secret,
    grant?.accessToken,
    grant?.refreshToken,
  ].filter((each) => each !== undefined);
}

/** Nothing where it was sealed under another secret key. Whatever is read is redacted from then on. */
export function openRow({ services, secret }: Keeper, { name, sealed }: Row): Stored | undefined {
  let stored: Stored;
  try {
    stored = unseal<Stored>(secret, { name: sealName(name), sealed });
  } catch {
    return undefined;
  }
  services.conceal(sealName(name), secretsOf(stored));
  return stored;
}

export const findRow = (db: Db, name: string) => db.mcpServer.findUnique({ where: { name }, omit: { tools: true } });

export async function readStored(keeper: Keeper, name: string): Promise<Stored | undefined> {
  const row = await findRow(keeper.services.store.db, name);
  return row ? openRow(keeper, row) : undefined;
}

/** One change at a time, in any process. Where `change` gives nothing, the row stays as it is. */
export function changeStored(
  keeper: Keeper,
  name: string,
  change: (stored: Stored | undefined, db: Db) => Promise<Stored | undefined> | Stored | undefined,
): Promise<void> {
  return keeper.services.store.transaction(async ({ db }) => {
    await lockStored(db);
    const row = await findRow(db, name);
    const changed = await change(row ? openRow(keeper, row) : undefined, db);
    if (!changed) return;
    keeper.services.conceal(sealName(name), secretsOf(changed));
    const sealed = seal(keeper.secret, sealName(name), changed);
    await db.mcpServer.upsert({ where: { name }, create: { name, sealed }, update: { sealed } });
  });
}

export const lockStored = (db: Db) => db.$executeRaw`LOCK TABLE "McpServer" IN EXCLUSIVE MODE`;

export const auditServer = (db: Db, name: string, outcome: string, actor: string | null) =>
  audit(db, { kind: "setting", action: "mcp_server", subject: name, outcome, actor });
