import { dollars } from "../../../core/money.ts";

export { dollars, spentDollars } from "../../../core/money.ts";

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const tokens = (count: number): string =>
  count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (seconds < 60) return `${Number((ms / 1000).toFixed(1))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
  return counted(Math.round(seconds / 86_400), "day");
}

export const size = (bytes: number): string =>
  bytes < 1000
    ? counted(bytes, "byte")
    : bytes < 1e6
      ? `${Math.round(bytes / 1000)} kB`
      : `${(bytes / 1e6).toFixed(1)} MB`;

type Cost = { calls: number; fallbackCalls?: number; tokens: number; usd: number | null };

/** In tokens where the model has no price. */
export const shortCost = (cost: Cost): string =>
  cost.calls === 0 ? "" : cost.usd === null ? `${tokens(cost.tokens)} tokens` : dollars(cost.usd);

export const fullCost = (cost: Cost): string =>
  cost.calls === 0
    ? ""
    : [
        cost.usd !== null && dollars(cost.usd),
        `${tokens(cost.tokens)} tokens`,
        counted(cost.calls, "model call"),
        cost.fallbackCalls && `${cost.fallbackCalls} by the second server`,
      ]
        .filter(Boolean)
        .join(" · ");
