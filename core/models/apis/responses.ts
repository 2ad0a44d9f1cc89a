import type { ResponseInputItem } from "openai/resources/responses/responses";
import { z } from "zod";
import { dataUrl } from "../mending/images.ts";
import type { Message } from "../model.ts";
import type { Api, ApiRequest } from "./api.ts";
import { createClient } from "./client.ts";

const phase = z.enum(["commentary", "final_answer"]).optional().catch(undefined);
const reasoning = z.object({
  type: z.literal("reasoning"),
  id: z.string(),
  summary: z.array(z.object({ type: z.literal("summary_text"), text: z.string() })).catch([]),
  // A reasoning item without this would refer to a stored response, and none is stored.
  encrypted_content: z.string(),
});
const carried = z.object({ reasoning: z.array(reasoning), phase });

const said = z.object({
  type: z.literal("message"),
  phase,
  content: z.array(z.object({ text: z.string().nullish(), refusal: z.string().nullish() })),
});
const call = z.object({
  type: z.literal("function_call"),
  call_id: z.string().catch(""),
  name: z.string().catch(""),
  arguments: z.string().catch(""),
});
const other = z.object({}).transform(() => ({ type: "other" as const }));
const count = z.number().nullish();
const response = z.object({
  output: z.array(z.union([said, call, reasoning, other])),
  status: z.string().nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      input_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
      output_tokens_details: z.object({ reasoning_tokens: count }).nullish(),
    })
    .nullish(),
});

const event = z.object({
  type: z.string().optional(),
  delta: z.string().catch(""),
  output_index: z.unknown().optional(),
  item: z.unknown().optional(),
  response: z.looseObject({ output: z.array(z.unknown()).nullish() }).nullish(),
});

export const responsesApi: Api = {
  async connect(settings) {
    const { responses } = await createClient(settings);
    return (request, signal) => responses.create(bodyOf(request), { signal }).asResponse();
  },

  async gather(events, onText) {
    const done: unknown[] = [];
    const texts = new Map<unknown, string>();
    let whole: object | undefined;
    for await (const sent of events) {
      const { type, delta, output_index, item, response: last } = event.parse(sent);
      if (type === "error") return { error: sent };
      if (type === "response.output_item.done") done.push(item);
      if (type === "response.output_text.delta") {
        texts.set(output_index, (texts.get(output_index) ?? "") + delta);
        onText([...texts.values()].join("\n\n"));
      }
      if (type === "response.failed") return { error: last?.error ?? "the response failed" };
      // Some servers do not repeat at the end what they have sent.
      if (type === "response.completed" || type === "response.incomplete")
        whole = { ...last, output: last?.output?.length ? last.output : done };
    }
    return whole;
  },

  read(body) {
    const { output, status, incomplete_details, usage } = response.parse(body);
    const messages = output.filter((item) => item.type === "message");
    const carry = { reasoning: output.filter((item) => item.type === "reasoning"), phase: messages.at(-1)?.phase };
    return {
      answer: {
        text: messages.map(({ content }) => content.map((part) => part.text ?? part.refusal).join("")).join("\n\n"),
        calls: output
          .filter((item) => item.type === "function_call")
          .map((made) => ({ id: made.call_id, name: made.name, args: made.arguments })),
        cutOff: status === "incomplete" || Boolean(incomplete_details?.reason),
        carry: carry.reasoning.length > 0 || carry.phase ? carry : undefined,
      },
      fault: incomplete_details?.reason === "content_filter" ? "filtered" : undefined,
      usage: {
        inputTokens: usage?.input_tokens,
        cachedTokens: usage?.input_tokens_details?.cached_tokens,
        cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
        reasoningTokens: usage?.output_tokens_details?.reasoning_tokens,
        outputTokens: usage?.output_tokens,
      },
    };
  },
};

const bodyOf = ({ model, messages, tools, maxOutputTokens, temperature, quirks }: ApiRequest) => ({
  model,
  input: messages.flatMap(toWire),
  tools: tools.length > 0 ? tools.map((spec) => ({ type: "function" as const, ...spec, strict: false })) : undefined,
  max_output_tokens: maxOutputTokens,
  temperature,
  store: false,
  stream: !quirks.has("no_stream"),
  include: quirks.has("no_include") ? undefined : ["reasoning.encrypted_content" as const],
});

function toWire(message: Message): ResponseInputItem[] {
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  if (message.role === "user" && message.images?.length) {
    const images = message.images.map(
      (image) => ({ type: "input_image", image_url: dataUrl(image), detail: "auto" }) as const,
    );
    return [{ role: "user", content: [...images, { type: "input_text", text: message.text }] }];
  }
  if (message.role !== "assistant") return [{ role: message.role, content: message.text }];
  const carry = carried.safeParse(message.carry).data;
  const items: ResponseInputItem[] = [...(carry?.reasoning ?? [])];
  // OpenAI can do without the `type`, but llama.cpp cannot.
  if (message.text) items.push({ type: "message", role: "assistant", content: message.text, phase: carry?.phase });
  for (const { id, name, args } of message.calls)
    items.push({ type: "function_call", call_id: id, name, arguments: args });
  return items;
}
