import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cutOff, filtered, http, tool } from "../../support/model.ts";
import { ODD_SCHEMAS } from "../../support/odd-schemas.ts";
import { PROVIDERS, promptOf, startProvider } from "../../support/providers.ts";
import { connect, TOOLS, user } from "./harness.ts";

const NAMES = Object.keys(PROVIDERS);
const opening = () => [{ role: "system", text: "Be brief." }, user("Hello")];

/** `step` asks once, and adds the answer to `messages` as a journal would, with a result for each of its calls. */
async function on(name, settings = {}) {
  const model = await startProvider(name);
  model.script = () => ["Looking.", tool("look", { a: 1 }), tool("look")];
  const connected = connect({ ...model.envAt("HEDDLE_STRONG_"), ...settings });
  async function step(messages, request = {}) {
    const { answer, usage } = await connected.ask({ messages, tools: TOOLS, ...request });
    messages.push(JSON.parse(JSON.stringify({ role: "assistant", ...answer })));
    messages.push(...answer.calls.map(({ id }) => ({ role: "tool", callId: id, text: "Seen." })));
    return { answer, usage };
  }
  return { model, step, ...connected };
}

const textOf = ({ body }) => promptOf(body).map(({ text }) => text);

describe.each(NAMES)("%s", (name) => {
  test("holds a conversation, gets its reasoning back, and is sent each prompt as the start of the next", async () => {
    const { model, step } = await on(name, { HEDDLE_STRONG_TEMPERATURE: "0.2" });
    const messages = opening();
    const { answer } = await step(messages);
    expect(answer).toMatchObject({ text: "Looking.", cutOff: false, calls: [{ args: '{"a":1}' }, { args: "{}" }] });
    await step(messages);
    const learnedFrom = model.refused.length;
    await step(messages);
    messages.push(user("And this"));
    model.script = () => "Done.";
    expect((await step(messages)).answer).toMatchObject({ text: "Done.", calls: [] });

    expect(model.refused).toHaveLength(learnedFrom);
    const [before, last] = model.calls.slice(-2).map(textOf);
    expect(last.slice(0, before.length)).toEqual(before);
    expect(model.calls.at(-1)).toMatchObject({ called: Array(6).fill("look"), last: "And this" });
    expect(last.filter((block) => /Hmm\.|encrypted_content|thought_signature":"(?!skip)/.test(block))).toHaveLength(
      name === "Mistral" ? 0 : 3,
    );
    expect(model.calls.at(-1).body.temperature).toBe(/OpenAI|Azure|Anthropic/.test(name) ? undefined : 0.2);
  });

  test("goes on with a conversation that every provider has had a turn in, itself on another account too", async () => {
    const messages = opening();
    for (const other of ["Kimi", "Anthropic", "OpenAI", "Gemini", name]) await (await on(other)).step(messages);
    const { model, step } = await on(name);
    await step(messages);
    const learnedFrom = model.refused.length;
    await step(messages);
    expect([model.refused.length, model.calls.at(-1).called.length]).toEqual([learnedFrom, 12]);
  });

  test("takes every odd schema, and its calls come back as the tools would have them", async () => {
    const { model, ask } = await on(name);
    const odd = Object.entries(ODD_SCHEMAS).map(([name, parameters]) => ({ name, description: "Odd.", parameters }));
    const tools = [...odd, odd[0], { ...TOOLS[0], name: "files/read.v2" }];
    model.script = ({ body }) => {
      const shown = body.tools.map((spec) => spec.function ?? spec).find((spec) => spec.name === "names");
      const [filter, size] = Object.keys((shown.parameters ?? shown.input_schema).properties);
      return [
        tool("names", { [filter]: "a", [size]: 5 }),
        tool("open", { labels: '{"a":"b"}' }),
        tool("files_read_v2"),
      ];
    };
    expect((await ask({ tools })).answer.calls).toMatchObject([
      { args: '{"$filter":"a","page[size]":5}' },
      { args: '{"labels":{"a":"b"}}' },
      { name: "files/read.v2" },
    ]);
    expect(model.refused.filter(({ body }) => name !== "Mistral" || !body.stream_options)).toHaveLength(
      name.endsWith("gateway") ? 1 : 0,
    );
  });

  test("is sent no blank text, nor half a character", async () => {
    const { model, step } = await on(name);
    const messages = [user("\ud83d")];
    model.script = () => cutOff([]);
    await step(messages);
    model.script = () => ["\n", tool("look")];
    messages.push(user("Again"));
    await step(messages);
    messages.at(-1).text = "";
    await step(messages);
    expect(model.calls.at(-1).text).toContain("\ufffd\n(no answer)\nAgain");
  });

  test("passes off no answer as whole that was filtered or cut off", async () => {
    const { model, ask } = await on(name);
    model.script = () => filtered(["Half an", tool("look")]);
    await expect(ask()).rejects.toMatchObject({ kind: "filtered" });
    model.script = () => cutOff(["Half an", tool("look", { a: 1 }), tool("look", { a: ["closed by the server"] })]);
    const { answer } = await ask();
    expect(answer).toMatchObject({
      cutOff: true,
      calls: [{ args: '{"a":1}' }, { args: '{"a":["closed by the server"' }],
    });
  });

  test("takes over from a server that fails in mid-conversation", async () => {
    const second = await startProvider(name);
    const { model, step } = await on("Anthropic", second.envAt("HEDDLE_FALLBACK_STRONG_"));
    const messages = opening();
    await step(messages);
    model.script = () => http(402, { type: "error", error: { type: "billing_error", message: "No credit." } });
    expect((await step(messages)).answer.text).toBe("An answer.");
    expect(JSON.stringify(second.calls.at(-1).body)).not.toContain("Hmm.");
  });
});

