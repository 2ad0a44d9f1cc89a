import type { Environment } from "../../../core/config/settings.ts";
import { type Check, fail, off, ok, warn } from "../../../core/health/check.ts";
import type { Log } from "../../../core/logs/log.ts";
import { createModels } from "../../../core/models/index.ts";
import { howToPrice, lackOfPrice, learnPrices, priceOf, unpricedModels } from "../../../core/policy/prices.ts";
import { loadPlugins } from "../plugins.ts";
import type { Stored } from "./stored.ts";

/** Whether the dollar ceilings count every call. */
export async function checkPrices(env: Environment, log: Log, stored?: Stored): Promise<Check[]> {
  const models = createModels(env, log, (await loadPlugins(env)).providers, () => stored?.policy.models ?? {});
  if (!stored || models.inUse({}).length === 0) return [];
  await learnPrices(models);
  const { policy, dollarCeilings } = stored;
  const [ceiling] = dollarCeilings;
  const unpriced = unpricedModels(policy, models);
  const fix = howToPrice(unpriced);
  if (unpriced.length > 0 && ceiling)
    return [fail("prices", `${lackOfPrice(unpriced, ceiling)}, and such calls are refused.`, fix)];
  if (unpriced.length === models.inUse(policy.models).length)
    return [off("prices", "No model has a price, so only the ceilings in tokens hold.", fix)];
  if (unpriced.length > 0)
    return [
      warn("prices", `Dollar figures and ceilings leave out ${unpriced.join(" and ")}, for lack of a price.`, fix),
    ];

  const voice = models.transcriber?.model;
  if (!ceiling || !voice || priceOf(policy, voice)) return [ok("prices", "Each model that is set has a price.")];
  const detail = `Each model that is set has a price. Voice notes would go to ${voice}, and are refused until it has one.`;
  return [ok("prices", detail)];
}
