import type { Message } from "../../core/models/model.ts";
import { promptTokens } from "../../core/models/tokens.ts";
import { notes } from "./notes.ts";

const MIN_LENGTH = 500;
const NO_ARGS = JSON.stringify({ note: "The arguments that you sent were dropped here, to make room." });

/**
 * For when no summary could make room. Some servers cut an overlong prompt in silence, task first, so it is cut
 * here in the open: old results, which can be fetched again, then the long arguments of calls that have run, and
 * then the middle of whatever is longest.
 */
export function cutToFit(whole: Message[], roomTokens: number, mayCutTask: boolean): Message[] {
  const messages = [...whole];
  const latest = messages.findLastIndex(({ role }) => role === "assistant");
  let excess = promptTokens(messages) - roomTokens;
  function replace(message: Message, shorter: Message): void {
    excess -= promptTokens([message]) - promptTokens([shorter]);
    messages[messages.indexOf(message)] = shorter;
  }

  for (const message of messages.slice(0, Math.max(latest, 0))) {
    if (excess > 0 && message.role === "tool" && message.text.length > MIN_LENGTH)
      replace(message, { ...message, text: notes.dropped });
  }
  for (const message of whole) {
    if (excess <= 0 || message.role !== "assistant") continue;
    const calls = message.calls.map((call) => (call.args.length > MIN_LENGTH ? { ...call, args: NO_ARGS } : call));
    replace(message, { ...message, calls });
  }
  while (excess > 0) {
    const [longest] = messages.slice(mayCutTask ? 1 : 2).sort((one, other) => other.text.length - one.text.length);
    if (!longest || longest.text.length < MIN_LENGTH) break;
    const side = Math.floor(longest.text.length / 3);
    const text = `${longest.text.slice(0, side)}\n[Cut here to make room.]\n${longest.text.slice(-side)}`;
    replace(longest, { ...longest, text: text.toWellFormed() });
  }
  return messages;
}
