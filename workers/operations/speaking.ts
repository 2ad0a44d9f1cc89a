import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { withCommand } from "../../core/events/commands.ts";
import type { Event, IncomingEvent } from "../../core/events/event.ts";
import { toEvent } from "../../core/events/events.ts";
import { insertEvent } from "../../core/events/intake.ts";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Trust } from "../../policies/trust.ts";
import { grammarOf } from "../feature/command.ts";
import type { Call } from "../feature/operation.ts";
import { placeName } from "./places.ts";

/** The rule in the receipt of what was said or done in the console, and so was never admitted. */
export const CONSOLE_RULE = "console";

export const messageText = z
  .string()
  .max(250_000, "a message may take 250,000 characters")
  .regex(/\S/, "there is nothing in it");

export const displayName = (actor: string): string => actor.replace(/^(?:github|cli):/, "");

export const saidBy = ({ caller: { actor }, services }: Call, channel: string, text: string): IncomingEvent => ({
  key: `console:${randomUUID()}`,
  channel,
  kind: "message",
  actor: { id: actor, name: displayName(actor), kind: "person" },
  text: services.redact(text),
  sentAt: new Date(),
});

/** The Event that stands as the source of what was made or changed in the console. */
export async function recordDeed(call: Call, db: Db, place: Place, text: string): Promise<Event> {
  const id = await insertEvent(db, { ...saidBy(call, place.channel, text), kind: "other" }, undefined, CONSOLE_RULE);
  return toEvent(await db.event.findUniqueOrThrow({ where: { id } }));
}

/** A level lets someone watch and stop. Instructing Heddle in a Place takes the same trust as saying it there. */
export async function requireTrust({ services, caller }: Call, place: Place): Promise<Trust> {
  const trust = await trustOf(services, caller.actor, place);
  if (trust !== "stranger") return trust;
  throw new Refusal(
    "forbidden",
    `Only someone who is trusted in ${placeName(place)} can do that. Link an account that is, or ask an admin.`,
  );
}

/** Says a command in a Thread, where it is admitted and answered as if it had been written there. */
export async function sayCommand(call: Call, thread: Thread, ask: string, record: (tx: Tx) => Promise<unknown>) {
  await requireTrust(call, thread.place);
  await call.services.store.transaction(async (tx) => {
    const said = { ...saidBy(call, thread.place.channel, ask), ask: call.services.redact(ask) };
    await insertEvent(tx.db, withCommand(grammarOf(call.services.features), said), thread.id);
    tx.wake("admission", thread.id);
    await record(tx);
  });
}
