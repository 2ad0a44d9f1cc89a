import type { Tx } from "../../core/database/store.ts";
import { sayFailed } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { useAllowance } from "../../core/people/allowance.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { showTime } from "../../core/time.ts";
import { type Facts, spendsAllowance } from "../../policies/admission.ts";
import type { Rule } from "../../policies/rules.ts";
import type { Policy } from "../../policies/schema.ts";

/** Counts a stranger's request, and tells them of the first that is too many. Returns the facts with the true count. */
export async function withAllowanceTaken(
  { tx, thread, event }: { tx: Tx; thread: Thread; event: Event },
  policy: Policy,
  facts: Facts,
  rule: Rule | null,
): Promise<Facts> {
  const most = policy.limits.requests_per_stranger_per_day;
  if (!spendsAllowance(policy, facts, rule) || (facts.allowanceUsed ?? 0) > most) return facts;
  const { usedBefore, expiresAt } = await useAllowance(tx.db, event.actor);
  if (usedBefore === most) {
    await sayFailed(
      tx,
      { thread, eventId: event.id, requester: event.actor },
      `You have used up your allowance for today (\`limits.requests_per_stranger_per_day\` is ${most}), so I am ` +
        `skipping your requests and reviews until ${showTime(expiresAt)}. A maintainer can ask me for you, ` +
        "or an admin can list you under `trust.trusted`.",
    );
  }
  return { ...facts, allowanceUsed: usedBefore };
}
