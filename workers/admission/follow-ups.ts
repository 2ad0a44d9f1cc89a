import { hasWidened } from "../../core/audience/audience.ts";
import type { Event } from "../../core/events/event.ts";
import { sessionRepliedTo } from "../../core/events/replies.ts";
import type { Person } from "../../core/people/accounts.ts";
import type { Services } from "../../core/services.ts";
import { isLive, type Session, type Subscriber } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { lookUp } from "../feature/feature.ts";
import { kindOf } from "../feature/kind.ts";

const isRequester = (person: Person, { requester }: Session) => person.accounts.includes(requester ?? "");

/** The Session that an unaddressed message is for: one that asked its author a question, or else the Thread's owner. */
export function followedSession(event: Event, person: Person, subscribers: Subscriber[]): Session | undefined {
  const theirs = subscribers.filter(({ session }) => isRequester(person, session));
  const asking = theirs.find(({ session }) => session.waitingFor === "person" && session.threadId === event.threadId);
  return (asking ?? theirs.find(({ owns }) => owns))?.session;
}

/** People talk among themselves under a report too, so a reply that does not address Heddle counts only from the requester of live work. */
export async function repliedSession(services: Services, thread: Thread, event: Event, person: Person) {
  const session = event.command ? undefined : await sessionRepliedTo(services.store.db, thread, event);
  if (!session || kindOf(services, session).isFinal || hasWidened(session, thread.place)) return;
  if (event.addressed || (isLive(session) && isRequester(person, session))) return session;
}

/** What only may be a command is none where it answers a Session's question or replies to its message. */
export async function isAnswer(services: Services, thread: Thread, event: Event, asking?: Session): Promise<boolean> {
  if (!event.command || !lookUp(services, "commands", event.command)?.mayBeAnswer?.(event)) return false;
  return asking?.waitingFor === "person" || (await sessionRepliedTo(services.store.db, thread, event)) !== undefined;
}
