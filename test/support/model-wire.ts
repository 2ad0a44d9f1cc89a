// A scripted answer in the forms of OpenAI's two APIs and of Anthropic's, whole or as a stream.

export const tokens = (value) => Math.ceil(JSON.stringify(value).length / 4);

/** `pieces` gives each text or call as it comes, and `whole` all that has come. `own` is what a provider adds to it. */
export function spell(parts, ending, body, serial, own = {}) {
  const seen = [];
  const calls = [];
  let text = "";
  async function* pieces() {
    for await (const part of parts) {
      seen.push(part);
      if (typeof part === "string") {
        text += part;
        yield part;
        continue;
      }
      const args = typeof part.args === "string" ? part.args : JSON.stringify(part.args);
      calls.push({ id: `${own.idPrefix ?? "call_"}${serial}_${calls.length}`, name: part.tool, arguments: args });
      yield { index: calls.length - 1, ...calls.at(-1) };
    }
  }
  return { pieces: pieces(), whole: () => ({ text, calls, ending, own, input: tokens(body), output: tokens(seen) }) };
}

export async function* framed(events) {
  for await (const event of events) yield typeof event === "string" ? event : `data: ${JSON.stringify(event)}\n\n`;
}

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

export async function* asChunks({ pieces, whole }) {
  yield chunk({ role: "assistant", content: "", ...whole().own.message });
  for await (const piece of pieces) {
    if (typeof piece === "string") {
      yield chunk({ content: piece });
      continue;
    }
    const { index, id, name, arguments: args } = piece;
    const opening = { index, id, type: "function", function: { name, arguments: args.slice(0, 3) } };
    yield chunk({ tool_calls: [{ ...opening, ...(index === 0 && whole().own.firstCall) }] });
    yield chunk({ tool_calls: [{ index, function: { arguments: args.slice(3) } }] });
  }
  const { choices, usage } = asCompletion(whole());
  yield chunk({}, choices[0].finish_reason);
  yield { choices: [], usage };
  yield "data: [DONE]\n\n";
}

export async function* asEvents({ pieces, whole }) {
  yield { type: "response.created", response: { status: "in_progress", output: [], error: null } };
  for await (const delta of pieces)
    if (typeof delta === "string") yield { type: "response.output_text.delta", output_index: 0, delta };
  const response = asResponse(whole());
  for (const item of response.output) yield { type: "response.output_item.done", item };
  yield { type: `response.${response.status}`, response };
}

export function asCompletion({ text, calls, ending, input, output }) {
  const tool_calls = calls.map(({ id, ...made }) => ({ id, type: "function", function: made }));
  const message = calls.length > 0 ? { content: text || null, tool_calls } : { content: text };
  const finish_reason = { cutOff: "length", filtered: "content_filter" }[ending] ?? (calls[0] ? "tool_calls" : "stop");
  return {
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

export function asResponse({ text, calls, ending, own, input, output }) {
  return {
    object: "response",
    status: ending ? "incomplete" : "completed",
    incomplete_details: ending ? { reason: { cutOff: "max_output_tokens", filtered: "content_filter" }[ending] } : null,
    error: null,
    output: [
      ...(own.reasoning ?? []),
      ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
      ...calls.map(({ id, ...made }) => ({ type: "function_call", call_id: id, ...made })),
    ],
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
  };
}

const stopOf = ({ ending, calls }) =>
  ({ cutOff: "max_tokens", filtered: "refusal" })[ending] ?? (calls[0] ? "tool_use" : "end_turn");

/** Anthropic names each event, as well as typing its data. */
const named = (type, data = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

export async function* asMessageEvents({ pieces, whole }) {
  const { own, input } = whole();
  const usage = { input_tokens: input, ...own.usage, output_tokens: 1 };
  yield named("message_start", { message: { role: "assistant", content: [], stop_reason: null, usage } });
  yield named("ping");
  let [index, open] = [-1, undefined];
  function* begin(content_block) {
    if (open) yield named("content_block_stop", { index });
    open = content_block?.type;
    if (open) yield named("content_block_start", { index: ++index, content_block });
  }
  const add = (type, delta) => named("content_block_delta", { index, delta: { type, ...delta } });
  for (const { thinking, signature, ...block } of own.reasoning ?? []) {
    yield* begin(signature ? { ...block, thinking: "", signature: "" } : block);
    if (signature) yield add("thinking_delta", { thinking }) + add("signature_delta", { signature });
  }
  for await (const piece of pieces) {
    if (typeof piece === "string") {
      if (open !== "text") yield* begin({ type: "text", text: "" });
      yield add("text_delta", { text: piece });
      continue;
    }
    yield* begin({ type: "tool_use", id: piece.id, name: piece.name, input: {} });
    for (const partial_json of ["", piece.arguments.slice(0, 3), piece.arguments.slice(3)])
      yield add("input_json_delta", { partial_json });
  }
  yield* begin(undefined);
  const counted = { input_tokens: null, output_tokens: whole().output };
  yield named("message_delta", { delta: { stop_reason: stopOf(whole()) }, usage: counted });
  yield named("message_stop");
}

export function asMessage(whole) {
  const { text, calls, input, output } = whole;
  const uses = calls.map(({ id, name, arguments: args }) => ({ type: "tool_use", id, name, input: JSON.parse(args) }));
  const content = [...(text ? [{ type: "text", text }] : []), ...uses];
  return {
    type: "message",
    content,
    stop_reason: stopOf(whole),
    usage: { input_tokens: input, output_tokens: output },
  };
}

/** A request to Anthropic, as the messages of Chat Completions. */
export function fromTurns({ system = [], messages }) {
  return [...(system[0] ? [{ role: "system", content: system }] : []), ...messages].flatMap(({ role, content }) => {
    const of = (wanted) => content.filter(({ type }) => type === wanted);
    const results = of("tool_result").map((block) => ({
      role: "tool",
      tool_call_id: block.tool_use_id,
      content: block.content,
    }));
    const images = of("image").map(({ source }) => ({
      image_url: { url: `data:${source.media_type};base64,${source.data}` },
    }));
    const tool_calls = of("tool_use").map(({ id, name, input }) => ({
      id,
      function: { name, arguments: JSON.stringify(input) },
    }));
    if (role === "assistant") return { role, content: of("text"), tool_calls };
    return [...results, ...of("text").map((block, at) => ({ role, content: at === 0 ? [...images, block] : [block] }))];
  });
}
