import { z } from "zod";
import { readNumber } from "../../policies/numbers.ts";

export function typedWhole(min: number, max: number) {
  const error = `must be a whole number from ${min} to ${max}`;
  return z
    .string()
    .transform((text): unknown => readNumber(text, "whole"))
    .pipe(z.int(error).min(min, { error, abort: true }).max(max, error));
}
