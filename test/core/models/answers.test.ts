import nock from "nock";
import { describe, expect, onTestFinished, test } from "vitest";
import { estimateTokens } from "../../../core/models/tokens.ts";
import { http, tool } from "../../support/model.ts";
import { after, connect, saying, setUp, TOOLS, user } from "./harness.ts";

describe.each(["chat", "responses", "messages"])("the %s API", (api) => {
  const start = () => setUp({ HEDDLE_FAST_API: api });

  test.each(['{"a": "cut of', "[1]", '{"a": """x"""}'])("hands on the arguments %j, and resends them", async (args) => {
    const { model, ask } = await start();
    model.script = () => tool("look", args);
    const { answer } = await ask();
    expect(answer).toMatchObject({ calls: [{ args }] });
    await ask({ messages: after(answer) });
    expect(JSON.parse(model.calls[1].messages[1].tool_calls[0].function.arguments)).toEqual({ invalid_json: args });
  });
});

test("mends missing and repeated ids, and arguments that are no string", async () => {
  const { model, ask } = await setUp();
  const calls = [[undefined, { a: 1 }], ["0", ""], ["0"]].map(([id, args]) => ({
    id,
    function: { name: "functions.look", arguments: args },
  }));
  model.script = () => saying({ tool_calls: calls });
  const first = (await ask()).answer;
  const second = (await ask({ messages: after(first) })).answer;
  expect(first.calls.map(({ args }) => args)).toEqual(['{"a":1}', "{}", "{}"]);
  expect(new Set([...first.calls, ...second.calls].map(({ id }) => id).filter(Boolean)).size).toBe(6);
  expect(model.calls[1].called[0]).toBe("functions_look");
});

test.each([
  [{ content: "\n<think>\nHmm.\n</think>\n\nYes." }, "Yes."],
  [{ content: "Hmm.\n</think>\n\nYes." }, "Yes."],
  [{ content: "<think>Hmm, and never done" }, ""],
  [{ content: "Strip `<think>a</think>` first." }, "Strip `<think>a</think>` first."],
  [{ content: "It ends at `</think>`." }, "It ends at `</think>`."],
  [{ content: [{ type: "thinking" }, { type: "text", text: "Yes." }] }, "Yes."],
  [{ content: null, refusal: "No." }, "No."],
  [{ content: null, tool_calls: null }, ""],
])("reads %j as %j", async (message, text) => {
  const { model, ask } = await setUp();
  model.script = () => saying(message);
  expect((await ask()).answer.text).toBe(text);
});

test("estimates missing usage", async () => {
  const { model, ask } = await setUp();
  model.script = () => saying({ content: "word ".repeat(100) });
  const { usage } = await ask({ messages: [user("word ".repeat(1000))] });
  expect(usage.inputTokens).toBeGreaterThan(1000);
  expect(usage.outputTokens).toBeGreaterThan(100);
  expect(estimateTokens("织布机上的综线")).toBe(7);
});

test("counts reasoning that a server reports only in its total", async () => {
  const { model, ask } = await setUp();
  const usage = { prompt_tokens: 20, completion_tokens: 5, total_tokens: 925 };
  model.script = () => saying({ content: "Yes." }, { usage });
  expect((await ask()).usage).toMatchObject({ inputTokens: 20, outputTokens: 905 });
});

test.each([
  [500, "Jinja Exception: After the optional system message, conversation roles must alternate user and assistant"],
  [400, "Unexpected role 'user' after role 'tool'"],
  [400, "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."],
  [400, "Invalid 'messages[2].tool_calls[0].id': string too long."],
])("after a %i that says %j, sends that model its history in strict turns", async (status, message) => {
  const { model, ask } = await setUp();
  const messages = [user("First"), ...after({ text: "", calls: [{ id: "call_1", name: "look", args: "{}" }] })];
  model.script = ({ body }) => (body.messages[1].role === "user" ? http(status, { error: { message } }) : "Yes.");
  await ask({ messages });
  await ask({ messages });
  expect(model.calls).toHaveLength(3);
  const sent = model.calls[2].body.messages;
  expect(sent).toMatchObject([
    { role: "user", content: "First\n\nHello" },
    { role: "assistant", tool_calls: [{ id: expect.stringMatching(/^[a-z\d]{9}$/) }] },
    { role: "tool", tool_call_id: sent[1].tool_calls[0].id },
    { role: "assistant" },
    { role: "user", content: "Go on" },
  ]);
});

