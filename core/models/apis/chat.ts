import { APIError } from "openai";
import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { z } from "zod";
import { dataUrl } from "../mending/images.ts";
import type { Message } from "../model.ts";
import type { Api, ApiRequest } from "./api.ts";
import { CACHE_MARK, toCache } from "./cache-marks.ts";
import { gatherChunks, textOrParts } from "./chat-stream.ts";
import { createClient } from "./client.ts";

/** Servers name their reasoning in these three ways. Gemini signs each call instead, in `extra_content`. */
const thought = z.object({ reasoning_content: z.unknown(), reasoning: z.unknown(), reasoning_details: z.unknown() });
const carried = thought.partial().extend({ extras: z.array(z.unknown()).optional() });

const call = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }),
  extra_content: z.unknown().optional(),
});
const choice = z.object({
  error: z.looseObject({}).nullish(),
  finish_reason: z.string().nullish(),
  message: thought
    .partial()
    .extend({
      content: textOrParts,
      refusal: z.string().nullish(),
      tool_calls: z.array(call).nullish(),
    })
    .nullish(),
});
const count = z.number().nullish();
const completion = z.object({
  choices: z.array(choice).nullable(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
      completion_tokens_details: z.object({ reasoning_tokens: count }).nullish(),
    })
    .nullish(),
});

/** Beside OpenAI's own finish reasons are those of Gemini, Mistral, DeepSeek, vLLM and Z.ai. */
const ENDINGS = {
  cutOff: /length|max_tokens|context_window/i,
  botched: /malformed|unexpected_tool_call/i,
  filtered: /filter|safety|recitation|prohibited|blocklist|spii|sensitive|refusal/i,
  broken: /error|abort|insufficient_system_resource/i,
};

export const chatApi: Api = {
  async connect(settings) {
    const { chat } = await createClient(settings);
    return (request, signal) => chat.completions.create(bodyOf(request), { signal }).asResponse();
  },

  gather: gatherChunks,

  read(body) {
    const { choices, usage } = completion.parse(body);
    const [first] = choices ?? [];
    const ending = first?.finish_reason ?? "";
    const fault = (["botched", "filtered"] as const).find((each) => ENDINGS[each].test(ending));
    if (!first || first.error || ENDINGS.broken.test(ending) || !(first.message || fault)) {
      throw new APIError(undefined, first?.error ?? undefined, "The reply holds no answer.", undefined);
    }
    const { content, refusal, tool_calls, ...reasoning } = first.message ?? {};
    const extras = tool_calls?.map((made) => made.extra_content ?? null);
    const carry = Object.entries({ ...reasoning, extras: extras?.some(Boolean) ? extras : null }).filter(
      ([, value]) => value != null,
    );
    // Gemini and xAI charge for reasoning as output, but count it only in the total.
    const beyondPrompt = usage?.prompt_tokens ? (usage.total_tokens ?? 0) - usage.prompt_tokens : 0;
    return {
      answer: {
        text: content || refusal || "",
        calls: (tool_calls ?? []).map(({ id, function: { name, arguments: args } }) => ({
          id: id ?? "",
          name: name ?? "",
          args: typeof args === "string" ? args : JSON.stringify(args ?? {}),
        })),
        cutOff: ENDINGS.cutOff.test(ending),
        carry: carry.length > 0 ? Object.fromEntries(carry) : undefined,
      },
      fault,
      usage: {
        inputTokens: usage?.prompt_tokens,
        cachedTokens: usage?.prompt_tokens_details?.cached_tokens,
        cacheWriteTokens: usage?.prompt_tokens_details?.cache_write_tokens,
        reasoningTokens:
          usage?.completion_tokens_details?.reasoning_tokens ??
          Math.max(0, beyondPrompt - (usage?.completion_tokens ?? beyondPrompt)),
        outputTokens: Math.max(usage?.completion_tokens ?? 0, beyondPrompt),
      },
    };
  },
};

function bodyOf({ model, messages, tools, maxOutputTokens, temperature, quirks }: ApiRequest) {
  const marked = quirks.has("cache_marks") ? toCache(messages) : undefined;
  const stream = !quirks.has("no_stream");
  return {
    model,
    messages: messages.map((message) =>
      message.role === "assistant" ? answerOf(message, quirks) : toWire(message, marked?.has(message)),
    ),
    tools: tools.length > 0 ? tools.map((spec) => ({ type: "function" as const, function: spec })) : undefined,
    [quirks.has("no_max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    temperature,
    stream,
    stream_options: stream && !quirks.has("no_stream_options") ? { include_usage: true } : undefined,
  };
}

function toWire(message: Exclude<Message, { role: "assistant" }>, isMarked = false): ChatCompletionMessageParam {
  const part = { type: "text" as const, text: message.text, ...(isMarked && { cache_control: CACHE_MARK }) };
  const content = isMarked && message.text ? [part] : message.text;
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content };
  if (message.role === "system" || !message.images?.length) return { role: message.role, content };
  const images = message.images.map((image) => ({ type: "image_url" as const, image_url: { url: dataUrl(image) } }));
  return { role: "user", content: [...images, part] };
}

/** What Gemini takes in the place of a signature, on the first call of an answer that it did not write. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function answerOf(message: Message & { role: "assistant" }, quirks: ApiRequest["quirks"]): ChatCompletionMessageParam {
  const { extras = quirks.has("signed_calls") ? [UNSIGNED] : [], ...reasoning } =
    carried.safeParse(message.carry).data ?? {};
  // Kimi refuses it empty.
  if (quirks.has("reasoned_answers")) reasoning.reasoning_content ||= " ";
  const calls = message.calls.map(({ id, name, args }, index) => ({
    id,
    type: "function" as const,
    function: { name, arguments: args },
    extra_content: extras[index] ?? undefined,
  }));
  return { role: "assistant", content: message.text || null, tool_calls: calls[0] && calls, ...reasoning };
}
