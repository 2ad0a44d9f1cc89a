import { audit } from "../audit/audit.ts";
import type { Approval, ApprovalState, Prisma } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import { byWhom, closeCards } from "./cards.ts";

export type { Approval };

export type Decider = { actor: string; accounts: string[]; isAdmin: boolean };

export type Choice = "approve" | "always" | "deny";

export type ApprovedAction = Pick<Approval, "tool" | "args" | "hash">;

/** Those that may yet be used. */
export const OPEN_APPROVALS: ApprovalState[] = ["pending", "approved"];

export const actionsOf = (approval: Approval): ApprovedAction[] => [approval, ...(approval.more as ApprovedAction[])];

/** The Approvals that have this action among theirs. */
export const covering = (hash: string): Prisma.ApprovalWhereInput => ({
  OR: [{ hash }, { more: { array_contains: [{ hash }] } }],
});

export const DENIED = "A person denied this, so it was not done. Do not try it another way.";

export const mayDecide = ({ decider, adminsDecide }: Approval, { accounts, isAdmin }: Decider, choice: Choice) =>
  (decider !== null && accounts.includes(decider)) || (isAdmin && (adminsDecide || choice === "deny"));

export const whoDecides = ({ decider, adminsDecide }: Pick<Approval, "decider" | "adminsDecide">): string =>
  [decider && "whoever asked for it", adminsDecide && "an admin"].filter(Boolean).join(" or ");

const OUTCOMES: Partial<Record<ApprovalState, string>> = {
  approved: "**Approved**",
  denied: "**Denied**",
  expired: "**Expired**, as nobody decided in time",
  withdrawn: "**Withdrawn**, as I no longer need it",
};

/** Says whether it was still in the state `from`, which is how an Approval is decided once and used once. */
export async function moveApproval(
  tx: Tx,
  approval: Approval,
  from: ApprovalState,
  to: ApprovalState,
  decidedBy?: string,
) {
  const { id, tool, args, shown } = approval;
  const { count } = await tx.db.approval.updateMany({ where: { id, state: from }, data: { state: to, decidedBy } });
  if (count === 0) return false;
  const actor = decidedBy ?? null;
  const content = { tool, args, shown };
  await audit(tx.db, { kind: "decision", action: "approval", subject: id, outcome: to, actor, content });
  if (from === "pending") await closeCards(tx, id, `${OUTCOMES[to]}${actor ? ` ${await byWhom(tx.db, actor)}` : ""}.`);
  return true;
}

/** A Session that has ended needs none of its Approvals. */
export async function withdrawApprovals(tx: Tx, sessionId: string): Promise<void> {
  const open = await tx.db.approval.findMany({ where: { sessionId, state: { in: OPEN_APPROVALS } } });
  for (const approval of open) await moveApproval(tx, approval, approval.state, "withdrawn");
}
