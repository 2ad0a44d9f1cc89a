import type { Recipient } from "../../core/effects/effect.ts";
import { hashOf } from "../../core/hash.ts";
import { pin } from "../../core/journals/pins.ts";
import { personOf } from "../../core/people/accounts.ts";
import { DeniedError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

const PIN = "notified";
const MAX_PEOPLE = 5;
const MAX_MESSAGES = 15;

type Told = [person: string, words: string];

/** Throws unless this work may send them this too. Returns what counts it, for when it is sent. */
export async function checkRoomFor({ services, journal }: SessionContext, { id }: Recipient, words: unknown) {
  const next: Told = [hashOf((await personOf(services.store.db, id)).id), hashOf(words)];
  const told = journal.run.flatMap((step) => (step.kind === "pin" && step.name === PIN ? [step.value as Told] : []));
  if (told.some((each) => each.join() === next.join())) throw new DeniedError("That has been sent to them already.");
  if (new Set([...told, next].map(([person]) => person)).size > MAX_PEOPLE || told.length >= MAX_MESSAGES)
    throw new DeniedError(
      `One piece of work may notify ${MAX_PEOPLE} people, with ${MAX_MESSAGES} messages in all. Report who was not told.`,
    );
  return () => journal.add(pin(PIN, next));
}
