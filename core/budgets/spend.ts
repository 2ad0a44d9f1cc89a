import type { Db } from "../database/client.ts";
import type { ModelCall } from "../database/generated/client.ts";
import { json, refusalIn } from "../database/statements.ts";
import { howToPrice, lackOfPrice } from "../policy/prices.ts";
import type { Services } from "../services.ts";
import { alertOfBudget, shareOf, WARN_AT } from "./alerts.ts";
import { type Budget, describeBudget } from "./budgets.ts";

type Books = Pick<Services, "store" | "log">;

export type Amount = { tokens: number; microUsd: number };

/** What a call holds until it is settled. */
export type Reservation = { budgets: Budget[]; reserved: Amount; isUnpriced?: boolean };

export type NewCall = Pick<ModelCall, "id" | "journalId" | "eventId" | "tier" | "model"> & { isFallback?: boolean };

export class BudgetError extends Error {
  override readonly name = "BudgetError";
  advice: string;

  /** `mayClear`: it would fit but for calls in flight, which mostly use far less than they reserve. */
  constructor(
    readonly budget: Budget,
    readonly mayClear: boolean,
  ) {
    super(`${describeBudget(budget).name} is used up`);
    this.advice = `An admin can raise \`${describeBudget(budget).setting}\` in the policy.`;
  }
}

/** The call's cost would be unknown, and it counts against a ceiling that an admin has set in dollars. */
export class UnpricedError extends BudgetError {
  readonly isUnpayable = true;

  constructor(budget: Budget, model: string) {
    super(budget, false);
    this.message = lackOfPrice([model], describeBudget(budget).setting);
    this.advice = howToPrice([model]);
  }
}

/**
 * Records a call, and takes the most that it can cost from every budget, or throws. Every call passes through the
 * total's rows, so this and `settle` are one statement each, which locks them in one order and only for a moment.
 */
export async function reserve(db: Db, call: NewCall, reservation: Reservation): Promise<void> {
  const { budgets, reserved } = reservation;
  await db.write`
    WITH recorded AS (
      INSERT INTO "ModelCall" (id, "journalId", "eventId", tier, model, "isFallback", "inputTokens", "cachedTokens",
        "outputTokens", "durationMs", error, reservation)
      VALUES (${call.id}, ${call.journalId}, ${call.eventId}, ${call.tier}, ${call.model}, ${call.isFallback ?? false},
        0, 0, 0, 0, 'unfinished', ${json(reservation)})
    ), given AS (
      SELECT period, budget, (ceiling ->> 'tokens')::float8 AS "maxTokens", (ceiling ->> 'usd')::float8 * 1e6 AS "maxMicroUsd",
        ${reserved.tokens}::bigint AS "mostTokens", ${reserved.microUsd}::bigint AS "mostMicroUsd"
      FROM json_to_recordset(${json(budgets)}) AS given (period text, budget text, ceiling json)
    ), taken AS (
      INSERT INTO "Spend" AS spend (period, budget, tokens, "microUsd", "reservedTokens", "reservedMicroUsd")
      SELECT period, budget, "mostTokens", "mostMicroUsd", "mostTokens", "mostMicroUsd" FROM given ORDER BY period, budget
      ON CONFLICT (period, budget) DO UPDATE
      SET tokens = spend.tokens + excluded.tokens, "microUsd" = spend."microUsd" + excluded."microUsd",
        "reservedTokens" = spend."reservedTokens" + excluded."reservedTokens",
        "reservedMicroUsd" = spend."reservedMicroUsd" + excluded."reservedMicroUsd"
      RETURNING *
    ), exceeded AS (
      SELECT period, budget, (tokens - "reservedTokens" + "mostTokens" > "maxTokens"
        OR "microUsd" - "reservedMicroUsd" + "mostMicroUsd" > "maxMicroUsd") IS NOT TRUE AS "mayClear"
      FROM taken JOIN given USING (period, budget) WHERE tokens > "maxTokens" OR "microUsd" > "maxMicroUsd"
      ORDER BY "mayClear", period, budget LIMIT 1)
    SELECT refuse(to_json(exceeded)::text) FROM exceeded`.catch((error: unknown) => {
    const refusal = refusalIn(error);
    if (!refusal) throw error;
    const { mayClear, ...budget } = JSON.parse(refusal) as Budget & { mayClear: boolean };
    throw new BudgetError(withCeiling(budget, budgets), mayClear);
  });
}

