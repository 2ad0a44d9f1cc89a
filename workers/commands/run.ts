import type { Tx } from "../../core/database/store.ts";
import { say, sayFailed } from "../../core/effects/effects.ts";
import { Refusal } from "../../policies/refusal.ts";
import { replyOrigin, type Situation } from "../feature/admitted.ts";
import { lookUp } from "../feature/feature.ts";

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

  return async (tx) => {
    try {
      const reply = await run(tx);
      const { text, exposure } = typeof reply === "object" ? reply : { text: reply, exposure: [] };
      if (text) await say(tx, { ...origin, exposure }, text);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await sayFailed(tx, origin, error.message);
    }
  };
}
