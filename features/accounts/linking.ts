import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { personOf } from "../../core/people/accounts.ts";
import { actorNamed } from "../../core/people/bindings.ts";
import { createCode, type Holder } from "../../core/people/codes.ts";
import { changeRights, type Removing } from "../../core/rights/removal.ts";
import { goOn } from "./go-on.ts";

/*
 * A code may be read by anyone, or passed to a victim to say, so it links nothing. It only brings two accounts
 * together, and each must then name the other: first the one that said it, then the one that holds it.
 */

const record = (db: Db, subject: string, outcome: string, actor: string) =>
  audit(db, { kind: "decision", action: "link", subject, outcome, actor });

const open = () => ({ kind: "link", expiresAt: { gt: new Date() } }) as const;

/** Withdraws the holder's earlier codes, and whatever has come of them. What was refused under them still waits. */
export async function offerLink(db: Db, holder: Holder, refusedId: string | null = null): Promise<string> {
  await db.code.deleteMany({ where: { kind: "link", actor: holder.actor, refusedId: null } });
  await db.$executeRaw`
    UPDATE "Code" SET hash = gen_random_uuid(), claimant = NULL, agreed = false WHERE kind = 'link' AND actor = ${holder.actor}`;
  await record(db, holder.actor, "code given", holder.actor);
  return createCode(db, "link", { ...holder, refusedId });
}

/** The code, while nobody has said it. */
export const unclaimed = (db: Db, hash: string) => db.code.findFirst({ where: { ...open(), hash, claimant: null } });

/** Returns the code's holder, to the first other account that says it. */
export async function claimLink(db: Db, hash: string, claimant: string): Promise<string | undefined> {
  const where = { ...open(), hash, claimant: null, actor: { not: claimant } };
  const [code] = await db.code.updateManyAndReturn({ where, data: { claimant } });
  await record(db, code?.actor ?? claimant, code ? "code said" : "wrong code", claimant);
  return code?.actor ?? undefined;
}

/** Returns the DM in which the holder is now to be asked. */
export async function agreeToLink(db: Db, claimant: string, holder: string): Promise<string | undefined> {
  const where = { ...open(), actor: holder, claimant, agreed: false };
  const [code] = await db.code.updateManyAndReturn({ where, data: { agreed: true } });
  if (code) await record(db, holder, "agreed", claimant);
  return code?.threadId ?? undefined;
}

/** Makes one person of the two, with the accounts that each had. Says whether the claimant had agreed. */
export async function confirmLink(tx: Tx, services: Removing, actor: string, claimant: string): Promise<boolean> {
  const codes = await tx.db.code.findMany({ where: { ...open(), actor }, orderBy: { createdAt: "asc" } });
  const { count } = await tx.db.code.deleteMany({ where: { ...open(), actor, claimant, agreed: true } });
  if (count === 0) return false;
  await tx.db.code.deleteMany({ where: { kind: "link", actor } });
  await changeRights(tx, services, actor, () => join(tx.db, actor, claimant));
  for (const code of codes) await goOn(tx, code);
  return true;
}

async function join(db: Db, actor: string, claimant: string): Promise<void> {
  const [{ id: personId }, other] = [await personOf(db, actor), await personOf(db, claimant)];
  await db.account.createMany({
    data: [actor, claimant].map((each) => ({ actor: each, personId })),
    skipDuplicates: true,
  });
  await db.account.updateMany({ where: { actor: { in: other.accounts } }, data: { personId } });
  await record(db, claimant, "linked", actor);
}

/** Parts one of the actor's accounts from their others. Says whether it was linked. */
export const unlink = (tx: Tx, services: Removing, name: string, actor: string, by = actor): Promise<boolean> =>
  changeRights(tx, services, by, () => part(tx.db, name, actor, by));

async function part(db: Db, name: string, actor: string, by: string): Promise<boolean> {
  const { id, accounts } = await personOf(db, actor);
  const account = accounts.includes(name) ? name : await actorNamed(db, name);
  const rest = accounts.filter((each) => each !== account);
  if (!accounts.includes(account) || !rest[0]) return false;
  // A person's id is one of their accounts, so the rest may need another.
  await db.account.updateMany({ where: { actor: { in: rest } }, data: { personId: id === account ? rest[0] : id } });
  await db.account.updateMany({ where: { actor: account }, data: { personId: account } });
  await record(db, account, "unlinked", by);
  return true;
}
