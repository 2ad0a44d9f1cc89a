import { raiseAlert } from "../alerts/alerts.ts";
import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";
import type { Log } from "../logs/log.ts";
import { type Budget, describeBudget } from "./budgets.ts";

export type Amount = { tokens: number; microUsd: number };

type Used = Budget & Amount & { reservedTokens: number; reservedMicroUsd: number };

const WARN_AT = 0.8;

export class BudgetError extends Error {
  override readonly name = "BudgetError";

  /** `mayClear`: it would fit but for calls in flight, which mostly use far less than they reserve. */
  constructor(
    readonly budget: Budget,
    readonly mayClear: boolean,
  ) {
    super(`${describeBudget(budget).name} is used up`);
  }
}

/** Locks the rows, in one order, to the end of the transaction. */
async function add(db: Db, budgets: Budget[], used: Amount, reserved: Amount): Promise<Used[]> {
  const rows = await db.$queryRaw<Omit<Used, "ceiling">[]>`
    INSERT INTO "Spend" AS spend (period, budget, tokens, "microUsd", "reservedTokens", "reservedMicroUsd")
    SELECT period, budget, ${used.tokens}::bigint, ${used.microUsd}::bigint, ${reserved.tokens}::bigint, ${reserved.microUsd}::bigint
    FROM jsonb_to_recordset(${JSON.stringify(budgets)}::jsonb) AS budget (period text, budget text) ORDER BY period, budget
    ON CONFLICT (period, budget) DO UPDATE
    SET tokens = spend.tokens + excluded.tokens, "microUsd" = spend."microUsd" + excluded."microUsd",
      "reservedTokens" = spend."reservedTokens" + excluded."reservedTokens",
      "reservedMicroUsd" = spend."reservedMicroUsd" + excluded."reservedMicroUsd"
    RETURNING period, budget, tokens::float8, "microUsd"::float8, "reservedTokens"::float8, "reservedMicroUsd"::float8`;
  return rows.map((row) => ({
    ...row,
    ceiling: budgets.find(({ budget, period }) => budget === row.budget && period === row.period)?.ceiling ?? null,
  }));
}

const shareOf = ({ ceiling }: Budget, { tokens, microUsd }: Amount): number =>
  ceiling ? Math.max(tokens / ceiling.tokens, microUsd > 0 ? microUsd / 1e6 / (ceiling.usd ?? Infinity) : 0) : 0;

const plus = (one: Amount, other: Amount, sign = 1): Amount => ({
  tokens: one.tokens + sign * other.tokens,
  microUsd: one.microUsd + sign * other.microUsd,
});

const settled = (row: Used): Amount => plus(row, { tokens: row.reservedTokens, microUsd: row.reservedMicroUsd }, -1);

/** Takes the most that a call can cost from every budget, or throws, which rolls the transaction back. */
export async function reserve(db: Db, budgets: Budget[], most: Amount): Promise<void> {
  const over = (await add(db, budgets, most, most)).filter((row) => shareOf(row, row) > 1);
  const spent = over.find((row) => shareOf(row, plus(settled(row), most)) > 1);
  const first = spent ?? over[0];
  if (first) throw new BudgetError(first, !spent);
}

/** Puts what a call cost in the place of what it reserved. */
export async function settle(tx: Tx, log: Log, budgets: Budget[], reserved: Amount, cost: Amount): Promise<void> {
  for (const row of await add(
    tx.db,
    budgets,
    plus(cost, reserved, -1),
    plus({ tokens: 0, microUsd: 0 }, reserved, -1),
  )) {
    const [before, after] = [shareOf(row, plus(settled(row), cost, -1)), shareOf(row, settled(row))];
    if (row.period && before < WARN_AT && after >= WARN_AT) await alertOfBudget(tx, log, row, "80% used");
  }
}

export function alertOfBudget(tx: Tx, log: Log, budget: Budget, state: "80% used" | "used up"): Promise<void> {
  const title = `The budget "${budget.budget}"${budget.period && ` of ${budget.period}`} is ${state}`;
  const evidence = `\`heddle budgets\` shows the spending. The policy sets the ceiling, under \`${describeBudget(budget).setting}\`.`;
  return raiseAlert(tx, log, { key: title, title, evidence });
}

/** A call whose process died may have been charged for, so it costs what it reserved. Its successor or its age shows that it did. */
export async function settleAbandoned(tx: Tx, log: Log): Promise<void> {
  const abandoned = await tx.db.$queryRaw<{ reservation: { budgets: Budget[]; reserved: Amount } }[]>`
    UPDATE "ModelCall" SET reservation = NULL FROM (
      SELECT id, reservation FROM "ModelCall" call
      WHERE reservation IS NOT NULL AND ("createdAt" < now() - interval '30 minutes'
        OR EXISTS (SELECT FROM "ModelCall" WHERE "journalId" = call."journalId" AND tier = call.tier AND "createdAt" > call."createdAt"))
      LIMIT 1 FOR UPDATE SKIP LOCKED) AS dead
    WHERE "ModelCall".id = dead.id RETURNING dead.reservation`;
  for (const { budgets, reserved } of abandoned.map(({ reservation }) => reservation))
    await settle(tx, log, budgets, reserved, reserved);
}
