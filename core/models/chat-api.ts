import { APIError } from "openai";
import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { z } from "zod";
import type { Api } from "./api.ts";
import { gatherChunks, textOrParts } from "./chat-stream.ts";
import { dataUrl } from "./images.ts";
import type { Message } from "./model.ts";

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

export const chatApi: Api = {
  refusedIn({ code, param, message }) {
    // OpenAI's newer models refuse `max_tokens`, while Ollama reads nothing else.
    if (param === "max_tokens" && code === "unsupported_parameter") return param;
    if (message.includes("temperature")) return "temperature";
    if (message.includes("stream_options")) return "stream_options";
    return param === "stream" || /\btool(?:s| use) (?:with|in) stream/i.test(message) ? "stream" : undefined;
  },

  send(client, { model, messages, tools, maxOutputTokens, temperature, refused }, signal) {
    const stream = !refused.has("stream");
    return client.chat.completions
      .create(
        {
          model,
          messages: messages.map(toWire),
          tools: tools.length > 0 ? tools.map((spec) => ({ type: "function", function: spec })) : undefined,
          [refused.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
          temperature: refused.has("temperature") ? undefined : temperature,
          stream,
          stream_options: stream && !refused.has("stream_options") ? { include_usage: true } : undefined,
        },
        { signal },
      )
      .asResponse();
  },

  gather: gatherChunks,

  read(body) {
    const { choices, usage } = completion.parse(body);
    const [first] = choices ?? [];
    if (!first?.message || first.error || first.finish_reason === "error") {
      throw new APIError(undefined, first?.error ?? undefined, "The reply holds no answer.", undefined);
    }
    const { content, refusal, tool_calls, ...reasoning } = first.message;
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
        cutOff: first.finish_reason === "length",
        carry: carry.length > 0 ? Object.fromEntries(carry) : undefined,
      },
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

function toWire(message: Message): ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role === "user" && message.images?.length) {
    const images = message.images.map((image) => ({ type: "image_url" as const, image_url: { url: dataUrl(image) } }));
    return { role: "user", content: [...images, { type: "text", text: message.text }] };
  }
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  const { extras, ...reasoning } = carried.safeParse(message.carry).data ?? {};
  const calls = message.calls.map(({ id, name, args }, index) => ({
    id,
    type: "function" as const,
    function: { name, arguments: args },
    extra_content: extras?.[index] ?? undefined,
  }));
  return { role: "assistant", content: message.text || null, tool_calls: calls[0] && calls, ...reasoning };
}
