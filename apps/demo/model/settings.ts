import type { Environment } from "../../../core/config/settings.ts";
import { readModelSettings } from "../../../core/models/settings.ts";

const MODEL_SETTING = /^(?:OPENAI_(?:API_KEY|BASE_URL)$|HEDDLE_(?:FAST|STRONG|FALLBACK)_)/;

export type RealModel = { names: string[]; settings: Environment };

export const scriptedSettings = (url: string): Environment => ({
  OPENAI_BASE_URL: `${url}/model`,
  HEDDLE_STRONG_MODEL: "scripted-demo-model",
});

/** Many shells hold a key for other programs, so only naming a model has the demo spend on it. */
export function findRealModel(env: Environment): RealModel | undefined {
  if (!env.HEDDLE_STRONG_MODEL && !env.HEDDLE_FAST_MODEL) return undefined;
  const settings = Object.fromEntries(Object.entries(env).filter(([name]) => MODEL_SETTING.test(name)));
  const tiers = Object.values(readModelSettings(settings) ?? {});
  return { names: [...new Set(tiers.map(({ model }) => model))], settings };
}
