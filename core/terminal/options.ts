import { InvalidArgumentError } from "commander";
import { readNumber } from "../../policies/numbers.ts";

export function wholeNumber(given: string): number {
  const value = readNumber(given, "whole");
  if (typeof value === "string" || value >= 1e9) throw new InvalidArgumentError("Write a whole number.");
  return value;
}

export const upTo = (most: number) => (text: string) => {
  const value = readNumber(text, "whole");
  if (typeof value === "number" && value >= 1 && value <= most) return value;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
};

/** For an option that may be repeated, or take commas. */
export const several = (given: string, earlier: string[] = []): string[] => [...earlier, ...given.split(/, */)];
