import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { nameOf } from "../../core/people/accounts.ts";
import { createCode, type Holder, useCode } from "../../core/people/codes.ts";
import { changeRights, type Removing } from "../../core/rights/removal.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Trust } from "../../policies/trust.ts";

const record = (db: Db, subject: string, outcome: string, actor: string) =>
  audit(db, { kind: "decision", action: "pairing", subject, outcome, actor });

export async function offerPairing(db: Db, holder: Holder): Promise<string> {
  await record(db, holder.actor, "code given", holder.actor);
  return createCode(db, "pairing", holder);
}

/** Tells the new person, and returns their account. */
export async function acceptPairing(tx: Tx, hash: string, by: string): Promise<string> {
  const { actor, threadId, eventId } = (await useCode(tx.db, "pairing", hash)) ?? {};
  if (!actor || !threadId || !eventId) {
    throw new Refusal("not_found", "That pairing code is wrong, used or over a day old. Ask its sender for a new one.");
  }
  await pair(tx.db, actor, "trusted", by);
  const origin = { thread: await getThread(tx.db, threadId), eventId, requester: actor };
  await say(tx, origin, "An admin has let you in. Ask me anything, or say `help`.");
  return actor;
}

export async function inviteAdmin(db: Db, by: string): Promise<string> {
  await record(db, "admin", "code given", by);
  return createCode(db, "admin", { actor: by });
}

/** Says whether the code was good. */
export async function acceptInvitation(db: Db, hash: string, actor: string): Promise<boolean> {
  const isGood = (await useCode(db, "admin", hash)) !== undefined;
  await (isGood ? pair(db, actor, "admin", actor) : record(db, actor, "wrong code", actor));
  return isGood;
}

async function pair(db: Db, actor: string, trust: Trust, by: string): Promise<void> {
  await db.account.upsert({ where: { actor }, create: { actor, personId: actor, trust }, update: { trust } });
  // A code left over would undo a later revocation, or lower an admin.
  await db.code.deleteMany({ where: { kind: "pairing", actor } });
  await record(db, actor, trust, by);
}

export async function revokePairing(tx: Tx, services: Removing, actor: string, by: string): Promise<void> {
  const { db } = tx;
  const where = { actor, trust: { not: null } };
  const { count } = await changeRights(tx, services, by, () => db.account.updateMany({ where, data: { trust: null } }));
  if (count === 0) throw new Refusal("not_found", `${actor} is not paired. Name an account from the list of pairings.`);
  await record(db, actor, "revoked", by);
}

export type Pairing = { actor: string; name: string; state: Trust | "waiting" };

export async function listPairings(db: Db): Promise<Pairing[]> {
  const [paired, codes] = await Promise.all([
    db.account.findMany({ where: { trust: { not: null } }, orderBy: { actor: "asc" } }),
    db.code.findMany({ where: { kind: "pairing", expiresAt: { gt: new Date() } }, distinct: "actor" }),
  ]);
  const all = [...paired, ...codes.flatMap(({ actor }) => (actor ? { actor, trust: null } : []))];
  return Promise.all(
    all.map(async ({ actor, trust }) => ({ actor, name: await nameOf(db, actor), state: trust ?? "waiting" })),
  );
}
