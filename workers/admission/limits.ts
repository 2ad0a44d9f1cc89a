import { sayFailed } from "../../core/effects/effects.ts";
import { useAllowance } from "../../core/people/allowance.ts";
import { showTime } from "../../core/time.ts";
import { admit, type Facts, spendsAllowance, trustIn } from "../../policies/admission.ts";
import type { Rule } from "../../policies/rules.ts";
import type { Policy } from "../../policies/schema.ts";
import { type Admitted, replyOrigin } from "../feature/admitted.ts";

/** Counts a stranger's request, and tells them of the first that is too many. Returns the facts with the true count. */
export async function withAllowanceTaken(admitted: Admitted, policy: Policy, facts: Facts, rule: Rule | null) {
  const { tx, event } = admitted;
  const most = policy.limits.requests_per_stranger_per_day;
  if (!spendsAllowance(policy, facts, rule) || (facts.allowanceUsed ?? 0) > most) return facts;
  const { usedBefore, expiresAt } = await useAllowance(tx.db, event.actor);
  if (usedBefore === most) {
    await sayFailed(
      tx,
      replyOrigin(admitted),
      `You have used up your allowance for today (\`limits.requests_per_stranger_per_day\` is ${most}), so I am ` +
        `skipping your requests and reviews until ${showTime(expiresAt)}. A maintainer can ask me for you, ` +
        "or an admin can list you under `trust.trusted`.",
    );
  }
  return { ...facts, allowanceUsed: usedBefore };
}

/** Whether the limit on replies alone keeps a trusted person from what they asked for. */
export function isHeldBack(policy: Policy, facts: Facts, rule: Rule | null): boolean {
  if (admit(policy, facts, rule).rule !== "reply-limit" || trustIn(policy, facts) === "stranger") return false;
  return ["command", "follow_up", "request"].includes(admit(policy, { ...facts, recentReplies: 0 }, rule).outcome);
}

/** Once in ten minutes for each person, or the notice would keep up the loop that the limit is there to end. */
export async function tellOfLimit(admitted: Admitted, { limits }: Policy): Promise<void> {
  const { tx, thread, event } = admitted;
  const told = await tx.db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Effect" JOIN "Event" cause ON cause.id = "eventId"
    WHERE "Effect"."threadId" = ${thread.id} AND "Effect"."createdAt" > now() - interval '10 minutes'
      AND cause.rule = 'reply-limit' AND cause.actor = ${event.actor}`;
  if (told.length > 0) return;
  await sayFailed(
    tx,
    replyOrigin(admitted),
    `I have reached my limit on replies here (\`limits.replies_per_ten_minutes\` is ${limits.replies_per_ten_minutes}), ` +
      "so I am skipping your messages for now. Ask again in ten minutes, or have an admin raise it.",
  );
}
