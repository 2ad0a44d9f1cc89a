import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { http, paced, sse, startModel, streamed, tool } from "../../support/model.ts";
import { chunk } from "../../support/model-wire.ts";
import { after, setUp } from "./harness.ts";

const STOP = chunk({}, "stop");

async function listening(settings) {
  const { ask, ...rest } = await setUp(settings);
  const heard = [];
  return { ...rest, heard, ask: (request) => ask({ onText: (text) => heard.push(text), ...request }) };
}

async function* breakingOff(heard) {
  yield "Half an";
  await expect.poll(() => heard).toContain("Half an");
  throw new Error("cut");
}

describe.each(["chat", "responses", "messages"])("a stream of the %s API", (api) => {
  const start = (settings) => listening({ HEDDLE_FAST_API: api, ...settings });

  test("tells of its words as they come, and may outlast the limit on silence", async () => {
    const { model, ask, heard } = await start({ HEDDLE_FAST_TIMEOUT_SECONDS: "1" });
    model.script = () => paced("a b c d e f", 200);
    expect((await ask()).answer.text).toBe("a b c d e f");
    expect(heard).toEqual(["a", "a b", "a b c", "a b c d", "a b c d e", "a b c d e f"]);
    expect(model.calls).toHaveLength(1);
  });

  test("takes its words back when it breaks off, and begins again", async () => {
    const { model, ask, heard } = await start();
    model.script = () => (model.calls.length === 1 ? streamed(breakingOff(heard)) : ["Whole", tool("look")]);
    expect((await ask()).answer).toMatchObject({ text: "Whole", calls: [{ name: "look" }] });
    expect(heard).toEqual(["Half an", "", "Whole"]);
  });

  test("is not asked of a model that refuses it", async () => {
    const { model, ask } = await start();
    model.script = ({ body }) => (body.stream ? http(400, { error: { param: "stream" } }) : "Yes.");
    await ask();
    expect((await ask()).answer.text).toBe("Yes.");
    expect(model.calls.map(({ body }) => body.stream)).toEqual([true, false, false]);
  });
});

test("the second server's words take the place of the first's", async () => {
  const second = await startModel();
  const { model, ask, heard } = await listening({
    HEDDLE_FALLBACK_BASE_URL: second.env.OPENAI_BASE_URL,
    HEDDLE_FALLBACK_FAST_MODEL: "other",
  });
  model.script = () => sse([chunk({ content: "Half" }), ": wait\n\n", { error: { code: 402 } }]);
  await ask();
  expect(heard.slice(-3)).toEqual(["Half", "", "An answer."]);
});

test.each([
  ["chat", [chunk({ content: "Half an" })]],
  ["chat", [chunk({ content: "Half an" }), "data: [DONE]\n\n"]],
  ["chat", [chunk({ content: "Half an" }), 'data: {"choices": [{"del']],
  ["chat", [chunk({ content: "Half an" }), chunk({}, "error")]],
  ["chat", [chunk({ content: "Half an" }), { error: { code: 502, message: "Upstream failed" } }, STOP]],
  ["chat", []],
  ["responses", [{ type: "response.output_text.delta", delta: "Half an" }]],
  ["responses", [{ type: "response.failed", response: { output: [] } }]],
  ["chat", [chunk({ content: "Half an" }, "insufficient_system_resource")]],
  ["messages", [{ type: "content_block_start", index: 0, content_block: { type: "text", text: "Half an" } }]],
  ["messages", [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }]],
])("on %s, %j is no answer", async (api, events) => {
  const { model, ask } = await setUp({ HEDDLE_FAST_API: api });
  model.script = () => (model.calls.length === 1 ? sse(events) : "Whole.");
  expect((await ask()).answer.text).toBe("Whole.");
});

test.each([
  ["chat", { error: { code: "context_length_exceeded" } }],
  ["chat", { choices: [{ delta: {}, error: { code: "context_length_exceeded" } }] }],
  ["responses", { type: "error", code: "context_length_exceeded" }],
  ["responses", { type: "response.failed", response: { error: { code: "context_length_exceeded" } } }],
])("on %s, the error in %j keeps its kind", async (api, event) => {
  const { model, ask } = await setUp({ HEDDLE_FAST_API: api });
  model.script = () => sse([event]);
  await expect(ask()).rejects.toMatchObject({ kind: "context_too_long" });
});

