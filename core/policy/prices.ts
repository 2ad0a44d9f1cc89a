import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Price } from "../../policies/budgets.ts";
import { parseDocumentAs } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Models } from "../models/model.ts";
import type { Priced } from "../services.ts";
import { codeSpan } from "../text.ts";
import { PRESETS, presetSource } from "./versions.ts";

const written = z.object({
  budgets: z.record(z.string(), z.unknown()).default({}),
  ahead: z.object({ budget: z.unknown().optional() }).default({}),
});

function dollarsIn(setting: string, value: unknown): string[] {
  if (!value || typeof value !== "object") return [];
  return "usd" in value
    ? [setting]
    : Object.entries(value).flatMap(([key, each]) => dollarsIn(`${setting}.${key}`, each));
}

/**
 * The dollar ceilings that Heddle ships, by default or in a preset, count the models that have a price, so that a new
 * installation works with none. One that an admin wrote is a promise, which no call of unknown cost may break.
 */
export function ownDollarCeilings(source: string): string[] {
  const { budgets, ahead } = parseDocumentAs(written, source, undefined, true);
  const shipped = PRESETS.map((name) => parseDocumentAs(written, presetSource(name)).budgets);
  const own = Object.entries(budgets).filter(
    ([kind, set]) => !shipped.some((each) => isDeepStrictEqual(each[kind], set)),
  );
  return [...dollarsIn("budgets", Object.fromEntries(own)), ...dollarsIn("ahead.budget", ahead.budget)];
}

/** The admin's price, which comes before any that a server or the catalogue gives. */
export const priceOf = ({ models: { prices } }: Policy, model: string): Price | undefined =>
  Object.hasOwn(prices, model) ? prices[model] : undefined;

export const unpricedModels = (policy: Policy, models: Models): string[] =>
  models.inUse(policy.models).filter((model) => !priceOf(policy, model) && !models.priceOf(model));

/** Before a price is missed, a server that may know it is asked. */
export const learnPrices = (models: Models) => Promise.all([models.learn("strong"), models.learn("fast")]);

export const lackOfPrice = (models: string[], ceiling: string): string =>
  `${models.map(codeSpan).join(" and ")} ${models.length > 1 ? "have" : "has"} no price, ` +
  `so the dollar ceiling ${codeSpan(ceiling)} cannot hold`;

export function howToPrice(models: string[]): string {
  const entries = models.map((model) => codeSpan(`${JSON.stringify(model)}: { input: 0, output: 0 }`)).join(" and ");
  return (
    `An admin can give the price in the console's Budgets, or add ${entries} under \`models.prices\` in the policy, ` +
    "in dollars for a million tokens. Leave the zeros only for a model that is free."
  );
}

type Setup = Priced & { models: Models };

/** The models in use whose calls a dollar ceiling refuses. */
const barredModels = ({ policy, dollarCeilings, models }: Setup): string[] =>
  dollarCeilings.length > 0 ? unpricedModels(policy, models) : [];

/** Only a lack that a change would bring is refused, so that one which is there already holds up no other edit. */
export function refuseNewLack(before: Setup, after: Setup): void {
  const known = barredModels(before);
  const models = barredModels(after).filter((model) => !known.includes(model));
  if (models.length > 0)
    throw new Refusal("invalid", `${lackOfPrice(models, after.dollarCeilings[0] ?? "")}. ${howToPrice(models)}`);
}
