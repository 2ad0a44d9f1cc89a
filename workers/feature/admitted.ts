import type { Decider } from "../../core/approvals/approvals.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Event } from "../../core/events/event.ts";
import type { Person } from "../../core/people/accounts.ts";
import type { Services } from "../../core/services.ts";
import type { Session, Subscriber } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/threads.ts";
import type { Trust } from "../../policies/trust.ts";

/** An Event, and what admission has learnt of it, inside the transaction of its receipt. */
export type Admitted = {
  services: Services;
  tx: Tx;
  thread: Thread;
  event: Event;
  person: Person;
  trust: Trust;
  subscribers: Subscriber[];
  /** The Session that a follow-up would be for. */
  followed?: Session;
  muted: boolean;
};

/** The same before that transaction, where a Channel may still be asked. */
export type Situation = Omit<Admitted, "tx">;

export const authorityOf = ({ event, trust }: Admitted) => ({ eventId: event.id, requester: event.actor, trust });

/** The origin of a reply to the Event, in its own Thread. */
export const replyOrigin = ({ thread, event }: Situation) => ({ thread, eventId: event.id, requester: event.actor });

export const deciderOf = ({ event, person, trust }: Admitted): Decider => ({
  actor: event.actor,
  accounts: person.accounts,
  isAdmin: trust === "admin",
});
