import type { Tx } from "../../core/database/store.ts";
import type { Listing } from "../../core/effects/effect.ts";
import { say } from "../../core/effects/effects.ts";
import { Refusal } from "../../policies/refusal.ts";
import { replyOrigin, type Situation } from "../feature/admitted.ts";
import { lookUp } from "../feature/feature.ts";
import { Unclear } from "../feature/naming.ts";

/** Commands need no model. What this returns commits with the Event's receipt. */
export async function prepareCommand(situation: Situation): Promise<(tx: Tx) => Promise<void>> {
  const { services, event } = situation;
  const { argument } = event.details;
  const origin = replyOrigin(situation);
  const command = lookUp(services, "commands", event.command ?? "");
  if (!command) throw new Error(`There is no command "${event.command}"`);

  const run =
    "run" in command
      ? (tx: Tx) => command.run({ ...situation, tx }, argument)
      : await command.prepare(situation, argument).catch((error: unknown) => {
          if (!(error instanceof Refusal)) throw error;
          return () => Promise.reject(error);
        });

  const answer = (tx: Tx, { text, listed, exposure }: Listing, failed?: true) =>
    say(tx, { ...origin, exposure }, { kind: "message", text, listed, failed });

  return async (tx) => {
    try {
      const reply = await run(tx);
      if (reply) await answer(tx, typeof reply === "object" ? reply : { text: reply, exposure: [] });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await answer(tx, error instanceof Unclear ? error.listing : { text: error.message, exposure: [] }, true);
    }
  };
}
