// The console bundles this file too, so it imports nothing.

const LEAST = 0.0001;

/** A model call can cost a fraction of a cent, and only nothing is shown as $0. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < LEAST) return `<${dollars(LEAST)}`;
  const digits = { maximumFractionDigits: usd < 0.1 ? 4 : 2, trailingZeroDisplay: "stripIfInteger" } as const;
  return usd.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

/** A sum that leaves out models with no price, or may, is never shown as the whole. */
export const spentDollars = ({ usd, hasUnpriced = true }: { usd: number; hasUnpriced?: boolean }): string =>
  hasUnpriced ? (usd > 0 ? `at least ${dollars(usd)}` : "cost unknown") : dollars(usd);
