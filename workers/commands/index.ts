import { say } from "../../core/effects/effects.ts";
import type { Command } from "../../core/events/commands.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../admission/dispatch.ts";
import type { Handler } from "./command.ts";
import { decisionCommands } from "./decisions.ts";
import { reviewCommands } from "./review.ts";
import { threadCommands } from "./thread.ts";
import { why } from "./why.ts";

const COMMANDS: Record<Command, Handler> = { ...threadCommands, ...reviewCommands, ...decisionCommands, why };

/** Commands need no model, and commit with their Event's receipt. */
export async function runCommand(admitted: Admitted): Promise<void> {
  const { tx, thread, event } = admitted;
  const origin = { thread, eventId: event.id, requester: event.actor };
  try {
    const reply = await COMMANDS[event.command as Command](admitted, event.details.argument);
    if (reply) await say(tx, origin, reply);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await say(tx, origin, error.message);
  }
}
