import type { Ceiling } from "../../policies/budgets.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Trust } from "../../policies/trust.ts";
import type { Db } from "../database/client.ts";
import type { Session } from "../database/generated/client.ts";
import { personOf } from "../people/accounts.ts";

/** On whose account a model is called. */
export type Payer = {
  placeId?: string;
  personId?: string;
  trust: Trust;
  sessionId?: string;
  isMuse?: boolean;
  /** The stranger who set the work going, whether or not they asked for it. */
  stranger?: string;
};

/** A Session shares its topmost parent's budget. */
export function payerOf({ placeId, trust, rootId }: Pick<Session, "placeId" | "trust" | "rootId">, personId?: string) {
  return { placeId, personId, trust, sessionId: rootId };
}

export async function requesterAsPayer(db: Db, session: Session): Promise<Payer> {
  return payerOf(session, session.requester ? (await personOf(db, session.requester)).id : undefined);
}

/** One row of spending: `total`, `muse`, `strangers`, or `person`, `stranger`, `place` or `session` with an id. */
export type Budget = { budget: string; period: string; ceiling: Ceiling | null };

/** Days and months are UTC's. */
const periodsAt = (now: Date) => ({ day: now.toISOString().slice(0, 10), month: now.toISOString().slice(0, 7) });

type Ceilings = Policy["budgets"]["total"];

const partOf = (ceiling: Ceiling | null, part: number): Ceiling | null =>
  ceiling && { tokens: Math.floor(ceiling.tokens * part), usd: ceiling.usd && ceiling.usd * part };

function lower(one: Ceiling | null, other: Ceiling | null): Ceiling | null {
  if (!one || !other) return one ?? other;
  const prices = [one.usd, other.usd].filter((usd) => usd !== undefined);
  return { tokens: Math.min(one.tokens, other.tokens), usd: prices.length > 0 ? Math.min(...prices) : undefined };
}

/** Together they leave half the total to everyone else. */
function strangersCeilings({ strangers, total }: Policy["budgets"], part = 1): Ceilings {
  const over = (span: keyof Ceilings) => partOf(lower(strangers[span], partOf(total[span], 1 / 2)), part);
  return { day: over("day"), month: over("month") };
}

export const ceilingsOf = ({ budgets }: Policy, kind: Exclude<keyof Policy["budgets"], "session">): Ceilings =>
  kind === "strangers" ? strangersCeilings(budgets) : budgets[kind];

/** Of a day's or a month's row, but for one stranger's. */
export function ceilingOf(policy: Policy, { budget, period }: Omit<Budget, "ceiling">): Ceiling | null {
  const kind = budget.split(" ")[0] as Parameters<typeof ceilingsOf>[1];
  return ceilingsOf(policy, kind)[period.length > "2026-01".length ? "day" : "month"];
}

export const isOneStrangers = ({ budget }: Pick<Budget, "budget">): boolean => budget.startsWith("stranger ");

/** Strangers spend from their own budget, so that they cannot use up a Place's. Admins have no personal one. */
export function budgetsOf({ budgets }: Policy, payer: Payer, now = new Date()): Budget[] {
  const { placeId, personId, trust, sessionId, isMuse, stranger } = payer;
  const { day, month } = periodsAt(now);
  const over = (budget: string, ceilings: Ceilings): Budget[] => [
    { budget, period: day, ceiling: ceilings.day },
    { budget, period: month, ceiling: ceilings.month },
  ];
  const isStranger = trust === "stranger";
  return [
    ...over("total", budgets.total),
    ...(isMuse ? over("muse", budgets.muse) : []),
    ...(isStranger ? over("strangers", strangersCeilings(budgets)) : []),
    ...(stranger ? over(`stranger ${stranger}`, strangersCeilings(budgets, 1 / 4)) : []),
    ...(placeId && !isStranger ? over(`place ${placeId}`, budgets.place) : []),
    ...(personId && trust === "trusted" ? over(`person ${personId}`, budgets.person) : []),
    ...(sessionId ? [{ budget: `session ${sessionId}`, period: "", ceiling: budgets.session }] : []),
  ];
}

export function describeBudget({ budget, period }: Budget): { name: string; setting: string } {
  const [kind = ""] = budget.split(" ");
  if (!period) return { name: "this task's budget", setting: "budgets.session" };
  const span = period.length > "2026-01".length ? "day" : "month";
  const whose = {
    muse: " for the muse",
    strangers: " for strangers",
    stranger: " for each stranger",
    place: " for this repository or chat",
    person: " for each person",
  }[kind];
  return {
    name: `${span === "day" ? "today's" : "this month's"} budget${whose ?? ""}`,
    setting: `budgets.${kind === "stranger" ? "strangers" : kind}.${span}`,
  };
}

/** With `hasUnpriced`, `usd` leaves out calls of a model that had no price. */
export type Spending = Budget & { tokens: number; usd: number; hasUnpriced: boolean };

/** Today's and this month's, with what is reserved for calls in flight. */
export async function listSpending(db: Db, policy: Policy): Promise<Spending[]> {
  const { day, month } = periodsAt(new Date());
  const rows = await db.spend.findMany({
    where: { period: { in: [day, month] }, NOT: { budget: { startsWith: "stranger " } } },
    orderBy: [{ period: "desc" }, { tokens: "desc" }],
  });
  return rows.map(({ budget, period, tokens, microUsd, hasUnpriced }) => {
    const ceiling = ceilingOf(policy, { budget, period });
    return { budget, period, ceiling, tokens: Number(tokens), usd: Number(microUsd) / 1e6, hasUnpriced };
  });
}

/** Calls that cost tokens and have no cost in dollars. */
export const UNPRICED = { microUsd: null, inputTokens: { gt: 0 } };

/** The models that were called with no price this month. */
export async function calledUnpriced(db: Db): Promise<string[]> {
  const where = { ...UNPRICED, createdAt: { gte: new Date(periodsAt(new Date()).month) } };
  return (await db.modelCall.groupBy({ by: "model", where, orderBy: { model: "asc" } })).map(({ model }) => model);
}
