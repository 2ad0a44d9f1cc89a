export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const tokens = (count: number): string =>
  count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

export const dollars = (usd: number): string =>
  usd.toLocaleString("en", { style: "currency", currency: "USD", trailingZeroDisplay: "stripIfInteger" });

/** A sum that leaves out models with no price is never shown as the whole. */
export const spentDollars = ({ usd, hasUnpriced = true }: { usd: number; hasUnpriced?: boolean }): string =>
  hasUnpriced ? (usd < 0.01 ? "Cost unknown" : `At least ${dollars(usd)}`) : dollars(usd);
