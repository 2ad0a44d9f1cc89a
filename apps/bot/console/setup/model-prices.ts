import { z } from "zod";
import { type Environment, SettingError } from "../../../../core/config/settings.ts";
import { createModels } from "../../../../core/models/index.ts";
import { readModelSettings, type Which } from "../../../../core/models/settings.ts";
import { editYaml } from "../../../../core/policy/edit.ts";
import { learnPrices, priceOf, refuseNewLack } from "../../../../core/policy/prices.ts";
import { getPolicyVersion } from "../../../../core/policy/versions.ts";
import { savePolicy } from "../../../../core/rights/save-policy.ts";
import type { Price } from "../../../../policies/budgets.ts";
import { readNumber } from "../../../../policies/numbers.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { loadPlugins } from "../../plugins.ts";

export const TIERS = ["strong", "fast"] as const;

const RATES = { input: "Input", output: "Output", cached_input: "Cached input", cache_write: "Cache write" };

/** A blank one is left as it is. */
export const typedPrices = z
  .partialRecord(
    z.enum(TIERS),
    z.partialRecord(z.enum(["input", "output", "cached_input", "cache_write"]), z.string().trim().max(100)),
  )
  .default({});

function readPrice(typed: Record<string, string | undefined>, model: string, known?: Price): Price | undefined {
  const given = Object.entries(RATES).flatMap(([key, label]) => {
    const rate = typed[key] ? readNumber(typed[key], "decimal") : undefined;
    if (typeof rate === "string") throw new SettingError(`${label}, in the price of ${model}, ${rate}.`);
    return rate === undefined ? [] : [[key, rate] as const];
  });
  if (given.length === 0) return;
  const own = Object.fromEntries(given);
  // The other rates go with the input's, so they are kept only where that is.
  const { input = known?.input, output = known?.output } = own;
  if (input === undefined || output === undefined)
    throw new SettingError(`Give both the input and the output price of ${model}. Write 0 for one that is free.`);
  const caching = input === known?.input ? { cached_input: known.cached_input, cache_write: known.cache_write } : {};
  return { input, output, ...caching, ...own };
}

/** Refuses models that a dollar ceiling would bar. Returns what stores the prices that were typed. */
export async function checkPrices(call: Call, server: Which, env: Environment, typed: z.infer<typeof typedPrices>) {
  const { services, caller } = call;
  const { live, log } = services;
  await live.refresh();
  const { providers: plugins } = await loadPlugins(env);
  const models = createModels(env, log, plugins);
  const settings = readModelSettings(env, server, plugins);
  if (live.dollarCeilings.length > 0 || Object.keys(typed).length > 0) await learnPrices(models);
  const prices = TIERS.flatMap((tier) => {
    const model = settings?.[tier].model ?? "";
    const price =
      model &&
      readPrice(typed[tier] ?? {}, model, priceOf(live.policy, model) ?? models.priceOf(model, server === "fallback"));
    return price ? [[model, price] as const] : [];
  });
  const policy = {
    ...live.policy,
    models: { ...live.policy.models, prices: { ...live.policy.models.prices, ...Object.fromEntries(prices) } },
  };
  refuseNewLack({ ...live, models: services.models }, { ...live, policy, models });

  return async () => {
    if (prices.length === 0) return;
    const { source, version: base } = await getPolicyVersion(services.store.db);
    const changes = prices.map(([model, value]) => ({ path: ["models", "prices", model], value }));
    const note = `The price of ${prices.map(([model]) => model).join(" and ")}`;
    await savePolicy(services, { source: editYaml(source, changes), base, note, author: caller.actor });
  };
}
