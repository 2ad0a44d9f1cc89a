// Stand-ins for model providers. Each refuses what its provider is known to refuse, in that provider's words, and adds
// to an answer what its provider adds. Only some refusals are in the providers' docs. The words of each are
// as its users have quoted them, but for the indexes and names in them, which are fixed here.
import { hashOf } from "../../core/hash.ts";
import { http, startModel } from "./model.ts";
import { tokens } from "./model-wire.ts";

const invalid = (message, rest = {}) => http(400, { error: { type: "invalid_request_error", message, ...rest } });
const first = (...faults) => faults.find(Boolean) || undefined;

const specsOf = ({ tools = [] }) => tools.map((spec) => spec.function ?? { parameters: spec.input_schema, ...spec });
const answersOf = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const callsOf = (body) => answersOf(body).flatMap(({ tool_calls = [] }) => tool_calls);

/** A schema and every schema in it. */
function partsOf(schema) {
  if (typeof schema !== "object" || !schema) return [];
  const { properties = {}, items, anyOf = [], oneOf = [], allOf = [], $defs = {} } = schema;
  const inner = [...Object.values(properties), ...Object.values($defs), items, ...anyOf, ...oneOf, ...allOf];
  return [schema, ...inner.flatMap(partsOf)];
}
const anyPart = (body, isWrong) => specsOf(body).some(({ parameters }) => partsOf(parameters).some(isWrong));
const anyRoot = (body, words) =>
  specsOf(body).some(({ parameters }) => parameters.type !== "object" || words.some((word) => word in parameters));
const hasBadName = (body) => specsOf(body).some(({ name }) => !/^[\w-]{1,64}$/.test(name));

export type Block = { text: string; isMarked: boolean; signature?: string };

/** The prompt in the order in which a provider reads it: tools, system prompt, messages. */
export function promptOf(body): Block[] {
  const { tools = [], system = [], messages, input } = body;
  const blocks = (messages ?? input).flatMap(({ content, ...rest }) =>
    [content].flat().map((part) => ({ ...rest, ...(typeof part === "string" ? { type: "text", text: part } : part) })),
  );
  return [...tools, ...system, ...blocks].map(({ cache_control, ...block }) => ({
    text: JSON.stringify(block),
    isMarked: Boolean(cache_control),
    signature: block.signature,
  }));
}

const keyOf = (prompt) => hashOf(prompt.map(({ text }) => text));

/** Claude writes its cache at marks only, and from each looks back twenty blocks for an earlier write. */
function claudeCache() {
  const written = new Set();
  return (body) => {
    const prompt = promptOf(body);
    const ends = prompt.flatMap(({ isMarked }, at) => (isMarked ? at + 1 : []));
    const looks = ends.flatMap((end) => Array.from({ length: Math.min(20, end) }, (_, back) => end - back));
    const hit = Math.max(0, ...looks.filter((end) => written.has(body.model + keyOf(prompt.slice(0, end)))));
    for (const end of ends) written.add(body.model + keyOf(prompt.slice(0, end)));
    const size = (from, to?) => prompt.slice(from, to).reduce((sum, { text }) => sum + tokens(text), 0);
    const last = Math.max(hit, ...ends);
    return { read: size(0, hit), written: size(hit, last), rest: size(last) };
  };
}

const openAiRefusal = (body) =>
  first(
    "temperature" in body &&
      invalid("Unsupported parameter: 'temperature' is not supported with this model.", { param: "temperature" }),
    hasBadName(body) &&
      invalid(
        "Invalid 'tools[0].name': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.",
        { param: "tools[0].name", code: "invalid_value" },
      ),
    anyRoot(body, ["anyOf", "oneOf", "allOf", "enum", "const", "not"]) &&
      invalid(
        "Invalid schema for function 'look': schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'const'/'not' at the top level.",
      ),
    anyPart(body, ({ type, items }) => type === "array" && !items) &&
      invalid("Invalid schema for function 'look': In context=('properties', 'a'), array schema missing items."),
  );

