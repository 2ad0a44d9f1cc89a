import { InvalidArgumentError } from "commander";

export function wholeNumber(given: string): number {
  if (!/^\d{1,9}$/.test(given)) throw new InvalidArgumentError("Write a whole number.");
  return Number(given);
}

export const upTo = (most: number) => (text: string) => {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
};

/** For an option that may be repeated, or take commas. */
export const several = (given: string, earlier: string[] = []): string[] => [...earlier, ...given.split(/, */)];
