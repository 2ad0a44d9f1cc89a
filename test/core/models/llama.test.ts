import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { tryModels } from "../../../apps/bot/connections/try-models.ts";
import { createLog } from "../../../core/logs/log.ts";
import { eventually } from "../../support/heddle.ts";
import { listenRaw } from "../../support/listen.ts";
import { createFolder } from "../../support/product.ts";
import { needs } from "../../support/programs.ts";
import { after, connect, user } from "./harness.ts";
import { tinyGguf } from "./tiny-gguf.ts";

/** llama.cpp's own server, which shares its window between two requests. */
async function startLlama(weights?) {
  needs("llama-server");
  const file = join(createFolder(), "tiny.gguf");
  writeFileSync(file, tinyGguf(weights));
  const { port, url, close } = await listenRaw();
  await close();
  const flags = `--host 127.0.0.1 --port ${port} --ctx-size 16384 --parallel 2 --threads 1 --seed 1 --jinja --offline`;
  const server = spawn("llama-server", ["--model", file, ...flags.split(" ")], { stdio: "ignore" });
  onTestFinished(() => void server.kill("SIGKILL"));
  await eventually(() =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  ).toBe(true);
  return { OPENAI_BASE_URL: `${url}/v1`, HEDDLE_STRONG_MODEL: "any-name", HEDDLE_STRONG_MAX_OUTPUT_TOKENS: "200" };
}

test("llama.cpp tells a request's window, streams, and refuses a prompt that passes it", async () => {
  const env = await startLlama();
  const { models, ask } = connect(env);
  expect(await models.learn("fast")).toMatchObject({ contextTokens: 8192, sources: { contextTokens: "server" } });

  const heard = [];
  const { answer, usage } = await ask({ onText: (soFar) => heard.push(soFar) });
  expect(heard.length).toBeGreaterThan(20);
  expect([answer.text.startsWith(heard.at(-1)), answer.cutOff, usage.outputTokens]).toEqual([true, true, 200]);
  expect((await ask()).usage.cachedTokens).toBeGreaterThan(0);

  await expect(ask({ messages: [user("x".repeat(9000))] })).rejects.toMatchObject({ kind: "context_too_long" });
  await expect(tryModels(env, createLog("silent", String), "first")).rejects.toThrow(
    "any-name ran out of tokens first",
  );
});

test("llama.cpp's tool call is read from its stream, and it takes the result back", async () => {
  const { ask } = connect(await startLlama({ calls: true }));
  const args = z.strictObject({ colour: z.enum(["red", "blue"]) });
  const tools = [{ name: "paint", description: "Paints.", parameters: z.toJSONSchema(args) }];
  const { answer } = await ask({ tools });
  expect(answer.calls).toMatchObject([{ name: "paint" }]);
  expect(args.safeParse(JSON.parse(answer.calls[0].args)).success).toBe(true);
  expect((await ask({ tools, messages: after(answer) })).answer.calls).toHaveLength(1);
});
