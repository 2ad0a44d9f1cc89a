import { type Environment, SettingError } from "../../../core/config/settings.ts";
import type { Check } from "../../../core/health/check.ts";
import type { Log } from "../../../core/logs/log.ts";
import { ModelError, type Tier } from "../../../core/models/model.ts";
import type { Providers } from "../../../core/models/plugin-provider.ts";
import { readModelSettings, settingOn, type TierSettings, type Which } from "../../../core/models/settings.ts";
import { loadPlugins } from "../plugins.ts";
import { describeWindow, identityOf, judgeWindow, serverOnTrial, tryTools } from "./model-trial.ts";

/** Within the minute that proxies commonly wait. */
const PATIENCE_MS = 55_000;

/** The models that the policy puts in the place of those of the settings. */
export type Named = Partial<Record<Tier, string>>;

/** Throws a `SettingError` unless each model can do Heddle's work. Says what it saw. */
export async function tryModels(env: Environment, log: Log, server: Which, named: Named = {}): Promise<string> {
  const { providers } = await loadPlugins(env);
  const given = readModelSettings(env, server, providers);
  if (!given) throw new SettingError(`${settingOn(server, "HEDDLE_STRONG_MODEL")} is missing: name a model.`);
  const inUse = (tier: Tier): TierSettings => {
    const [own, model] = [given[tier], named[tier]];
    return model ? { ...own, model, names: { ...own.names, model: `models.${tier} in the policy` } } : own;
  };
  const settings = { fast: inUse("fast"), strong: inUse("strong") };
  const tiers: Tier[] = identityOf(settings.fast) === identityOf(settings.strong) ? ["strong"] : ["strong", "fast"];
  return (await Promise.all(tiers.map((tier) => tryTier(tier, settings[tier], log, providers)))).join(" ");
}

function unlessFailed({ status, detail, fix }: Check): string {
  const said = fix ? `${detail} ${fix}` : detail;
  if (status === "fail") throw new SettingError(said);
  return said;
}

async function tryTier(tier: Tier, settings: TierSettings, log: Log, providers: Providers): Promise<string> {
  const server = serverOnTrial(settings, log, providers);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const tools = await tryTools(tier, settings, (request) =>
    server.ask({ ...request, tier, urgent: true, signal }),
  ).catch((error: unknown) => {
    if (signal.aborted)
      throw new SettingError(
        `${settings.model} did not answer within ${PATIENCE_MS / 1000} s. If it was still loading, try again.`,
      );
    throw error instanceof ModelError
      ? new SettingError(`The test call failed: ${error.message}. ${error.detail}`)
      : error;
  });
  const figures = server.figures();
  const window = judgeWindow(tier, settings, figures);
  return `${unlessFailed(tools)} ${window ? unlessFailed(window) : describeWindow(figures)}`;
}
