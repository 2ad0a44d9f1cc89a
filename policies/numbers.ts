/** A sum of `dollars` has no thousandths, so `1,500` is fifteen hundred. A `decimal`, such as a price, may have. */
export type NumberKind = "whole" | "dollars" | "decimal";

const SCALES: Record<string, number> = { k: 3, thousand: 3, m: 6, million: 6, b: 9, bn: 9, billion: 9 };

const SCALED = new RegExp(`^(.*?)\\s*(${Object.keys(SCALES).join("|")}|e\\d\\d?)?$`, "s");
const GROUPED = /^([1-9]\d{0,2}([\s,.'’_])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/;
const PLAIN = /^(?=.*\d)(\d*)()(?:[.,](\d*))?$/;

/** Its one mark may come before the thousands or before the decimals. */
export const TWO_WAYS = /^[1-9]\d{0,2}[.,]\d{3}$/;

const EXPECTED = {
  whole: "must be a whole number, such as 1,500 or 2M",
  dollars: "must be an amount in US dollars, such as 12.50",
  decimal: "must be a number, such as 0.15",
};

export const twoWays = (text: string): string =>
  `could be read in two ways: write ${text.replace(/\D/, "")} or ${Number(text.replace(",", "."))}`;

/** `32,768`, `32 768`, `1.5M`, `0,15` or `$1,500.50`. A `k` is 1,000. Gives the number, or else what is wrong with it. */
export function readNumber(typed: string, kind: NumberKind): number | string {
  const sign = kind === "whole" ? /^#/ : /^(?:us)?\$\s*|\s*(?:\$|usd)$/g;
  const [, digits = "", scale = ""] = SCALED.exec(typed.trim().toLowerCase().replace(sign, "")) ?? [];
  const isThousands = !scale && (kind === "whole" || (kind === "dollars" && digits.includes(",")));
  const isFraction = TWO_WAYS.test(digits) && !isThousands;
  // Nobody ends a fraction with a zero, unless it is a price.
  if (isFraction && (digits.includes(",") || (kind !== "decimal" && digits.endsWith("0")))) return twoWays(digits);
  const grouped = isFraction ? null : GROUPED.exec(digits);
  const [found, units = "", , decimals = ""] = grouped ?? PLAIN.exec(digits) ?? [];
  const value = Number(`0${units.replace(/\D/g, "")}.${decimals}e${SCALES[scale] ?? (scale.slice(1) || 0)}`);
  const fits = kind === "whole" ? Number.isSafeInteger(value) : value <= Number.MAX_SAFE_INTEGER;
  return found && fits ? value : EXPECTED[kind];
}
