import type { ChannelHost } from "../../../core/channels/channel.ts";
import { type Environment, SettingError } from "../../../core/config/parse-settings.ts";
import type { Log } from "../../../core/logs/log.ts";
import { createEndpoint } from "../../../core/models/endpoint.ts";
import { ModelError } from "../../../core/models/model.ts";
import { readModelSettings } from "../../../core/models/settings.ts";
import { createSlots } from "../../../core/models/slots.ts";
import { checkClient } from "../channels/github/manifest.ts";
import { CHANNELS } from "../channels/index.ts";
import type { ConnectionName } from "./catalogue.ts";

const MODEL_PATIENCE_MS = 50_000;

const PING = { name: "ping", description: "Shows that tools work.", parameters: { type: "object", properties: {} } };

/** Uses a connection's settings for real, and throws a `SettingError` unless they work. Says what it saw. */
export function tryOut(name: ConnectionName, env: Environment, log: Log): Promise<string> {
  if (name === "model") return tryModels(env, log);
  return name === "sign-in" ? checkClient(env).then(() => "GitHub knows this client.") : tryChannel(name, env, log);
}

async function tryModels(env: Environment, log: Log): Promise<string> {
  const settings = readModelSettings(env);
  if (!settings) throw new SettingError("HEDDLE_STRONG_MODEL is missing: name a model.");
  const tiers = settings.fast.model === settings.strong.model ? (["strong"] as const) : (["strong", "fast"] as const);
  const seen = tiers.map(async (tier) => {
    const { model } = settings[tier];
    // As with a stand-in, only a hiccup is waited out.
    const complete = createEndpoint({ ...settings[tier], hasStandIn: true }, createSlots(1), log);
    const signal = AbortSignal.timeout(MODEL_PATIENCE_MS);
    const messages = [{ role: "user" as const, text: "Call the ping tool." }];
    const { answer } = await complete({ tier, messages, tools: [PING], urgent: true, signal }).catch(
      (error: unknown) => {
        if (signal.aborted) throw new SettingError(`${model} did not answer within ${MODEL_PATIENCE_MS / 1000} s.`);
        throw error instanceof ModelError
          ? new SettingError(`The test call failed: ${error.message}. ${error.detail}`)
          : error;
      },
    );
    return answer.calls.length > 0
      ? `${model} answered, and called a tool.`
      : `${model} answered, but did not call the tool that it was asked to. Heddle needs a model that does.`;
  });
  return (await Promise.all(seen)).join(" ");
}

/** Starts the Channel on a host that takes nothing in and keeps nothing. */
async function tryChannel(name: ConnectionName, env: Environment, log: Log): Promise<string> {
  // A Channel starts even while its service is down. It saves its identity only when that has answered.
  let hasAnswered = false;
  const refuse = () => Promise.reject(new Error("This is only a trial"));
  const host: ChannelHost = {
    log: log.child({}, { level: "silent" }),
    cacheFolder: "",
    receive: refuse,
    import: refuse,
    join: refuse,
    leave: refuse,
    recognise: refuse,
    identityOf: refuse,
    runAlone: () => async () => {},
    load: async () => undefined,
    save: async () => void (hasAnswered = true),
  };
  const channel = CHANNELS[name]?.(env, host);
  if (!channel) throw new SettingError("Fill in the fields first.");
  await channel.start().finally(() => channel.stop());
  if (!hasAnswered) throw new SettingError("The service does not answer. Check this machine's network, and try again.");
  return `Connected as ${channel.mention()}.`;
}
