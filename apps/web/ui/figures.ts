export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const tokens = (count: number): string =>
  count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

export const dollars = (usd: number): string =>
  usd.toLocaleString("en", { style: "currency", currency: "USD", trailingZeroDisplay: "stripIfInteger" });

/** A sum that leaves out models with no price is never shown as the whole. */
export const spentDollars = ({ usd, hasUnpriced = true }: { usd: number; hasUnpriced?: boolean }): string =>
  hasUnpriced ? (usd < 0.01 ? "Cost unknown" : `At least ${dollars(usd)}`) : dollars(usd);

/** A model call can cost a fraction of a cent. */
export const price = (usd: number): string =>
  usd > 0 && usd < 0.0001 ? "<$0.0001" : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (seconds < 60) return `${seconds < 10 ? (ms / 1000).toFixed(1) : seconds} s`;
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
  cost.calls === 0 ? "" : cost.usd === null ? `${tokens(cost.tokens)} tokens` : price(cost.usd);

export const fullCost = (cost: Cost): string =>
  cost.calls === 0
    ? ""
    : [
        cost.usd !== null && price(cost.usd),
        `${tokens(cost.tokens)} tokens`,
        counted(cost.calls, "model call"),
        cost.fallbackCalls && `${cost.fallbackCalls} by the second server`,
      ]
        .filter(Boolean)
        .join(" · ");
