import type { Message } from "../model.ts";

export const CACHE_MARK = { type: "ephemeral" } as const;

/**
 * The messages at whose end Claude is to cache the prompt: the system prompt, which many requests share, the latest,
 * and the latest of the request before, as it looks back only twenty blocks for that. Writing costs extra, so a
 * question is not marked until it has become a conversation.
 */
export function toCache(messages: Message[]): Set<Message | undefined> {
  const answered = messages.findLastIndex(({ role }) => role === "assistant");
  const latest = answered < 0 ? [] : [messages[answered - 1], messages.at(-1)];
  return new Set([messages.findLast(({ role }) => role === "system"), ...latest]);
}
