import { say, sayFailed } from "../../core/effects/effects.ts";
import type { Command } from "../../core/events/commands.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../admission/admitted.ts";
import { takeOverCommands } from "../coder/take-over.ts";
import { scheduleCommands } from "../schedule/commands.ts";
import { taskCommands } from "../task/commands.ts";
import { workflowCommands } from "../workflow/commands.ts";
import { type Handler, mutedNotice } from "./command.ts";
import { decisionCommands } from "./decisions.ts";
import { prepareOverride } from "./override.ts";
import { peopleCommands } from "./people.ts";
import { reviewCommands } from "./review.ts";
import { prepareReview } from "./review-pull.ts";
import { threadCommands } from "./thread.ts";
import { why } from "./why.ts";

const runPrepared: Handler = (admitted) => admitted.prepared?.(admitted.tx) ?? mutedNotice(admitted);

const COMMANDS: Record<Command, Handler> = {
  ...threadCommands,
  ...reviewCommands,
  ...takeOverCommands,
  ...decisionCommands,
  ...scheduleCommands,
  ...taskCommands,
  ...workflowCommands,
  ...peopleCommands,
  "review pull": runPrepared,
  override: runPrepared,
  why,
};

/** No transaction may wait on a Channel, so a command that must ask one does that first. */
export async function prepareCommand(asking: Omit<Admitted, "tx">): Promise<Admitted["prepared"]> {
  const { id: eventId, actor: requester, command, details } = asking.event;
  try {
    if (command === "override") return await prepareOverride(asking);
    if (command === "review pull" && !asking.muted)
      return await prepareReview({ ...asking, eventId, requester }, details.argument ?? "");
  } catch (error) {
    if (error instanceof Refusal) return () => error.message;
    throw error;
  }
}

/** Commands need no model, and commit with their Event's receipt. */
export async function runCommand(admitted: Admitted): Promise<void> {
  const { tx, thread, event } = admitted;
  const origin = { thread, eventId: event.id, requester: event.actor };
  try {
    const reply = await COMMANDS[event.command as Command](admitted, event.details.argument);
    const { text, exposure } = typeof reply === "object" ? reply : { text: reply, exposure: [] };
    if (text) await say(tx, { ...origin, exposure }, text);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await sayFailed(tx, origin, error.message);
  }
}
