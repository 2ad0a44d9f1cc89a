import { randomBytes } from "node:crypto";
import { z } from "zod";
import { tryJson } from "../../json.ts";
import type { ApiReply } from "../apis/api.ts";
import type { Completion, Message, ModelRequest, ToolCall } from "../model.ts";
import { readCall } from "./arguments.ts";
import { fitName } from "./fit-tools.ts";
import { takeCalls } from "./written-calls.ts";

/**
 * `origin` names the API and the model: another one would refuse this reasoning. `isFresh` marks an answer that was
 * given with no earlier reasoning, as that had been refused. Later requests leave it out too, and so keep their prefix.
 */
const carried = z.object({ origin: z.string(), data: z.unknown().optional(), isFresh: z.boolean().optional() });

const LEADING_THOUGHTS = /^\s*(?:<think>[\s\S]*?(?:<\/think>|$)\s*)+/;
/** Some chat templates put the opening tag in the prompt, so the answer has only the closing one. */
const UNOPENED_THOUGHT = /^[\s\S]*?(?<![^\n])<\/think>\s*/;

/** The history in a form that all but the strictest servers take. */
export function mendHistory(messages: Message[], origin: string): Message[] {
  const carries = messages.map((message) => carried.safeParse("carry" in message && message.carry).data);
  const fresh = carries.findLastIndex((carry) => carry?.origin === origin && carry.isFresh);
  return messages.map((message, at) => {
    const text = message.text.toWellFormed();
    if (message.role !== "assistant") return { ...message, text };
    if (!text && message.calls.length === 0) return { role: "assistant", text: "(no answer)", calls: [] };
    const data = at >= fresh && carries[at]?.origin === origin ? carries[at].data : undefined;
    return { role: "assistant", text, calls: message.calls.map(sendable), carry: data };
  });
}

function sendable({ id, name, args }: ToolCall): ToolCall {
  return {
    id,
    name: fitName(name),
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

/** The answer as the model meant it, with its calls in their place and its reasoning out of the text. */
export function mendAnswer(
  { answer: { cutOff, carry, ...given }, fault, isFresh }: Omit<ApiReply, "usage"> & { isFresh?: boolean },
  { messages, tools }: Pick<ModelRequest, "messages" | "tools">,
  origin: string,
): Omit<Completion, "usage"> {
  const text = withoutThoughts(given.text);
  const written = takeCalls(text, { messages, tools });
  const made = given.calls.length > 0 || cutOff ? given.calls : (written?.calls ?? []);
  const taken = new Set(messages.flatMap((message) => ("calls" in message ? message.calls.map(({ id }) => id) : [])));
  const calls = made.map(({ id: own, name, args }, at) => {
    const id = own && !taken.has(own) ? own : newCallId();
    taken.add(id);
    // Some servers close the brackets of a call that was cut off, which would then run with half its arguments.
    if (cutOff && at === made.length - 1) return { id, name, args: args.replace(/[\s}\]]+$/, "") || "{" };
    return readCall({ id, name, args: args.trim() ? args : "{}" }, tools);
  });
  const carrying = (carry !== undefined || isFresh) && { carry: { origin, data: carry, isFresh } };
  const isBotched = written && calls.length === 0 && !cutOff;
  return {
    answer: { text: written?.text ?? text, calls, cutOff, ...carrying },
    fault: fault ?? (isBotched ? "botched" : undefined),
  };
}

/** Nine letters and digits, which every server takes. */
const newCallId = () => randomBytes(5).toString("hex").slice(1);