function openai() {
  const issued = new Set();
  return {
    refuse: ({ body, path }) =>
      first(
        openAiRefusal(body),
        !path.endsWith("responses") &&
          invalid(
            `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
            { param: "reasoning_effort" },
          ),
        body.input?.some(({ call_id = "" }) => call_id.length > 64) &&
          invalid(
            "Invalid 'input[1].call_id': string too long. Expected a string with maximum length 64, but got a string with length 85 instead.",
            { code: "string_above_max_length" },
          ),
        body.input?.some(({ type, encrypted_content }) => type === "reasoning" && !issued.has(encrypted_content)) &&
          invalid(
            "The encrypted content for item rs_1 could not be verified. Reason: Encrypted content could not be decrypted or parsed.",
            { code: "invalid_encrypted_content" },
          ),
      ),
    add() {
      const encrypted_content = crypto.randomUUID();
      issued.add(encrypted_content);
      return { reasoning: [{ type: "reasoning", id: `rs_${issued.size}`, summary: [], encrypted_content }] };
    },
  };
}

function anthropic() {
  const cache = claudeCache();
  const account = crypto.randomUUID();
  /** A thinking block holds for its model, and only after the prompt that it followed. */
  const sign = (model, before) => hashOf([account, model, keyOf(before)]);
  const refusal = (message, status = 400, type = "invalid_request_error") =>
    message && http(status, { type: "error", error: { type, message }, request_id: "req_1" });
  function fault(body) {
    const prompt = promptOf(body);
    const blocks = body.messages.flatMap(({ content }) =>
      content.flatMap((block) => [block, ...(block.content ?? [])]),
    );
    const names = specsOf(body).map(({ name }) => name);
    return first(
      !body.max_tokens && "max_tokens: Field required",
      "temperature" in body && "`temperature` is deprecated for this model.",
      body.messages.some(({ role }) => role === "system") &&
        'messages: Unexpected role "system". The Messages API accepts a top-level `system` parameter, not "system" as an input message role.',
      body.messages.at(-1).role !== "user" &&
        "This model does not support assistant message prefill. The conversation must end with a user message.",
      answersOf(body).some(({ content }) => content.at(-1).type.endsWith("thinking")) &&
        "messages.1: The final block in an assistant message cannot be `thinking`.",
      blocks.some(({ text }) => text?.trim() === "") &&
        "messages: text content blocks must contain non-whitespace text",
      blocks.some(({ type, id }) => type === "tool_use" && !/^[\w-]+$/.test(id)) &&
        "messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
      prompt.filter(({ isMarked }) => isMarked).length > 4 &&
        "A maximum of 4 blocks with cache_control may be provided. Found 5.",
      hasBadName(body) && "tools.0.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'",
      new Set(names).size < names.length && "tools: Tool names must be unique.",
      anyRoot(body, ["anyOf", "oneOf", "allOf"]) &&
        "tools.0.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level",
      anyPart(body, ({ properties = {} }) => Object.keys(properties).some((key) => !/^[\w.-]{1,64}$/.test(key))) &&
        "tools.0.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
      anyPart(body, (part) => [part.required, part.exclusiveMinimum].includes(true) || Array.isArray(part.items)) &&
        "tools.0.custom.input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12",
      prompt.some(({ signature }, at) => signature && signature !== sign(body.model, prompt.slice(0, at))) &&
        'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation. Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".',
    );
  }
  return {
    refuse: ({ body, headers }) =>
      first(
        headers.authorization !== `Bearer ${KEY}` && refusal("Invalid bearer token", 401, "authentication_error"),
        refusal(!headers["anthropic-version"] ? "anthropic-version: header is required" : fault(body)),
      ),
    add({ body }) {
      const { read, written, rest } = cache(body);
      const thinking = { type: "thinking", thinking: "Hmm.", signature: sign(body.model, promptOf(body)) };
      return {
        idPrefix: "toolu_",
        reasoning: [thinking, { type: "redacted_thinking", data: "sealed" }],
        usage: { input_tokens: rest, cache_read_input_tokens: read, cache_creation_input_tokens: written },
      };
    },
  };
}

const GEMINI_WORDS = /^(?:type|description|nullable|enum|properties|required|items|anyOf|(?:min|max)(?:imum|Items))$/;

const DECLARED = "* GenerateContentRequest.tools[0].function_declarations[0]";

function gemini() {
  const issued = new Set(["skip_thought_signature_validator"]);
  const signatureOf = (made) => made?.extra_content?.google.thought_signature;
  const fault = (body) =>
    first(
      anyPart(body, (part) => Object.keys(part).some((word) => !GEMINI_WORDS.test(word)) || Array.isArray(part.type)) &&
        `Invalid JSON payload received. Unknown name "additionalProperties" at 'tools[0].function_declarations[0].parameters': Cannot find field.`,
      anyPart(body, (part) => part.enum?.includes("")) &&
        `${DECLARED}.parameters.properties[a].enum[0]: cannot be empty`,
      anyPart(body, (part) => part.enum?.some((value) => typeof value !== "string")) &&
        "Invalid value at 'tools[0].function_declarations[0].parameters.properties[0].value.enum[0]' (TYPE_STRING)",
      anyPart(body, ({ type, items, anyOf }) => (type === "array" && !items) || !(type || anyOf)) &&
        `${DECLARED}.parameters.properties[a].items: missing field.`,
      anyPart(body, ({ required = [], properties = {} }) => required.some((name) => !(name in properties))) &&
        `${DECLARED}.parameters.required[0]: property is not defined`,
      anyPart(body, (part) => part.anyOf && Object.keys(part).length > 1) &&
        "Unable to submit request because `look` functionDeclaration `parameters.a` schema specified other fields alongside any_of. When using any_of, it must be the only field set.",
      specsOf(body).some(({ name }) => !/^[a-z_][\w.:-]{0,63}$/i.test(name)) &&
        `${DECLARED}.name: Invalid function name. Must start with a letter or an underscore. Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes (-), with a maximum length of 64.`,
      answersOf(body).some(({ tool_calls }) => tool_calls && !signatureOf(tool_calls[0])) &&
        "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, and missing thought_signature may lead to degraded model performance.",
      callsOf(body).some((made) => signatureOf(made) && !issued.has(signatureOf(made))) &&
        "Corrupted thought signature.",
    );
  return {
    refuse: ({ body }) =>
      fault(body) && http(400, [{ error: { code: 400, message: fault(body), status: "INVALID_ARGUMENT" } }]),
    add() {
      const thought_signature = crypto.randomUUID();
      issued.add(thought_signature);
      return { firstCall: { extra_content: { google: { thought_signature } } } };
    },
  };
}

const reasoner = (complaint, idPrefix?) => () => ({
  refuse: ({ body }) =>
    first(answersOf(body).some(({ reasoning_content }) => !reasoning_content) && invalid(complaint)),
  add: () => ({ message: { reasoning_content: "Hmm." }, idPrefix }),
});

const mistral = () => ({
  refuse: ({ body }) =>
    first(
      body.stream_options &&
        http(422, {
          object: "error",
          message: {
            detail: [
              { type: "extra_forbidden", loc: ["body", "stream_options"], msg: "Extra inputs are not permitted" },
            ],
          },
        }),
      callsOf(body).some(({ id }) => !/^[a-z\d]{9}$/i.test(id)) &&
        http(400, {
          object: "error",
          message: "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.",
          type: "invalid_function_call",
          code: "3280",
        }),
      body.messages.some(({ role }, at) => role === "user" && body.messages[at - 1]?.role === "tool") &&
        http(400, {
          object: "error",
          message: "Unexpected role 'user' after role 'tool'",
          type: "invalid_request_message_order",
          code: "3230",
        }),
    ),
});

const llamacpp = () => ({
  refuse: ({ body }) =>
    first(
      anyPart(
        body,
        ({ pattern, maxLength, maxItems, $ref }) => pattern || $ref || maxLength > 2000 || maxItems > 2000,
      ) && invalid("Failed to initialize samplers: failed to parse grammar"),
    ),
  add: () => ({ message: { reasoning_content: "Hmm." } }),
});

const ollama = () => ({
  refuse: ({ body }) =>
    first(
      anyPart(body, ({ properties = {} }) => Object.values(properties).some((part) => typeof part !== "object")) &&
        invalid(
          "json: cannot unmarshal bool into Go struct field ToolFunctionParameters.tools.function.parameters.properties of type api.ToolProperty",
        ),
      anyPart(body, ({ required = [] }) => !Array.isArray(required)) &&
        invalid("json: cannot unmarshal object into Go struct field ToolProperty.required of type []string"),
    ),
  add: () => ({ message: { reasoning: "Hmm." } }),
});

const openrouter = () => ({
  add: () => ({ message: { reasoning_details: [{ type: "reasoning.text", text: "Hmm.", signature: "signed" }] } }),
});

const KEY = "key-of-the-provider";

/** Each with the preset that an admin would choose for it. */
export const PROVIDERS = {
  OpenAI: ["openai", openai],
  Azure: ["azure", openai],
  Anthropic: ["anthropic", anthropic],
  Gemini: ["gemini", gemini],
  "Gemini behind a gateway": ["compatible", gemini],
  OpenRouter: ["openrouter", openrouter, "anthropic/claude"],
  Ollama: ["ollama", ollama],
  "llama.cpp": ["llamacpp", llamacpp],
  vLLM: ["vllm", () => ({ add: ollama().add })],
  DeepSeek: ["compatible", reasoner("The `reasoning_content` in the thinking mode must be passed back to the API.")],
  Kimi: [
    "compatible",
    reasoner(
      "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2",
      "functions.look:",
    ),
  ],
  Mistral: ["compatible", mistral],
};

/** `envAt("HEDDLE_STRONG_")` is the settings of a tier on it. `refused` has each call that it refused. */
export async function startProvider(name) {
  const [preset, create, modelName = "test-strong"] = PROVIDERS[name];
  const { refuse, add } = create();
  const refused = [];
  const model = await startModel({
    add,
    refuse(call) {
      const refusal = refuse?.(call);
      if (refusal) refused.push(call);
      return refusal;
    },
  });
  const envAt = (prefix) => ({
    [`${prefix}PROVIDER`]: preset,
    [`${prefix}BASE_URL`]: model.env.OPENAI_BASE_URL,
    [`${prefix}API_KEY`]: KEY,
    [`${prefix}MODEL`]: modelName,
  });
  return Object.assign(model, { envAt, refused });
}
