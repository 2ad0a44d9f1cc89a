import { APIError, type OpenAI } from "openai";
import type { Log } from "../logs/log.ts";
import type { ApiReply, ApiRequest } from "./api.ts";
import { chatApi } from "./chat-api.ts";
import { createClient, errorIn } from "./client.ts";
import { isApiError, timedOut } from "./failure.ts";
import { hasImages, mayRefuseImages, withoutImages } from "./images.ts";
import { mendAnswer, mendHistory, mendTools } from "./mend.ts";
import type { ModelRequest, Models, Usage } from "./model.ts";
import { responsesApi } from "./responses-api.ts";
import { retry } from "./retry.ts";
import { isOpenAi, type TierSettings } from "./settings.ts";
import type { Slots } from "./slots.ts";
import { strictHistory, wantsStrictHistory } from "./strict.ts";
import { estimateTokens } from "./tokens.ts";

/** No server cuts a prompt to less than this. */
const MIN_CUT_TOKENS = 1000;

/** One tier's way to its server. */
export function createEndpoint(settings: TierSettings, slots: Slots, log: Log): Models["complete"] {
  const api = settings.api === "chat" ? chatApi : responsesApi;
  const fussyModels = new Set<string>();
  const strictModels = new Set<string>();
  let client: Promise<OpenAI> | undefined;

  async function send(request: Omit<ApiRequest, "isFussy">, signal: AbortSignal): Promise<ApiReply> {
    const isFussy = fussyModels.has(request.model);
    const isStrict = strictModels.has(request.model);
    const messages = isStrict ? strictHistory(request.messages) : request.messages;
    client ??= createClient(settings);
    // The SDK's own limit ends with the headers, and some servers send those at once.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), settings.timeoutMs);
    try {
      const limited = AbortSignal.any([signal, deadline.signal]);
      const body = await api.send(await client, { ...request, messages, isFussy }, limited);
      const error = errorIn(body);
      if (error) throw new APIError(undefined, error, undefined, undefined);
      return api.read(body);
    } catch (error) {
      if (deadline.signal.aborted) throw timedOut(settings);
      if (!isFussy && isApiError(error) && api.isFuss(error)) {
        fussyModels.add(request.model);
        return send(request, signal);
      }
      if (!isStrict && wantsStrictHistory(error)) {
        strictModels.add(request.model);
        return send(request, signal);
      }
      // It is not remembered: one bad picture must not blind a model that can see.
      if (!request.messages.some(hasImages) || !mayRefuseImages(error)) throw error;
      log.warn({ model: request.model }, "The model refused a request with pictures, so it is asked without them");
      return send({ ...request, messages: request.messages.map(withoutImages) }, signal);
    } finally {
      clearTimeout(timer);
    }
  }

  return async (request) => {
    const { urgent, model = settings.model } = request;
    const tools = isOpenAi(settings.baseUrl) ? request.tools : mendTools(request.tools);
    // The caller's may be shared by many requests, and Node warns past ten listeners.
    const signal = AbortSignal.any([request.signal]);
    // One server cannot read another's encrypted reasoning, though their models have one name.
    const origin = `${settings.isFallback ? "fallback:" : ""}${settings.api}:${model}`;
    const messages = mendHistory(request.messages, origin);
    const once = () =>
      slots({ urgent, signal }, (held) =>
        send({ model, messages, tools, maxOutputTokens: settings.maxOutputTokens }, held),
      );
    const reply = await retry(once, signal, { ...settings, model }, log);

    const promptTokens = estimatePrompt(request);
    const usage: Usage = {
      inputTokens: reply.usage.inputTokens || promptTokens,
      cachedTokens: reply.usage.cachedTokens ?? 0,
      outputTokens: reply.usage.outputTokens || estimateTokens(JSON.stringify(reply.answer)),
    };
    if (usage.inputTokens >= MIN_CUT_TOKENS && usage.inputTokens * 3 < promptTokens) {
      const advice = `Check that its context window is as large as ${settings.names.contextTokens}.`;
      log.warn({ model, promptTokens, ...usage }, `The model server may have cut the prompt short. ${advice}`);
    }
    return { answer: mendAnswer(reply.answer, messages, origin), usage };
  };
}

function estimatePrompt({ messages, tools }: ModelRequest): number {
  const texts = messages.flatMap((message) => [
    message.text,
    ...("calls" in message ? message.calls.map(({ args }) => args) : []),
  ]);
  return texts.reduce((sum, text) => sum + estimateTokens(text), estimateTokens(JSON.stringify(tools)));
}
