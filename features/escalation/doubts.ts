import type { Decider } from "../../core/approvals/approvals.ts";
import { byWhom, closeCards } from "../../core/approvals/cards.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import type { Doubt } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { hashOf } from "../../core/hash.ts";
import { Refusal } from "../../policies/refusal.ts";

export type { Doubt };

export function doubtKey(question: string): string {
  const plain = question.toLowerCase().replace(/[?.!]$/, "");
  return hashOf(plain.match(/\S+/g));
}

/** Each link of the chain has cards of its own. */
export const doubtSlot = ({ id, stage }: Pick<Doubt, "id" | "stage">): string => `${id}:${stage}`;

/** Newest first. */
export function rulingsOf(db: Db, placeId: string, key?: string): Promise<Doubt[]> {
  return db.doubt.findMany({ where: { placeId, key, ruling: { not: null } }, orderBy: { ruledAt: "desc" }, take: 20 });
}

/** With no ruling, the doubt passes along the chain. An admin may rule at any time, and over an earlier ruling. */
export async function answerDoubt(
  tx: Tx,
  id: string,
  ruling: string | undefined,
  by: Decider,
  unlessRuled = false,
): Promise<void> {
  await tx.db.$executeRaw`SELECT FROM "Doubt" WHERE id = ${id} FOR UPDATE`;
  const doubt = await tx.db.doubt.findUnique({ where: { id } });
  if (!doubt) throw new Refusal("not_found", `There is no doubt ${id}.`);
  if (unlessRuled && doubt.ruling)
    throw new Refusal("conflict", `${doubt.ruledBy} has ruled meanwhile. An admin can overrule that, under Rulings.`);
  if (!doubt.holder && !(by.isAdmin && ruling))
    throw new Refusal("conflict", "That question is closed. An admin can still rule on it.");
  if (!by.isAdmin && !by.accounts.includes(doubt.holder ?? ""))
    throw new Refusal("forbidden", "That question is not yours to answer. An admin can rule on it.");

  const data = ruling ? { ruling, ruledBy: by.actor, ruledAt: new Date(), holder: null } : { heldUntil: new Date(0) };
  await tx.db.doubt.update({ where: { id }, data });
  const content = { question: doubt.question, ruling };
  const outcome = ruling ? "ruled" : "passed";
  await audit(tx.db, { kind: "decision", action: "doubt", subject: id, outcome, actor: by.actor, content });
  await closeCards(tx, doubtSlot(doubt), `**${ruling ? "Answered" : "Passed on"}** ${await byWhom(tx.db, by.actor)}.`);
  tx.wake("session", doubt.sessionId);
}

export async function withdrawDoubts(tx: Tx, sessionId: string): Promise<void> {
  for (const doubt of await tx.db.doubt.findMany({ where: { sessionId, holder: { not: null } } })) {
    await tx.db.doubt.update({ where: { id: doubt.id }, data: { holder: null } });
    await closeCards(tx, doubtSlot(doubt), "**Withdrawn**, as I no longer need it.");
  }
}

export async function describeDoubt(db: Db, sessionIds: string[]): Promise<string | undefined> {
  const open = await db.doubt.count({ where: { sessionId: { in: sessionIds }, holder: { not: null } } });
  if (open > 0) return "I have asked for a second opinion, and am waiting for it.";
}
