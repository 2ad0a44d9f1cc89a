import type { Command } from "commander";
import { calledUnpriced, listSpending, type Spending } from "../../../core/budgets/budgets.ts";
import { howToPrice, priceOf } from "../../../core/policy/prices.ts";
import { getPolicyVersion } from "../../../core/policy/versions.ts";
import { paragraphs } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import { parsePolicy } from "../../../policies/schema.ts";
import { withStore } from "./database.ts";
import { examples, JSON_FLAG, type Json } from "./options.ts";
import { report, table } from "./output.ts";

export function register(program: Command): void {
  program
    .command("budgets")
    .description("show the day's and month's spending against its ceilings")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle budgets", "heddle budgets --json"))
    .action((options: Json) =>
      withStore(async ({ db }) => {
        const policy = parsePolicy((await getPolicyVersion(db)).source);
        const [spending, pause] = await Promise.all([listSpending(db, policy), db.pause.findFirst()]);
        const unpriced = spending.some(({ hasUnpriced }) => hasUnpriced) && (await calledUnpriced(db));
        const lacking = unpriced ? unpriced.filter((model) => !priceOf(policy, model)) : [];
        const text = paragraphs(
          spending.length > 0
            ? table([["BUDGET", "PERIOD", "TOKENS", "MONEY", "USED"], ...spending.map(rowOf)])
            : "Nothing has been spent this month.",
          unpriced && `Money leaves out the calls that were made with no price: ${unpriced.join(", ")}.`,
          lacking.length > 0 && howToPrice(lacking),
          pause && `${pause.author} paused Heddle at ${showTime(pause.since)}.`,
        );
        report(options, spending, text);
      }),
    );
}

const dollars = (usd: number) => `$${usd.toFixed(2)}`;

function rowOf({ budget, period, tokens, usd, ceiling, hasUnpriced }: Spending): string[] {
  const of = (show: (amount: number) => string, used: number, most?: number) =>
    most === undefined ? show(used) : `${show(used)} of ${show(most)}`;
  const share = ceiling && Math.max(tokens / ceiling.tokens || 0, usd / (ceiling.usd ?? Infinity) || 0);
  return [
    budget,
    period,
    of((amount) => amount.toLocaleString("en"), tokens, ceiling?.tokens),
    hasUnpriced && usd === 0 ? "unknown" : `${hasUnpriced ? "at least " : ""}${of(dollars, usd, ceiling?.usd)}`,
    share === null ? "no ceiling" : `${Math.floor(Math.min(share, 1) * 100)}%`,
  ];
}
