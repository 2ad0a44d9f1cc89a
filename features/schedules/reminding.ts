import type { Tx } from "../../core/database/store.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { checkRoomFor, messageOn, recipientOf, routeTo, senderOf } from "../notify/index.ts";
import { type Reminded, remindedBy, type Schedule } from "./schedules.ts";

type Asked = { kind: string; person?: string; number?: number; repo?: string };

/** Whom else than the asker a reminder is for, if they can be reached. `count` counts them against this work's limit. */
export async function otherPerson(asked: Asked, context: SessionContext) {
  if (!asked.person) return;
  if (asked.kind !== "reminder") throw new ToolError("Only a reminder is for another person. Leave out `person`.");
  const recipient = await recipientOf(context, asked.person, asked);
  const { isSelf, isWider } = await routeTo(context.services, senderOf(context), recipient);
  if (isSelf) return;
  const reminded: Reminded = { ...recipient, isWider };
  return { reminded, count: await checkRoomFor(context, recipient, asked) };
}

/** Finds how they are reached today, which may ask a Channel. Returns what then says it. */
export async function prepareReminder(
  services: Services,
  schedule: Schedule,
  origin: Origin,
  note: string | undefined,
) {
  const reminded = remindedBy(schedule);
  if (!reminded) return;
  const { id, text, cron, creator: requester } = schedule;
  const sender = { requester, thread: origin.thread, audience: schedule };
  const route = await routeTo(services, sender, { id: reminded.id, name: reminded.name }).catch((error: unknown) => {
    if (!(error instanceof Refusal || (error instanceof OutsideError && !error.isPassing))) throw error;
  });
  if (!route || (route.isWider && !reminded.isWider)) {
    const why = route ? "can no longer read this Thread" : "can no longer be reached";
    return (tx: Tx) => say(tx, origin, `I have not reminded ${reminded.name}, who ${why}. It was to say: ${text}`);
  }
  const message = await messageOn(services, sender, route, paragraphs(`Reminder: ${text}`, note));
  const buttons = cron ? [{ label: "Stop these reminders", command: `cancel ${id}` }] : undefined;
  return (tx: Tx) => say(tx, { ...origin, thread: route.thread }, { ...message, buttons });
}
