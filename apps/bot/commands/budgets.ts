import { calledUnpriced } from "../../../core/budgets/budgets.ts";
import { type Db } from "../../../core/database/client.ts";
import { dollars, spentDollars } from "../../../core/money.ts";
import { howToPrice, priceOf } from "../../../core/policy/prices.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { report, table } from "../../../core/terminal/output.ts";
import { paragraphs } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import type { ResultOf } from "../../../workers/feature/operation.ts";
import { currentPolicy } from "../../../workers/operations/reading.ts";
import { budgets } from "../operations/budgets.ts";
import { runOnStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("budgets")
    .description("show the day's and month's spending against its ceilings")
    .json()
    .examples("heddle budgets", "heddle budgets --json")
    .action((options: Json) =>
      runOnStore(async (call) => {
        const { db } = call.services.store;
        const { inForce: policy } = await currentPolicy(call.services);
        const [{ budgets: spending }, pause] = await Promise.all([budgets.spending(call), db.pause.findFirst()]);
        const unpriced = spending.some(({ hasUnpriced }) => hasUnpriced) && (await calledUnpriced(db));
        const lacking = unpriced
          ? await stillUnpriced(
              db,
              unpriced.filter((model) => !priceOf(policy, model)),
            )
          : [];
        const rows = (await withPlaceNames(db, spending)).map(rowOf);
        const text = paragraphs(
          spending.length > 0
            ? table([["BUDGET", "PERIOD", "TOKENS", "MONEY", "USED"], ...rows])
            : "Nothing has been spent this month.",
          unpriced && `Money leaves out the calls that were made with no price: ${unpriced.join(", ")}.`,
          lacking.length > 0 && howToPrice(lacking),
          pause && `${pause.author} paused Heddle at ${showTime(pause.since)}.`,
        );
        report(options, spending, text);
      }),
    );
}

/** A price that the policy lacks may have become known since. */
async function stillUnpriced(db: Db, models: string[]): Promise<string[]> {
  const latest = (model: string) =>
    db.modelCall.findFirst({ where: { model, error: null }, orderBy: { createdAt: "desc" } });
  const calls = await Promise.all(models.map(latest));
  return models.filter((_, index) => (calls[index]?.microUsd ?? null) === null);
}

type Spending = ResultOf<typeof budgets.spending>["budgets"][number];

/** A Place's id is its Channel's own, which no person knows. */
async function withPlaceNames(db: Db, spending: Spending[]): Promise<Spending[]> {
  const places = await db.place.findMany({ select: { id: true, name: true } });
  const names = new Map(places.map(({ id, name }) => [`place ${id}`, `place ${name}`]));
  return spending.map((row) => ({ ...row, budget: names.get(row.budget) ?? row.budget }));
}

function rowOf({ budget, period, tokens, usd, ceiling, hasUnpriced }: Spending): string[] {
  const share = ceiling && Math.max(tokens / ceiling.tokens || 0, usd / (ceiling.usd ?? Infinity) || 0);
  return [
    budget,
    period,
    [tokens, ...(ceiling ? [ceiling.tokens] : [])].map((amount) => amount.toLocaleString("en")).join(" of "),
    spentDollars({ usd, hasUnpriced }) +
      (ceiling?.usd === undefined || (hasUnpriced && !usd) ? "" : ` of ${dollars(ceiling.usd)}`),
    share === null ? "no ceiling" : `${Math.floor(Math.min(share, 1) * 100)}%`,
  ];
}
