import { Refusal } from "../../policies/refusal.ts";
import {
  type Approval,
  type Choice,
  type Decider,
  mayDecide,
  moveApproval,
  whoDecides,
} from "../approvals/approvals.ts";
import type { Tx } from "../database/store.ts";
import type { Removing } from "./removal.ts";
import { addGrant } from "./save-policy.ts";

/** The Session carries the action out when it wakes. Throws a `Refusal` that says why not. */
export async function decideApproval(
  tx: Tx,
  services: Removing,
  id: string,
  choice: Choice,
  by: Decider,
): Promise<Approval> {
  const { db } = tx;
  const approval = await db.approval.findUnique({ where: { id } });
  if (!approval) throw new Refusal("not_found", `There is no Approval ${id}.`);
  if (!mayDecide(approval, by, choice)) throw new Refusal("forbidden", `Only ${whoDecides(approval)} can decide this.`);
  if (choice === "always" && !by.isAdmin)
    throw new Refusal("forbidden", "Only an admin can allow something for good. Say `approve` to allow it this once.");
  if (choice === "always" && !approval.grant)
    throw new Refusal(
      "forbidden",
      `This needs an Approval each time, because ${approval.reason}. Say \`approve\` to allow it this once.`,
    );

  const state = choice === "deny" ? "denied" : "approved";
  const isOpen = approval.expiresAt > new Date();
  if (!isOpen || !(await moveApproval(tx, approval, "pending", state, by.actor))) {
    const now = await db.approval.findUniqueOrThrow({ where: { id } });
    if (now.state === "approved" || now.state === "used") throw new Refusal("conflict", "That is already approved.");
    const fate = now.state === "pending" ? "expired" : now.state;
    throw new Refusal("conflict", `That is already ${fate}. Ask me again if you still want it.`);
  }
  if (choice === "always")
    await addGrant(tx, services, approval.grant, {
      author: by.actor,
      note: `Always allow ${approval.tool}, from ${id}`,
    });
  tx.wake("session", approval.sessionId);
  return { ...approval, state, decidedBy: by.actor };
}
