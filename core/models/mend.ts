import { randomBytes } from "node:crypto";
import { z } from "zod";
import { tryJson } from "../json.ts";
import type { Answer, Message, ToolCall, ToolSpec } from "./model.ts";

/** `origin` names the API and the model: another one would refuse this reasoning. */
const carried = z.object({ origin: z.string(), data: z.unknown() });

const LEADING_THOUGHTS = /^\s*(?:<think>[\s\S]*?(?:<\/think>|$)\s*)+/;
/** Some chat templates put the opening tag in the prompt, so the answer has only the closing one. */
const UNOPENED_THOUGHT = /^[\s\S]*?(?<![^\n])<\/think>\s*/;

/** llama.cpp makes a grammar of the tools, and fails at 2,000 repetitions and at most regular expressions. */
const MAX_BOUND = 1000;

/** Each tool checks its own arguments, so what is left out here still holds. */
export function mendTools(tools: ToolSpec[]): ToolSpec[] {
  const isRisky = (key: string, value: unknown) =>
    key === "pattern" ? typeof value === "string" : /^max(?:Length|Items)$/.test(key) && Number(value) >= MAX_BOUND;
  const mended = JSON.stringify(tools, (key, value: unknown) => (isRisky(key, value) ? undefined : value));
  return JSON.parse(mended) as ToolSpec[];
}

/** The history in a form that all but the strictest servers take. */
export function mendHistory(messages: Message[], origin: string): Message[] {
  return messages.map((message) => {
    const text = message.text.toWellFormed();
    if (message.role !== "assistant") return { ...message, text };
    if (!text && message.calls.length === 0) return { role: "assistant", text: "(no answer)", calls: [] };
    const carry = carried.safeParse(message.carry).data;
    const data = carry?.origin === origin ? carry.data : undefined;
    return { role: "assistant", text, calls: message.calls.map(sendable), carry: data };
  });
}

function sendable({ id, name, args }: ToolCall): ToolCall {
  return {
    id,
    name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    args: isJsonObject(args) ? args.toWellFormed() : JSON.stringify({ invalid_json: args.toWellFormed() }),
  };
}

const isJsonObject = (text: string) => text.trimStart().startsWith("{") && tryJson(text) !== undefined;

function withoutThoughts(text: string): string {
  if (!text.includes("think>")) return text;
  return text.replace(text.includes("<think>") ? LEADING_THOUGHTS : UNOPENED_THOUGHT, "");
}

export const hasUnopenedThought = (text: string): boolean =>
  !text.includes("<think>") && withoutThoughts(text) !== text;

/** What of an unfinished answer is not reasoning. Where a model opens no thought, all may be until it closes one. */
export function saidSoFar(text: string, opensNoThought: boolean): string {
  if (opensNoThought && !text.includes("</think>")) return "";
  const said = withoutThoughts(text);
  return "<think>".startsWith(said.trimStart()) ? "" : said;
}

export function mendAnswer({ text, calls, cutOff, carry }: Answer, history: Message[], origin: string): Answer {
  const taken = new Set(history.flatMap((message) => ("calls" in message ? message.calls.map(({ id }) => id) : [])));
  return {
    text: withoutThoughts(text),
    calls: calls.map((call) => {
      const id = call.id && !taken.has(call.id) ? call.id : newCallId();
      taken.add(id);
      return { id, name: call.name, args: call.args.trim() || cutOff ? call.args : "{}" };
    }),
    cutOff,
    ...(carry !== undefined && { carry: { origin, data: carry } }),
  };
}

/** Nine letters and digits, which every server takes. */
const newCallId = () => randomBytes(5).toString("hex").slice(1);