test.each([
  ["falls silent", ": hello\n\n", 3000, "silent for 1 s"],
  ["never ends", ": still here\n\n", 100, "still answering after 6 s"],
  ["floods", `: ${"x".repeat(1e6)}\n\n`, 0, "far past its limit"],
])("a stream that %s is given up", async (_, event, pauseMs, said) => {
  const { model, ask, logged } = await setUp({ HEDDLE_FAST_TIMEOUT_SECONDS: "1" });
  async function* endless() {
    for (;;) {
      yield event;
      await sleep(pauseMs);
    }
  }
  model.script = () => (model.calls.length === 1 ? sse(endless()) : "Yes.");
  expect((await ask()).answer.text).toBe("Yes.");
  expect(logged[0].msg).toContain(said);
});

const piece = (index, id, name, args) => chunk({ tool_calls: [{ index, id, function: { name, arguments: args } }] });
const [A, B, none] = ['{"a":1}', '{"b":2}', undefined];

test.each([
  [
    "in turns",
    [piece(0, "x", "look", ""), piece(1, "y", "look", '{"b"'), piece(0, none, none, A), piece(1, "", "", ":2}")],
  ],
  ["whole, with no index", [piece(none, "x", "look", A), piece(none, "y", "look", B)]],
  ["whole, with no index and no id", [piece(none, "", "look", { a: 1 }), piece(none, "", "look", B)]],
  ["all under one index", [piece(0, "x", "look", A), piece(0, "y", "look", '{"b"'), piece(0, none, none, ":2}")]],
  [
    "with the name in each piece",
    [piece(0, "x", "look", '{"a"'), piece(0, "x", "look", ":1}"), piece(1, "y", "look", B)],
  ],
])("reads calls that come %s", async (_, events) => {
  const { model, ask } = await setUp();
  model.script = () => sse([...events, STOP]);
  expect((await ask()).answer.calls).toMatchObject([A, B].map((args) => ({ name: "look", args })));
});

test("puts reasoning together, shows none of it, and gives it back", async () => {
  const { model, ask, heard } = await listening();
  const thought = (text, rest) => ({ type: "reasoning.text", index: 0, text, ...rest });
  const sealed = { type: "reasoning.encrypted", data: "sealed" };
  const signed = { id: "a", function: { name: "look", arguments: "{}" }, extra_content: { signature: "s" } };
  model.script = () =>
    sse([
      chunk({ reasoning_content: "Hm", reasoning_details: [thought("Hm")] }),
      chunk({ reasoning_content: "m.", reasoning_details: [thought("m."), thought("", { signature: "z" }), sealed] }),
      chunk({ content: "Yes.", reasoning_content: null, tool_calls: [signed] }, "tool_calls"),
      `data: ${JSON.stringify({ choices: [], usage: { prompt_tokens: 9, completion_tokens: 4 } })}`,
    ]);
  const { answer, usage } = await ask();
  expect([heard, usage]).toEqual([["Yes."], { inputTokens: 9, cachedTokens: 0, outputTokens: 4 }]);
  await ask({ messages: after(answer) });
  expect(model.calls[1].messages[1]).toMatchObject({
    reasoning_content: "Hmm.",
    reasoning_details: [thought("Hmm.", { signature: "z" }), sealed],
    tool_calls: [signed],
  });
});

test("shows no thought in tags, nor one that is never opened once the model is known for that", async () => {
  const { model, ask, heard } = await listening();
  model.script = () => ["\n<thi", "nk>Hmm", ".</think>", "\n\nYes", "."];
  await ask();
  expect(heard.splice(0)).toEqual(["Yes", "Yes."]);
  model.script = () => ["Hmm.", "\n</think>", "Yes."];
  await ask();
  await ask();
  expect(heard).toEqual(["Hmm.", "", "Yes.", "Yes."]);
});