describe("Claude", () => {
  test("reads all but the latest Step from its cache, however many calls that had", async () => {
    const { model, step } = await on("Anthropic");
    model.script = () => Array(15).fill(tool("look"));
    const messages = opening();
    const usages = [];
    while (usages.length < 4) usages.push((await step(messages)).usage);
    // A question that may be the only one has its system prompt cached, and nothing else.
    expect(usages[0].cacheWriteTokens).toBeLessThan(usages[0].inputTokens);
    expect(usages[1].cachedTokens).toBe(usages[0].cacheWriteTokens);
    expect(usages[3].cachedTokens).toBe(usages[2].inputTokens);
    expect(usages[3].cacheWriteTokens).toBe(usages[3].inputTokens - usages[2].inputTokens);
  });

  test("gets its thinking back in order, until the prompt before it changes, and all that it thinks after", async () => {
    const { model, step } = await on("Anthropic");
    const typesSent = () =>
      model.calls
        .at(-1)
        .body.messages.filter(({ role }) => role === "assistant")
        .map(({ content }) => content.map(({ type }) => type).join(" "));
    const [bare, whole] = ["text tool_use tool_use", "thinking redacted_thinking text tool_use tool_use"];
    const messages = opening();
    await step(messages);
    await step(messages);
    expect([typesSent(), model.refused.length]).toEqual([[whole], 0]);
    const tools = [...TOOLS, { ...TOOLS[0], name: "loaded" }];
    await step(messages, { tools });
    await step(messages, { tools });
    expect([typesSent(), model.refused.length]).toEqual([[bare, bare, whole], 1]);
  });

  test("is sent no key from the process's environment", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]) vi.stubEnv(name, "private");
    const { model, ask } = await on("Anthropic", { HEDDLE_STRONG_API_KEY: "" });
    await expect(ask()).rejects.toMatchObject({
      kind: "authentication",
      detail: expect.stringContaining("401 Invalid bearer token"),
    });
    expect(JSON.stringify(model.calls)).not.toContain("private");
  });

  test.each([
    ["anthropic/claude", 3],
    ["another", 0],
  ])("on OpenRouter, %s gets %i marks for its cache", async (asked, marks) => {
    const { model, step } = await on("OpenRouter");
    const messages = opening();
    await step(messages, { model: asked });
    await step(messages, { model: asked });
    expect(promptOf(model.calls[1].body).filter(({ isMarked }) => isMarked)).toHaveLength(marks);
  });
});
