import { expect, test } from "vitest";
import { wholeNumber } from "../../core/terminal/options.ts";
import { readNumber } from "../../policies/numbers.ts";
import { parsePolicy } from "../../policies/schema.ts";

test.each([
  ["whole", 3e8, ["300,000,000", "300.000.000", "300 000 000", "30,00,00,000", "300M", "300 million", "0.3bn", "3e8"]],
  ["whole", 1500, ["1,500", "1.500", " 1500 ", "1'500", "1.5k", "1,5 K", "#1500", "1,500.00"]],
  ["dollars", 1500, ["1,500", "$1,500", "1 500", "1,500.00", "1.500,00", "1500 USD", "$1.5k"]],
  ["dollars", 12.5, ["12.50", "12,50", "12,5 $"]],
  ["dollars", 1.125, ["1.125"]],
  ["decimal", 0.15, ["0.15", "0,15", ".15", "$0.15", "$ 0.150", "0,150 $", "0.15 USD"]],
  ["decimal", 1.25, ["1.250", "1,25"]],
])("a %s number of %d is read however it is typed", (kind, value, texts) => {
  expect(texts.map((text) => readNumber(text, kind))).toEqual(texts.map(() => value));
});

test.each([
  ["dollars", "two ways: write 1500 or 1.5", ["1.500"]],
  ["decimal", "two ways: write 1250 or 1.25", ["1,250"]],
  ["whole", "two ways", ["1,500k", "1.500M"]],
  ["whole", "whole number", ["", "k", "1.5", "3,27", "-1", "1,00,0", "0x10", "$5", "1e99", "1,000.000,000"]],
  ["dollars", "US dollars", ["€2", "1,5,0", "five", "."]],
])("a %s number is refused with %j", (kind, fault, texts) => {
  for (const text of texts) expect(readNumber(text, kind), text).toContain(fault);
});

test("the command line reads the same numbers", () => {
  expect(["10,000", "10k"].map(wholeNumber)).toEqual([10_000, 10_000]);
});

test("a ceiling that YAML would misread is refused, unless it is stored already", () => {
  const policy = (ceiling) => `rules: []\nbudgets: { session: { ${ceiling} } }`;
  const check = (ceiling) => () => parsePolicy(policy(ceiling), { roles: [], tools: [] });
  expect(check("tokens: 300,000,000")).toThrow("with no commas");
  expect(check("tokens: 300.000")).toThrow("write 300000 or 300");
  expect(check("tokens: 1, usd: 1.500")).toThrow("write 1500 or 1.5");
  expect(parsePolicy(policy("tokens: 300.000")).budgets.session.tokens).toBe(300);
});
