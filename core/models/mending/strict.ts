import { hashOf } from "../../hash.ts";
import type { Message } from "../model.ts";

// Mistral's and Gemma's models want the user and themselves to speak in turns. Mistral's also take only call ids of nine
// letters and digits, and OpenAI limits their length, which matters once another server has begun the history.

const STRICT_ID = /^[a-z\d]{9}$/i;

export function strictHistory(messages: Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages.map(withStrictIds)) {
    const last = turns.at(-1);
    if (message.role !== "user") turns.push(message);
    else if (last?.role === "tool") turns.push({ role: "assistant", text: "(interrupted)", calls: [] }, message);
    else if (last?.role !== "user") turns.push(message);
    else {
      const images = [...(last.images ?? []), ...(message.images ?? [])];
      turns.splice(-1, 1, { role: "user", text: `${last.text}\n\n${message.text}`, images });
    }
  }
  return turns;
}

function withStrictIds(message: Message): Message {
  const strict = (id: string) => (STRICT_ID.test(id) ? id : hashOf(id).slice(0, 9));
  if (message.role === "tool") return { ...message, callId: strict(message.callId) };
  if (message.role !== "assistant") return message;
  return { ...message, calls: message.calls.map((call) => ({ ...call, id: strict(call.id) })) };
}
