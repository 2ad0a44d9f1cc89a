import { expect, test } from "vitest";
import { eventually, startHeddle } from "../support/heddle.ts";
import { http, passingTrial, startModel } from "../support/model.ts";
import { barriers, go, openConsole } from "./browser.ts";
import { connectionsOf } from "./operations.ts";

const NO_MODEL = {
  OPENAI_BASE_URL: undefined,
  OPENAI_API_KEY: undefined,
  HEDDLE_FAST_MODEL: undefined,
  HEDDLE_STRONG_MODEL: undefined,
};

test("an admin connects a small local model with a price, and touches no file", { timeout: 600_000 }, async () => {
  const heddle = await startHeddle(NO_MODEL);
  const { model, github, db, services } = heddle;
  const windows = { "qwen3-8b": 8192, "tiny-4k": 4096, "chatty-1b": 8192, "nomic-embed-text": 2048 };
  model.listed = Object.entries(windows).map(([id, max_model_len]) => ({ id, max_model_len }));
  model.script = (call) => (call.body.model === "chatty-1b" ? "Hello!" : passingTrial(() => "I am small.")(call));
  const page = await openConsole(heddle, "/setup");
  const card = page.locator("section", { has: page.getByRole("heading", { name: "Model", exact: true }) });
  async function pick(name) {
    await card.getByLabel("Strong model").first().click();
    await page.getByRole("option", { name }).waitFor();
    expect(await page.getByRole("option", { name: /embed/ }).count()).toBe(0);
    await page.getByRole("option", { name }).click();
  }
  async function save(answer) {
    await card.getByRole("button", { name: "Test and save" }).click();
    await page.getByText(answer).first().waitFor();
  }

  await card.getByLabel("Provider", { exact: true }).selectOption("vLLM");
  expect(await card.getByLabel("Server").inputValue()).toBe("http://localhost:8000/v1");
  await card.getByLabel("Server").fill(model.env.OPENAI_BASE_URL);
  await pick("chatty-1b");
  await save("did not call the tool");
  await pick("tiny-4k");
  await save(/window of 4,096 tokens, and Heddle needs 8,000/);
  expect(await db.storedSettings.count()).toBe(0);

  await pick("qwen3-8b");
  await eventually(() => card.getByLabel("Window").getAttribute("placeholder")).toBe("8,192");

  // What is typed outlasts another admin's model.
  const theirs = await connectionsOf(heddle);
  const values = { OPENAI_BASE_URL: model.env.OPENAI_BASE_URL, HEDDLE_STRONG_MODEL: "theirs" };
  await theirs.save({ name: "model", base: 0, values });
  await card.getByText("theirs", { exact: true }).first().waitFor();
  await save("Save again to put yours in their place");

  await card.getByLabel("Output limit").fill("1.5k");
  await card.getByLabel("Input price").fill("$0,20");
  await save("Give both the input and the output price");
  await card.getByLabel("Output price").fill("1");
  expect(await barriers(page)).toEqual([]);
  await save("qwen3-8b called a tool, used its result, and streamed its answer");
  await card
    .getByText("Window of 8,192 tokens (from the server), answers of up to 1,500 (set by an admin).")
    .first()
    .waitFor();
  await card.getByText("$0.2 in and $1 out for a million tokens (set in the policy).").first().waitFor();
  expect(services.live.policy.models.prices).toEqual({ "qwen3-8b": { input: 0.2, output: 1 } });

  const issue = await github.repo().issue();
  await issue.comment("@heddle who are you?");
  await eventually(() => issue.answers).toEqual(["I am small."]);
  const { inputTokens, outputTokens, microUsd } = await db.modelCall.findFirst();
  expect(Number(microUsd)).toBe(Math.ceil(inputTokens * 0.2 + outputTokens));
  expect(model.calls.at(-1).body).toMatchObject({ model: "qwen3-8b", max_tokens: 1500 });

  model.script = () => "Hello!";
  await card.getByRole("button", { name: "Test", exact: true }).click();
  await card.getByText("failed", { exact: true }).waitFor();
});

test("each tier may have its own server, and a saved key goes to no other", async () => {
  const [heddle, other, third] = await Promise.all([startHeddle(NO_MODEL), startModel(), startModel()]);
  const connections = await connectionsOf(heddle);
  for (const each of [heddle.model, other, third]) each.script = passingTrial(() => "Yes.");
  const [url, otherUrl, thirdUrl] = [heddle.model, other, third].map(({ env }) => env.OPENAI_BASE_URL);
  const strong = { HEDDLE_STRONG_PROVIDER: "compatible", OPENAI_BASE_URL: url, HEDDLE_STRONG_MODEL: "m" };
  const fast = { HEDDLE_FAST_PROVIDER: "vllm", HEDDLE_FAST_BASE_URL: otherUrl, HEDDLE_FAST_MODEL: "m" };
  const keys = { OPENAI_API_KEY: "the-strong-key", HEDDLE_FAST_API_KEY: "the-fast-key" };
  await connections.save({ name: "model", base: 0, values: { ...strong, ...fast, ...keys } });
  const keysSeen = ({ calls }) => [...new Set(calls.map(({ headers }) => headers.authorization))];
  expect([heddle.model, other].map(keysSeen)).toEqual([["Bearer the-strong-key"], ["Bearer the-fast-key"]]);
  expect((await connections.lookUp({ tier: "fast", values: {} })).names).toEqual(["test-fast", "test-strong"]);

  const moves = [
    { OPENAI_BASE_URL: thirdUrl },
    { HEDDLE_FAST_BASE_URL: thirdUrl },
    { HEDDLE_FAST_BASE_URL: "", HEDDLE_FAST_PROVIDER: "" },
  ];
  for (const values of moves) {
    await expect(connections.lookUp({ tier: "fast", values })).rejects.toThrow("not sent to a new address");
    await expect(connections.save({ name: "model", base: 1, values })).rejects.toThrow("not sent to a new address");
  }
  await connections.save({ name: "model", base: 1, values: { OPENAI_BASE_URL: thirdUrl }, forget: ["OPENAI_API_KEY"] });
  expect(keysSeen(third)).toEqual([undefined]);
});