const withCeiling = <Row extends Omit<Budget, "ceiling">>(row: Row, budgets: Budget[]): Row & Budget => ({
  ...row,
  ceiling: budgets.find(({ budget, period }) => budget === row.budget && period === row.period)?.ceiling ?? null,
});

/**
 * Records how a call ended, and puts its cost in the place of what it reserved, unless that has been done.
 * It does not wait for the disk: the commit of the answer does so for both, and until then a crash only leaves it abandoned.
 */
export async function settle(
  services: Books,
  { id, ...ending }: Partial<ModelCall> & { id: string },
  { budgets, reserved, isUnpriced = false }: Reservation,
  cost: Amount,
): Promise<void> {
  const rows = await services.store.db.write<Omit<Budget, "ceiling"> & Amount>`
    WITH ended AS (
      UPDATE "ModelCall" call
      SET reservation = NULL, ("inputTokens", "cachedTokens", "outputTokens", "microUsd", "durationMs", error) =
        (SELECT "inputTokens", "cachedTokens", "outputTokens", "microUsd", "durationMs", error
          FROM json_populate_record(call, ${json(ending)}))
      WHERE id = ${id} AND reservation IS NOT NULL RETURNING set_config('synchronous_commit', 'off', true))
    INSERT INTO "Spend" AS spend (period, budget, tokens, "microUsd", "reservedTokens", "reservedMicroUsd", "hasUnpriced")
    SELECT period, budget, ${cost.tokens}::bigint, ${cost.microUsd}::bigint, 0, 0, ${isUnpriced && cost.tokens > 0}::boolean
    FROM ended, json_to_recordset(${json(budgets)}) AS given (period text, budget text) ORDER BY period, budget
    ON CONFLICT (period, budget) DO UPDATE
    SET tokens = spend.tokens + excluded.tokens - ${reserved.tokens}::bigint,
      "hasUnpriced" = spend."hasUnpriced" OR excluded."hasUnpriced",
      "microUsd" = spend."microUsd" + excluded."microUsd" - ${reserved.microUsd}::bigint,
      "reservedTokens" = spend."reservedTokens" - ${reserved.tokens}::bigint,
      "reservedMicroUsd" = spend."reservedMicroUsd" - ${reserved.microUsd}::bigint
    RETURNING period, budget, (tokens - "reservedTokens")::float8 AS tokens, ("microUsd" - "reservedMicroUsd")::float8 AS "microUsd"`;
  for (const row of rows.map((each) => withCeiling(each, budgets))) {
    const before = { tokens: row.tokens - cost.tokens, microUsd: row.microUsd - cost.microUsd };
    if (row.period && shareOf(row, before) < WARN_AT && shareOf(row, row) >= WARN_AT)
      await alertOfBudget(services, row, "80% used");
  }
}

/** A call whose process died may have been charged for, so it costs what it reserved. Its successor or its age shows that it did. */
export async function settleAbandoned(services: Books): Promise<void> {
  const abandoned = await services.store.db.$queryRaw<{ id: string; reservation: Reservation }[]>`
    SELECT id, reservation FROM "ModelCall" call
    WHERE reservation IS NOT NULL AND ("createdAt" < now() - interval '30 minutes'
      OR EXISTS (SELECT FROM "ModelCall" WHERE "journalId" = call."journalId" AND tier = call.tier AND "createdAt" > call."createdAt"))
    LIMIT 100`;
  for (const { id, reservation } of abandoned) await settle(services, { id }, reservation, reservation.reserved);
}
