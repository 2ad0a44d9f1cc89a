import { hasWidened, keptIn } from "../../core/audience/audience.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { getPlace } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { storedThread, type Thread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { oncePerCall, threadIn } from "../../workers/tools/context.ts";
import { checkRoomFor, messageOn, recipientOf, routeTo, senderOf } from "../notify/index.ts";
import { type Reminded, remindedBy, type Schedule } from "./schedules.ts";

type Asked = { kind: string; person?: string; number?: number; repo?: string };

/** Whom else than the asker a reminder is for, if they can be reached. `count` counts them against this work's limit. */
export const otherPerson = oncePerCall(async (asked: Asked, context) => {
  if (!asked.person) return;
  if (asked.kind !== "reminder") throw new ToolError("Only a reminder is for another person. Leave out `person`.");
  const recipient = await recipientOf(context, asked.person, asked);
  const route = (on?: Thread) => routeTo(context.services, senderOf(context), recipient, { on });
  // Only someone who is in no chat is reminded on the issue, where others read it too.
  const { thread, isSelf, isWider } = await route().catch(async (error: unknown) => {
    if (!(error instanceof Refusal && asked.number)) throw error;
    return route(await threadIn(context, asked));
  });
  if (isSelf) return;
  const { number, place } = thread;
  const issue = thread.id !== context.thread.id && number ? thread : undefined;
  const reminded: Reminded = { ...recipient, isWider, ...(issue && number && { on: { ...keptIn(place), number } }) };
  return { reminded, issue, count: await checkRoomFor(context, recipient, asked) };
});

/** Only while whoever asked may have a comment made there, and no more people can read it than they agreed to. */
async function issueOf(services: Services, creator: string, on: NonNullable<Reminded["on"]>): Promise<Thread> {
  const { db } = services.store;
  const place = await getPlace(db, on.placeId);
  const isAllowed = !hasWidened(on, place) && (await trustOf(services, creator, place)) !== "stranger";
  const item = isAllowed && (await channelOf(services, place).forge?.item(place, on.number));
  if (!item) throw new Refusal("forbidden", "They can no longer be mentioned there.");
  return storedThread(db, item.thread);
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
  const find = async ({ id, name, on }: Reminded) =>
    routeTo(services, sender, { id, name }, on && { by: "mention", on: await issueOf(services, requester, on) });
  const route = await find(reminded).catch((error: unknown) => {
    if (!(error instanceof Refusal || (error instanceof OutsideError && !error.isPassing))) throw error;
  });
  if (!route || (route.isWider && !reminded.isWider)) {
    const why = route ? "can no longer read this Thread" : "can no longer be reached";
    return (tx: Tx) => say(tx, origin, `I have not reminded ${reminded.name}, who ${why}. It was to say: ${text}`);
  }
  const message = await messageOn(services, sender, route, paragraphs(`Reminder: ${text}`, note));
  const buttons = cron
    ? [{ label: "Stop these reminders", command: `cancel ${id}`, words: "cancel schedule" }]
    : undefined;
  return (tx: Tx) => say(tx, { ...origin, thread: route.thread }, { ...message, buttons });
}