test("what the environment names is not called connected until it is tried", async () => {
  const heddle = await startHeddle({ GITHUB_CLIENT_ID: "Iv1.mistyped", GITHUB_CLIENT_SECRET: "a-secret-never-tried" });
  const connections = await connectionsOf(heddle);
  expect(await connections.list()).toMatchObject({ model: { state: "not_tested" }, signIn: { state: "not_tested" } });
  heddle.model.script = passingTrial(() => "Yes.");
  await connections.test({ name: "model" });
  expect((await connections.list()).model.state).toBe("connected");
});

test("a key for voice notes in the environment does not follow the fast model to a new address", async () => {
  const models = { HEDDLE_FAST_MODEL: undefined, HEDDLE_STRONG_MODEL: undefined };
  const server = { OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined };
  const heddle = await startHeddle({ ...models, ...server, HEDDLE_TRANSCRIPTION_API_KEY: "sk-voice-key" });
  const values = { OPENAI_BASE_URL: heddle.model.env.OPENAI_BASE_URL, HEDDLE_STRONG_MODEL: "test-strong" };
  const saving = (await connectionsOf(heddle)).save({ name: "model", base: 0, values });
  await expect(saving).rejects.toThrow("Set HEDDLE_TRANSCRIPTION_BASE_URL");
});

test("a model that does not stream is not saved", async () => {
  const heddle = await startHeddle(NO_MODEL);
  const connections = await connectionsOf(heddle);
  const passing = passingTrial(() => "Hello.");
  heddle.model.script = async (call) => {
    if (call.called.length === 0) return passing(call);
    return http(200, { choices: [{ message: { content: await passing(call) }, finish_reason: "stop" }] });
  };
  const values = { OPENAI_BASE_URL: heddle.model.env.OPENAI_BASE_URL, HEDDLE_STRONG_MODEL: "whole" };
  await expect(connections.save({ name: "model", base: 0, values })).rejects.toThrow(
    "does not stream. Turn streaming on",
  );
  expect((await connections.list()).model).toMatchObject({ state: "off", isStored: false });
});

test("an admin adds a second server, which takes over, and rests with no first", { timeout: 600_000 }, async () => {
  const heddle = await startHeddle(NO_MODEL);
  const { model, github, services } = heddle;
  const [connections, second] = [await connectionsOf(heddle), await startModel()];
  model.script = passingTrial(() => http(401, { error: { message: "No." } }));
  second.script = passingTrial(() => "I am the second.");
  second.listed = [{ id: "spare", max_model_len: 16_000 }];
  const values = { OPENAI_BASE_URL: model.env.OPENAI_BASE_URL, HEDDLE_STRONG_MODEL: "usual" };
  await connections.save({ name: "model", base: 0, values });

  const page = await openConsole(heddle, "/settings/connections");
  const card = page.locator("section", { has: page.getByRole("heading", { name: "Second model server" }) });
  await card.getByRole("button", { name: "Connect" }).click();
  await card.getByLabel("Provider", { exact: true }).selectOption("vLLM");
  await card.getByLabel("Server").fill(second.env.OPENAI_BASE_URL);
  await card.getByLabel("API key").fill("the-second-servers-key");
  await card.getByLabel("Strong model").first().click();
  await page.getByRole("option", { name: "spare" }).click();
  await eventually(() => card.getByLabel("Window").getAttribute("placeholder")).toBe("16,000");
  expect(await barriers(page)).toEqual([]);
  await card.getByRole("button", { name: "Test and save" }).click();
  await page.getByText("spare called a tool").first().waitFor();

  const issue = await github.repo().issue();
  await issue.comment("@heddle who are you?");
  await eventually(() => issue.answers).toEqual(["I am the second."]);
  expect(JSON.stringify(model.calls.map(({ headers }) => headers))).not.toContain("the-second-servers-key");
  const moved = { HEDDLE_FALLBACK_BASE_URL: model.env.OPENAI_BASE_URL };
  await expect(connections.save({ name: "fallback", base: 1, values: moved })).rejects.toThrow(
    "not sent to a new address",
  );

  // Another admin saves first: nothing of this form is stored or lost, and it can then take their place.
  await card.getByRole("button", { name: "Change" }).click();
  await card.getByLabel("Input price").fill("7");
  await card.getByLabel("Output price").fill("9");
  await connections.save({ name: "fallback", base: 1, values: { HEDDLE_FALLBACK_STRONG_MODEL: "theirs" } });
  await card.getByRole("button", { name: "Test and save" }).click();
  await card.getByText("has changed these settings meanwhile").waitFor();
  await card.getByRole("definition").getByText("theirs").first().waitFor();
  expect(services.live.policy.models.prices).toEqual({});
  await card.getByRole("button", { name: "Test and save" }).click();
  await card.getByRole("button", { name: "Change" }).waitFor();
  expect(services.live.policy.models.prices).toEqual({ spare: { input: 7, output: 9 } });

  second.script = model.script;
  await issue.comment("@heddle and now?");
  await heddle.idle();
  await go(page, "/settings/connections");
  expect(await card.textContent()).toMatch(/server\s*failed.*The latest call of spare failed.*its key was refused/);

  await connections.remove({ name: "model", base: 1 });
  await eventually(() => services.models.inUse({})).toEqual([]);
  expect((await connections.list()).fallback).toMatchObject({ state: "off", isStored: true });
});
