import { stringify } from "yaml";
import { savePolicy } from "../../core/rights/save-policy.ts";
import { delegating, startHeddle, until } from "./heddle.ts";

export const REQUESTS = { name: "requests", do: "requests" };

/** Heddle under a policy, with one repository and one issue. */
export async function underPolicy(policy = {}, repoOptions?, settings?) {
  const heddle = await startHeddle(settings);
  const setPolicy = (fields) =>
    savePolicy(heddle.services, { source: stringify({ rules: [REQUESTS], ...fields }), author: "test" });
  await setPolicy(policy);
  const repo = heddle.github.repo(repoOptions);
  const issue = await repo.issue();
  const approval = () => until(() => heddle.db.approval.findFirst({ where: { state: "pending" } }));
  return { ...heddle, repo, issue, setPolicy, approval };
}

/** A Session that makes these calls in turn, then reports the last result. */
export const acting = (...calls) =>
  delegating(
    (call) => calls[call.called.length] ?? `Told: ${call.messages.findLast(({ role }) => role === "tool").content}`,
  );
