import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { hashOf } from "../../hash.ts";
import type { Message } from "../model.ts";
import type { Api, ApiRequest } from "./api.ts";
import { CACHE_MARK, toCache } from "./cache-marks.ts";
import { refusal, transportOf } from "./client.ts";

const thinking = z.object({ type: z.literal("thinking"), thinking: z.string(), signature: z.string().min(1) });
const redacted = z.object({ type: z.literal("redacted_thinking"), data: z.string() });
/** An answer's blocks in their order: its thinking whole, and where its text and each of its calls stood. */
const carried = z.array(z.union([thinking, redacted, z.object({ type: z.enum(["text", "tool_use"]) })]));

const said = z.object({ type: z.literal("text"), text: z.string() });
const call = z.object({
  type: z.literal("tool_use"),
  id: z.string(),
  name: z.string(),
  input: z.unknown().optional(),
  partial_json: z.string().optional(),
});
const other = z.object({}).transform(() => ({ type: "other" as const }));
const count = z.number().nullish();
const reply = z.object({
  content: z.array(z.union([said, call, thinking, redacted, other])),
  stop_reason: z.string().nullish(),
  usage: z
    .object({
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      output_tokens: count,
      output_tokens_details: z.object({ thinking_tokens: count }).nullish(),
    })
    .nullish(),
});

const fields = z.looseObject({}).nullish();
const event = z.object({
  index: z.number().default(0),
  message: z.object({ usage: fields }).nullish(),
  content_block: fields,
  delta: fields,
  usage: fields,
});
const JOINED = ["text", "thinking", "signature", "partial_json"];

/** Anthropic's own API. */
export const messagesApi: Api = {
  async connect(settings) {
    const { Anthropic, APIError } = await import("@anthropic-ai/sdk");
    const client = new Anthropic({
      ...((await transportOf(settings)) as object),
      baseURL: settings.baseUrl.replace(/\/v1$/, ""),
      streamIdleTimeout: null,
      openTelemetry: false,
    });
    return (request, signal) =>
      client.messages
        .create(bodyOf(request), { signal })
        .asResponse()
        .catch((error: unknown) => {
          if (!(error instanceof APIError)) throw error;
          const { status, error: body, message, headers } = error as InstanceType<typeof APIError>;
          throw status ? refusal(status, body, message.replace(/^\d+ /, ""), headers) : error;
        });
  },

  async gather(events, onText) {
    const blocks = new Map<number, Record<string, unknown>>();
    const usage = {};
    let stop_reason: unknown;
    for await (const sent of events) {
      const { index, message, content_block, delta, usage: counted } = event.parse(sent);
      for (const [name, value] of Object.entries(message?.usage ?? counted ?? {}))
        if (value !== null) Object.assign(usage, { [name]: value });
      stop_reason ??= delta?.stop_reason;
      if (content_block) blocks.set(index, content_block);
      const block = blocks.get(index);
      for (const field of JOINED)
        if (block && typeof delta?.[field] === "string") block[field] = [block[field], delta[field]].join("");
      if (delta?.text) onText([...blocks.values()].flatMap(({ text }) => (text as string) || []).join("\n\n"));
    }
    return stop_reason ? { content: [...blocks.values()], stop_reason, usage } : undefined;
  },

  read(body) {
    const { content, stop_reason, usage } = reply.parse(body);
    const hasThought = content.some(({ type }) => type.endsWith("thinking"));
    const [cachedTokens, cacheWriteTokens] = [usage?.cache_read_input_tokens, usage?.cache_creation_input_tokens];
    return {
      answer: {
        text: content.flatMap((block) => (block.type === "text" && block.text) || []).join("\n\n"),
        calls: content
          .filter((block) => block.type === "tool_use")
          .map(({ id, name, input, partial_json }) => ({
            id,
            name,
            args: partial_json || JSON.stringify(input ?? {}),
          })),
        cutOff: ["max_tokens", "model_context_window_exceeded", "pause_turn"].includes(stop_reason ?? ""),
        carry: hasThought ? carried.parse(content.filter(({ type }) => type !== "other")) : undefined,
      },
      fault: stop_reason === "refusal" ? "filtered" : undefined,
      usage: {
        inputTokens: (usage?.input_tokens ?? 0) + (cachedTokens ?? 0) + (cacheWriteTokens ?? 0),
        cachedTokens,
        cacheWriteTokens,
        outputTokens: usage?.output_tokens,
        reasoningTokens: usage?.output_tokens_details?.thinking_tokens,
      },
    };
  },
};

function bodyOf({ model, messages, tools, maxOutputTokens, temperature, quirks }: ApiRequest) {
  const marked = toCache(messages);
  const system: Anthropic.ContentBlockParam[] = [];
  const turns: { role: "user" | "assistant"; content: Anthropic.ContentBlockParam[] }[] = [];
  for (const message of messages) {
    const blocks = blocksOf(message);
    if (marked.has(message)) Object.assign(blocks.at(-1) ?? {}, { cache_control: CACHE_MARK });
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    if (message.role === "system") system.push(...blocks);
    else if (last?.role === role) last.content.push(...blocks);
    else turns.push({ role, content: blocks });
  }
  const specs = tools.map(({ parameters, ...named }) => ({ ...named, input_schema: parameters }));
  return {
    model,
    system: system[0] && (system as Anthropic.TextBlockParam[]),
    messages: turns,
    tools: specs[0] && (specs as Anthropic.Tool[]),
    max_tokens: maxOutputTokens,
    temperature,
    stream: !quirks.has("no_stream"),
  };
}

/** A text block may not be blank. */
const textBlock = (text: string) => ({ type: "text" as const, text: text.trim() ? text : "(empty)" });
/** Another provider's ids may hold characters that this one refuses. */
const idOf = (id: string) => (/^[\w-]+$/.test(id) ? id : hashOf(id).slice(0, 24));

function blocksOf(message: Message): Anthropic.ContentBlockParam[] {
  if (message.role === "tool")
    return [{ type: "tool_result", tool_use_id: idOf(message.callId), content: [textBlock(message.text)] }];
  if (message.role !== "assistant") {
    const images = (message.images ?? []).map(({ mimeType, base64 }) => ({
      type: "image" as const,
      source: { type: "base64", media_type: mimeType, data: base64 } as Anthropic.Base64ImageSource,
    }));
    return [...images, textBlock(message.text)];
  }
  const left = {
    text: message.text.trim() || message.calls.length === 0 ? [textBlock(message.text)] : [],
    tool_use: message.calls.map(({ id, name, args }) => ({
      type: "tool_use" as const,
      id: idOf(id),
      name,
      input: JSON.parse(args) as unknown,
    })),
  };
  const placed = (carried.safeParse(message.carry).data ?? []).flatMap((block): Anthropic.ContentBlockParam[] =>
    block.type === "thinking" || block.type === "redacted_thinking" ? [block] : left[block.type].splice(0, 1),
  );
  const blocks = [...placed, ...left.text, ...left.tool_use];
  // An answer that was cut off may end in thought, which a message may not.
  return blocks.slice(0, blocks.findLastIndex(({ type }) => !type.endsWith("thinking")) + 1);
}
