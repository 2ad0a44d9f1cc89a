import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { nextMove } from "./script.ts";

const WORD_MS = 70;

const request = z.object({
  messages: z.object({ role: z.string(), content: z.string().catch("") }).array(),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
});

/** The script, behind OpenAI's Chat Completions. */
export const modelRoutes = () =>
  new Hono().post("/model/chat/completions", async (c) => {
    const { messages, tools } = request.parse(await c.req.json());
    const from = (wanted: string) => messages.filter(({ role }) => role === wanted).map(({ content }) => content);
    const { say, call, args, pauseMs } = nextMove({
      tools: tools.map((tool) => tool.function.name),
      heard: from("user"),
      results: from("tool"),
      last: messages.at(-1)?.content ?? "",
    });
    await sleep(pauseMs ?? 0, undefined, { ref: false });
    const made = {
      id: randomUUID(),
      type: "function",
      function: { name: call, arguments: JSON.stringify(args ?? {}) },
    };
    return streamSSE(c, async (stream) => {
      const send = (delta: object, finish_reason?: string) =>
        stream.writeSSE({ data: JSON.stringify({ choices: [{ delta, finish_reason }] }) });
      for (const content of say?.split(/(?= )/) ?? []) {
        await send({ content });
        await sleep(WORD_MS, undefined, { ref: false });
      }
      await (call ? send({ tool_calls: [made] }, "tool_calls") : send({}, "stop"));
    });
  });
