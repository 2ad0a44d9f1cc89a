import { InvalidArgumentError } from "commander";

export const JSON_FLAG = ["--json", "print JSON, for scripts"] as const;

export type Json = { json?: boolean };

export const examples = (...lines: string[]): string => ["\nExamples:", ...lines].join("\n  ");

export function wholeNumber(given: string): number {
  if (!/^\d{1,9}$/.test(given)) throw new InvalidArgumentError("Write a whole number.");
  return Number(given);
}
