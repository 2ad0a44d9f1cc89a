import { z } from "zod";

const SCALES: Record<string, number> = { k: 1e3, m: 1e6 };

/** `32768`, `32,768`, `32.768`, `32 768`, `32k` or `1.5M`. A `k` is 1,000, which errs low where 1,024 was meant. */
function readWhole(text: string): number {
  const [, digits, scale = ""] = /^(\d+(?:[.,]\d{1,2})?) ?([km])$/i.exec(text) ?? [];
  if (digits) return Math.round(Number(digits.replace(",", ".")) * (SCALES[scale.toLowerCase()] ?? 1));
  return Number(/^[1-9]\d{0,2}(?:[\s,.'’_]\d{3})+$/.test(text) ? text.replace(/\D/g, "") : text);
}

export function typedWhole(min: number, max: number) {
  const error = `must be a whole number from ${min} to ${max}`;
  return z
    .string()
    .transform(readWhole)
    .pipe(z.int(error).min(min, { error, abort: true }).max(max, error));
}

/** `0.15`, `0,15`, `.15` or `$0.15`. */
export const typedDollars = z
  .string()
  .transform((text) => text.replace(/^(?:US)?\$\s*|\s*(?:\$|USD)$/gi, ""))
  .refine((text) => !/^[1-9]\d{0,2},\d{3}$/.test(text), {
    error: "could be read in two ways: write it with a point, such as 1.25, or with no comma",
    abort: true,
  })
  .refine((text) => /^(?:\d+[.,]?\d*|[.,]\d+)$/.test(text), "must be an amount in US dollars, such as 0.15")
  .transform((text) => Number(text.replace(",", ".")));
