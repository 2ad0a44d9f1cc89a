import { isChat } from "../threads/threads.ts";
import type { IncomingEvent } from "./event.ts";

/** `ask` is what was said to Heddle, and `said` the same without a "please". */
type Heard = { ask: string; said: string; inChat: boolean };

/** What may follow a command's name, with its argument as the first group; or else a way to find that argument. */
export type Syntax = RegExp[] | ((heard: Heard) => string | undefined);

/** By the name of each command. */
export type Grammar = Record<string, Syntax>;

export const NOTHING = /^[\s\p{P}]*$/u;

export const anId = (prefix: string) => new RegExp(`^(${prefix}_[a-z\\d]{13})\\W*$`, "i");

export const A_NUMBER = /^(\d{1,4})[`.!]*$/;

export const isId = (text: string): boolean => anId("[a-z]{3}").test(text);

const MAX_LENGTH = 4000;

/** Only a message that says nothing more is a command: "stop using tabs" is for the Router. */
export function parseCommand(grammar: Grammar, ask: string, inChat = false): IncomingEvent["command"] {
  if (ask.length > MAX_LENGTH) return;
  const said = ask
    .replace(/^[\s\p{P}`]*(?:please\b\W*)?/iu, "")
    .replace(/[ ,]{0,3}\bplease\W{0,3}$/i, "")
    .trim();
  for (const [name, syntax] of Object.entries(grammar)) {
    if (typeof syntax === "function") {
      const argument = syntax({ ask, said, inChat });
      if (argument !== undefined) return { name, argument };
    } else if (said.slice(0, name.length).toLowerCase() === name && !/\w/.test(said.charAt(name.length))) {
      const match = syntax.map((pattern) => pattern.exec(said.slice(name.length).trim())).find(Boolean);
      if (match) return { name, argument: match[1] };
    }
  }
}

export function withCommand(grammar: Grammar, event: IncomingEvent): IncomingEvent {
  const { ask, thread } = event;
  return ask === undefined ? event : { ...event, command: parseCommand(grammar, ask, thread && isChat(thread)) };
}
