import { delegating, startHeddle, until } from "./heddle.ts";

/** Heddle under a policy, with one repository and one issue. */
export async function underPolicy(policy = {}, repoOptions?, settings?) {
  const heddle = await startHeddle(settings);
  await heddle.setPolicy(policy);
  const repo = heddle.github.repo(repoOptions);
  const issue = await repo.issue();
  const approval = () => until(() => heddle.db.approval.findFirst({ where: { state: "pending" } }));
  return { ...heddle, repo, issue, approval };
}

/** A Session that makes these calls in turn, then reports the last result. */
export const acting = (...calls) =>
  delegating(
    (call) => calls[call.called.length] ?? `Told: ${call.messages.findLast(({ role }) => role === "tool").content}`,
  );
