import type { Tx } from "../../core/database/store.ts";
import type { Listing } from "../../core/effects/effect.ts";
import { type Grammar, NOTHING, type Syntax } from "../../core/events/commands.ts";
import type { Event } from "../../core/events/event.ts";
import { channelOf } from "../../core/services.ts";
import type { Admitted, Situation } from "./admitted.ts";
import type { Feature } from "./feature.ts";

/** Returns its reply, if it has one. A `Refusal` is its reply too, so throw that before changing anything. */
export type Handler = (admitted: Admitted, argument?: string) => Promise<Listing | string | undefined> | string;

export type Command = {
  /** Default: nothing but punctuation. */
  follows?: Syntax;
  /** Its line in `help`, in a repository and in a chat, or one for both. Words in braces are for saying to Heddle. */
  help?: string | { repository?: string; chat?: string };
  /** This message would do as well as an answer to a Session's question, and is then taken for one. */
  mayBeAnswer?(event: Event): boolean;
} & (
  | { run: Handler }
  /** No transaction may wait on a Channel, so a command that must ask one does that here first. */
  | { prepare(situation: Situation, argument?: string): Promise<(tx: Tx) => ReturnType<Handler>> }
);

export const commandsOf = (features: readonly Feature[]): [name: string, command: Command][] =>
  features.flatMap(({ commands = {} }) => Object.entries(commands));

export const grammarOf = (features: readonly Feature[]): Grammar =>
  Object.fromEntries(commandsOf(features).map(([name, { follows = [NOTHING] }]) => [name, follows]));

export const mention = ({ services, thread }: Situation): string => channelOf(services, thread.place).mention();

export const mutedNotice = (admitted: Situation): string =>
  `I am muted here. \`${mention(admitted)} unmute\` brings me back.`;