test("warns when the server counts far less than it was sent", async () => {
  const { model, ask, logged } = await setUp();
  const messages = [user("word ".repeat(20_000))];
  await ask({ messages });
  expect(logged).toEqual([]);
  model.script = () => saying({ content: "Yes." }, { usage: { prompt_tokens: 4096 } });
  await ask({ messages });
  expect(logged).toMatchObject([{ msg: expect.stringContaining("HEDDLE_FAST_CONTEXT_TOKENS") }]);
});

test.each([
  ["chat", "max_tokens", { max_completion_tokens: 8192 }],
  ["responses", "include", { max_output_tokens: 8192 }],
])("on %s, learns that a model refuses %s", async (api, param, sent) => {
  const { model, ask } = await setUp({ HEDDLE_FAST_API: api });
  model.script = ({ body }) =>
    param in body ? http(400, { error: { param, code: "unsupported_parameter" } }) : "Yes.";
  await ask();
  await ask();
  expect(model.calls.map(({ body }) => param in body)).toEqual([true, false, false]);
  expect(model.calls[2].body).toMatchObject(sent);
});

describe("OpenAI itself", () => {
  const env = { OPENAI_API_KEY: "hosted-key", HEDDLE_STRONG_MODEL: "gpt" };

  function intercept(path, reply) {
    const bodies = [];
    nock.disableNetConnect();
    nock("https://api.openai.com", { reqheaders: { authorization: "Bearer hosted-key" } })
      .persist()
      .post(path, (body) => bodies.push(body) > 0)
      .reply(200, reply);
    onTestFinished(() => {
      nock.cleanAll();
      nock.enableNetConnect();
    });
    return bodies;
  }

  test("is asked through Responses, stores nothing, and gets its reasoning back", async () => {
    const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };
    const call = { type: "function_call", call_id: "call_1", name: "look", arguments: "{}" };
    const said = { type: "message", phase: "commentary", content: [{ type: "output_text", text: "Looking." }] };
    const bodies = intercept("/v1/responses", {
      object: "response",
      output: [reasoning, { type: "reasoning", id: "rs_2" }, said, { ...call, id: "fc_1" }],
      usage: { input_tokens: 90, input_tokens_details: { cached_tokens: 60 }, output_tokens: 7 },
    });
    const { ask } = connect(env);
    const { answer, usage } = await ask();
    await ask({ messages: after(answer), tools: TOOLS });
    expect(usage).toEqual({ inputTokens: 90, cachedTokens: 60, outputTokens: 7 });
    expect(bodies.at(-1)).toEqual({
      model: "gpt",
      store: false,
      stream: true,
      include: ["reasoning.encrypted_content"],
      max_output_tokens: 16_384,
      tools: [{ type: "function", strict: false, ...TOOLS[0] }],
      input: [
        { role: "user", content: "Hello" },
        reasoning,
        { type: "message", role: "assistant", content: "Looking.", phase: "commentary" },
        call,
        { type: "function_call_output", call_id: "call_1", output: "Seen." },
        { role: "user", content: "Go on" },
      ],
    });
  });

  test("transcribes with its own model", () => {
    expect(connect(env).models.transcriber.model).toBe("gpt-transcribe");
  });

  test("gets max_completion_tokens on Chat Completions", async () => {
    const counted = { prompt_tokens: 9, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 4 } };
    const bodies = intercept("/v1/chat/completions", saying({ content: "Yes." }, { usage: counted }).body);
    const { usage } = await connect({ ...env, HEDDLE_STRONG_API: "chat" }).ask();
    expect(usage).toEqual({ inputTokens: 9, cachedTokens: 4, outputTokens: 2 });
    expect(Object.keys(bodies[0])).toEqual(["model", "messages", "max_completion_tokens", "stream", "stream_options"]);
  });
});
