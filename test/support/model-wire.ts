// A scripted answer in the forms of OpenAI's two APIs, whole or as a stream.

const tokens = (value) => Math.ceil(JSON.stringify(value).length / 4);

/** `pieces` gives each text or call as it comes, and `whole` all that has come. */
export function spell(parts, isCutOff, body, serial) {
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
      calls.push({ id: `call_${serial}_${calls.length}`, name: part.tool, arguments: args });
      yield { index: calls.length - 1, ...calls.at(-1) };
    }
  }
  return { pieces: pieces(), whole: () => ({ text, calls, isCutOff, input: tokens(body), output: tokens(seen) }) };
}

export async function* framed(events) {
  for await (const event of events) yield typeof event === "string" ? event : `data: ${JSON.stringify(event)}\n\n`;
}

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

export async function* asChunks({ pieces, whole }) {
  yield chunk({ role: "assistant", content: "" });
  for await (const piece of pieces) {
    if (typeof piece === "string") {
      yield chunk({ content: piece });
      continue;
    }
    const { index, id, name, arguments: args } = piece;
    yield chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: args.slice(0, 3) } }] });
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

export function asCompletion({ text, calls, isCutOff, input, output }) {
  const tool_calls = calls.map(({ id, ...made }) => ({ id, type: "function", function: made }));
  const message = calls.length > 0 ? { content: text || null, tool_calls } : { content: text };
  const ending = calls.length > 0 ? "tool_calls" : "stop";
  return {
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason: isCutOff ? "length" : ending }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

export function asResponse({ text, calls, isCutOff, input, output }) {
  return {
    object: "response",
    status: isCutOff ? "incomplete" : "completed",
    incomplete_details: isCutOff ? { reason: "max_output_tokens" } : null,
    error: null,
    output: [
      ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
      ...calls.map(({ id, ...made }) => ({ type: "function_call", call_id: id, ...made })),
    ],
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
  };
}
