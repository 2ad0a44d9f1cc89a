const [WIDTH, HIDDEN, HEADS] = [32, 64, 1];
const TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const ALIGNMENT = 32;
const OPENING = "<tool_call>\n";

/** ChatML, with tool calls as Hermes writes them. */
const TEMPLATE = `{%- if tools %}<|im_start|>system
<tools>{% for tool in tools %}{{ tool | tojson }}{% endfor %}</tools>
Call one as <tool_call>{"name": NAME, "arguments": ARGUMENTS}</tool_call><|im_end|>
{% endif %}{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

const bytesOf = (array) => Buffer.from(array.buffer);
const WRITERS = {
  u32: (value) => bytesOf(Uint32Array.of(value)),
  i32: (value) => bytesOf(Int32Array.of(value)),
  u64: (value) => bytesOf(BigUint64Array.of(BigInt(value))),
  f32: (value) => bytesOf(Float32Array.of(value)),
  bool: (value) => Buffer.of(Number(value)),
  string: (value) => Buffer.concat([WRITERS.u64(Buffer.byteLength(value)), Buffer.from(value)]),
};
const { u32, u64, string } = WRITERS;

/**
 * A Llama of one layer with seeded random weights, in GGUF version 3, which reads a byte to a token. A few weights are
 * set, so that it babbles in printable ASCII without end. One that `calls` opens a tool call at the start of a line,
 * and ends as soon as it may: all between is the work of the server's grammar.
 */
export function tinyGguf({ calls = false } = {}): Buffer {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const tokens = ["<unk>", "<|im_start|>", "<|im_end|>", ...bytes, "▁", OPENING];
  const kinds = [2, 3, 3, ...bytes.map(() => 6), 1, 1];
  const facts = [
    ["general.architecture", "string", "llama"],
    ["llama.context_length", "u32", 32_768],
    ["llama.embedding_length", "u32", WIDTH],
    ["llama.block_count", "u32", 1],
    ["llama.feed_forward_length", "u32", HIDDEN],
    ["llama.attention.head_count", "u32", HEADS],
    ["llama.attention.layer_norm_rms_epsilon", "f32", 1e-5],
    ["tokenizer.ggml.model", "string", "llama"],
    ["tokenizer.ggml.tokens", "string", tokens],
    ["tokenizer.ggml.token_type", "i32", kinds],
    ["tokenizer.ggml.bos_token_id", "u32", 1],
    ["tokenizer.ggml.eos_token_id", "u32", 2],
    ["tokenizer.ggml.add_bos_token", "bool", false],
    ["tokenizer.ggml.add_space_prefix", "bool", false],
    ["tokenizer.chat_template", "string", TEMPLATE],
  ];

  let seed = 1;
  const random = () => ((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5) / 5;
  // Each token leans along the first dimension, and a line break along the second too. The next is scored by those.
  const embedding = (token) => [5, token === "<0x0A>" ? 5 : 0];
  const score = (token) => {
    if (calls && token === OPENING) return [0, 30];
    if (calls && token === "<|im_end|>") return [10, 0];
    if (calls && token === "<0x3C>") return [7, 0];
    return [token > "<0x20>" && token < "<0x7F>" ? 5 : 0, 0];
  };
  const leaning = (weightsOf) => (index) => weightsOf(tokens[Math.floor(index / WIDTH)])[index % WIDTH] ?? random();
  const square = [WIDTH, WIDTH];
  const tensors = [
    ["token_embd", [WIDTH, tokens.length], leaning(embedding)],
    ["output", [WIDTH, tokens.length], leaning(score)],
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => [name, [WIDTH], () => 1]),
    ...["q", "k", "v", "output"].map((name) => [`blk.0.attn_${name}`, square, random]),
    ...["gate", "up"].map((name) => [`blk.0.ffn_${name}`, [WIDTH, HIDDEN], random]),
    ["blk.0.ffn_down", [HIDDEN, WIDTH], random],
  ];

  const head = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(facts.length)];
  for (const [key, type, value] of facts) {
    const typed = Array.isArray(value) ? [u32(TYPES.array), u32(TYPES[type]), u64(value.length)] : [u32(TYPES[type])];
    head.push(string(key), ...typed, ...[value].flat().map(WRITERS[type]));
  }
  const data = [];
  for (const [name, shape, fill] of tensors) {
    head.push(string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(Buffer.concat(data).length));
    data.push(bytesOf(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, index) => fill(index))));
  }
  const header = Buffer.concat(head);
  return Buffer.concat([header, Buffer.alloc(-header.length & (ALIGNMENT - 1)), ...data]);
}
