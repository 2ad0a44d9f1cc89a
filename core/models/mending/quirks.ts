import type { APIError } from "openai";

const refuses =
  (field: string, words?: RegExp) =>
  ({ param, message }: APIError) =>
    param === field || Boolean(words?.test(message));
const says = (words: RegExp) => (error: APIError) => words.test(error.message);

/** How a model departs from its API, and the refusal that shows it. A preset lists those that are known beforehand. */
const SIGNS = {
  /** OpenAI's newer models want `max_completion_tokens`, while Ollama reads only `max_tokens`. */
  no_max_tokens: ({ param, code }: APIError) => param === "max_tokens" && code === "unsupported_parameter",
  no_stream_options: refuses("stream_options", /stream_options/),
  no_stream: refuses("stream", /\btool(?:s| use) (?:with|in) stream/i),
  /** It does not reason, and refuses to be asked for its reasoning. */
  no_include: refuses("include"),
  /** Some of Azure's deployments have only Chat Completions. */
  no_responses: says(/not supported (?:by|with) (?:the )?Responses API|operation is unsupported|responses operation/i),
  no_temperature: refuses("temperature", /temperature/),
  /** Mistral and Gemma want roles in turns. Mistral and OpenAI limit the form of a call's id. */
  strict_turns: says(/roles must alternate|unexpected role|tool.calls?(?:\[\d+])?.ids?\b|\.call_id/i),
  /** Gemini wants a signature on calls, though another model made them. */
  signed_calls: says(/missing a .?thought.?signature/i),
  /** DeepSeek and Kimi want reasoning with every answer, though another model wrote it. */
  reasoned_answers: says(/reasoning_content.{0,40}(?:passed back|is missing)|missing .?reasoning_content/i),
  /** llama.cpp makes a grammar of the tools, and fails at 2,000 repetitions and at most regular expressions. */
  small_bounds: () => false,
  /** Gemini takes few of JSON Schema's words, and what it takes so does everyone. */
  plain_schemas: says(/schema|function_?declarations|grammar/i),
  /** Claude, behind this gateway, caches only as far as it is told. */
  cache_marks: () => false,
};

export type Quirk = keyof typeof SIGNS;

export const quirksIn = (error: APIError): Quirk[] =>
  (Object.keys(SIGNS) as Quirk[]).filter((quirk) => SIGNS[quirk](error));

/** Smaller numbers in a refusal are its status, or the least that may be asked. */
const MIN_OUTPUT_TOKENS = 1000;

/** The model's own output limit, where it refuses a higher one: "max_tokens is too large: 32768 … at most 16384". */
export function outputLimitIn({ message }: APIError, asked: number): number | undefined {
  if (!/max_?(?:completion_?|output_?)?tokens/i.test(message)) return undefined;
  const numbers = (message.match(/(?<![\w-])\d+(?![\w-])/g) ?? []).map(Number);
  return numbers.findLast((each) => each >= MIN_OUTPUT_TOKENS && each < asked);
}

/** Sealed reasoning holds only for the account that got it, and Claude's only after the very prompt that it followed. */
export const refusesReasoning = ({ code, message }: APIError): boolean =>
  code === "invalid_encrypted_content" ||
  /thinking.? block|thought.?signature|encrypted content|reasoning.? item|type 'reasoning'|\breasoning\w*.{0,30}unsupported/i.test(
    message,
  );
