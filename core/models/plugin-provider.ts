import type { Provider } from "heddle/plugin";
import { z } from "zod";
import { SettingError } from "../config/settings.ts";
import type { Log } from "../logs/log.ts";
import { isRetryable, messageOf, NoAnswerError, within } from "../plugins/calls.ts";
import { MESSAGES } from "./failure.ts";
import { mendAnswer, mendHistory } from "./mending/mend.ts";
import { ModelError, type Models } from "./model.ts";
import { PRESETS } from "./presets.ts";
import { retry } from "./retry.ts";
import type { TierSettings } from "./settings.ts";
import type { Slots } from "./slots.ts";
import { estimateTokens, promptTokens } from "./tokens.ts";

export type Providers = ReadonlyMap<string, Provider>;

const tokens = z.int().min(0);

const modelAnswer = z.object({
  text: z.string(),
  calls: z.array(z.object({ id: z.string(), name: z.string(), args: z.string() })).default([]),
  cutOff: z.boolean().default(false),
  usage: z.object({ inputTokens: tokens, outputTokens: tokens }).optional(),
});

/** One tier's way to a plugin's provider, with the limits and retries that any other has. */
export function providerEndpoint(
  providers: Providers,
  settings: TierSettings,
  slots: Slots,
  log: Log,
): Models["complete"] {
  const { plugin: name = "", timeoutMs } = settings;
  const provider = providers.get(name);
  if (!provider) {
    const setting = settings.names.model.replace(/MODEL$/, "PROVIDER");
    const known = [...PRESETS.map((preset) => preset.name), ...providers.keys()].join(", ");
    throw new SettingError(`${setting} is "${name}". Choose one of ${known}, or add its plugin to HEDDLE_PLUGINS.`);
  }

  return async ({ tools, urgent, signal, messages: history, ...request }) => {
    const { model = settings.model, maxOutputTokens = settings.maxOutputTokens } = request;
    const origin = `${name}:${model}`;
    const messages = mendHistory(history, origin);
    const ask = (deadline: AbortSignal) =>
      provider.complete({ model, messages, tools, maxOutputTokens }, { signal: deadline });
    const once = () =>
      slots({ urgent, signal }, (held) => within(timeoutMs, held, ask))
        .then((given) => modelAnswer.parse(given))
        .catch((error: unknown) => Promise.reject(failureOf(name, error)));
    const { usage, ...answer } = await retry(once, signal, { ...settings, model }, log);
    const estimate = {
      inputTokens: promptTokens(messages, tools),
      outputTokens: estimateTokens(JSON.stringify(answer)),
    };
    return {
      ...mendAnswer({ answer }, { messages, tools }, origin),
      usage: { ...(usage ?? estimate), cachedTokens: 0 },
    };
  };
}

function failureOf(name: string, error: unknown): ModelError {
  const cause = error instanceof z.ZodError ? `its answer is wrong. ${z.prettifyError(error)}` : messageOf(error);
  const detail = `The plugin's provider ${name}: ${cause}`;
  return isRetryable(error) || error instanceof NoAnswerError
    ? new ModelError("unavailable", MESSAGES.unavailable, detail)
    : new ModelError("invalid", MESSAGES.invalid, detail);
}
