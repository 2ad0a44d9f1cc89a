import type { Policy } from "../../policies/schema.ts";
import { alertAdmins, closeAlerts } from "../alerts/alerts.ts";
import type { Tx } from "../database/store.ts";
import { priceOf } from "../policy/prices.ts";
import type { Services } from "../services.ts";
import { type Budget, ceilingOf, describeBudget, isOneStrangers } from "./budgets.ts";

export const WARN_AT = 0.8;

type State = "80% used" | "used up";

export const unpricedKey = (model: string): string => `unpriced:${model}`;

export const shareOf = (
  { ceiling }: Pick<Budget, "ceiling">,
  { tokens, microUsd }: { tokens: number; microUsd: number },
): number =>
  ceiling ? Math.max(tokens / ceiling.tokens, microUsd > 0 ? microUsd / 1e6 / (ceiling.usd ?? Infinity) : 0) : 0;

export async function alertOfBudget(services: Pick<Services, "store" | "log">, budget: Budget, state: State) {
  // It is no fault, and strangers could otherwise fill the admins' DMs.
  if (isOneStrangers(budget)) return;
  const title = `The budget "${budget.budget}" of ${budget.period} is ${state}`;
  const evidence = `\`heddle budgets\` shows the spending. The policy sets the ceiling, under \`${describeBudget(budget).setting}\`.`;
  return alertAdmins(services, { key: `budget:${state}:${budget.period}:${budget.budget}`, title, evidence });
}

/** Closes the Alerts whose cause a new policy takes away, with a higher ceiling or a price. */
export async function closeMendedAlerts(tx: Tx, before: Policy, after: Policy): Promise<void> {
  async function isMended(key: string): Promise<boolean> {
    const [, model] = /^unpriced:(.*)/.exec(key) ?? [];
    if (model) return priceOf(after, model) !== undefined;
    const [, state, period, budget] = /^budget:(.*?):(.*?):(.*)/.exec(key) ?? [];
    if (!period || !budget) return false;
    const [was, ceiling] = [ceilingOf(before, { budget, period }), ceilingOf(after, { budget, period })];
    if (!ceiling) return true;
    // A budget is used up once the next call does not fit, which can be well short of its ceiling.
    const isRaised = was && (ceiling.tokens > was.tokens || (ceiling.usd ?? Infinity) > (was.usd ?? Infinity));
    const row = await tx.db.spend.findFirst({ where: { budget, period } });
    const share = shareOf({ ceiling }, { tokens: Number(row?.tokens ?? 0), microUsd: Number(row?.microUsd ?? 0) });
    return Boolean(isRaised) && share < (state === "used up" ? 1 : WARN_AT);
  }

  for (const { key } of await tx.db.alert.findMany({ where: { state: { not: "closed" } }, select: { key: true } }))
    if (await isMended(key)) await closeAlerts(tx, [key]);
}
