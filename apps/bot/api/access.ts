import type { Decider } from "../../../core/approvals/approvals.ts";
import { keepingCodes } from "../../../core/events/pasted.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { apiPlaceId } from "../../../core/people/actors.ts";
import { hasScope } from "../../../core/people/tokens.ts";
import type { Redact } from "../../../core/secrets/redact.ts";
import type { Thread } from "../../../core/threads/thread.ts";
import { Refusal } from "../../../policies/refusal.ts";
import type { Call } from "./route.ts";

type Asker = Pick<Call, "services" | "caller">;

/** Only the scope makes an admin here, whoever the token was made for. */
export async function deciderOf({ services, caller }: Asker): Promise<Decider> {
  const { accounts } = await personOf(services.store.db, caller.actor);
  return { actor: caller.actor, accounts, isAdmin: hasScope(caller, "admin") };
}

/** Where the caller speaks: their own API Place, and those of their linked accounts. */
export const ownPlaces = async (asker: Asker): Promise<string[]> => (await deciderOf(asker)).accounts.map(apiPlaceId);

/** A filter on a Thread or a Session. */
export const visibleTo = async (asker: Asker): Promise<{ placeId?: { in: string[] } }> =>
  hasScope(asker.caller, "admin") ? {} : { placeId: { in: await ownPlaces(asker) } };

/** One that the caller may not see is answered as one that does not exist. */
export async function findThread(asker: Asker, id: string): Promise<Thread> {
  const where = { id, ...(await visibleTo(asker)) };
  const thread = await asker.services.store.db.thread.findFirst({ where, include: { place: true } });
  if (!thread) throw new Refusal("not_found", `There is no Thread ${id}.`);
  return thread;
}

/** How a Thread's words are shown. A one-time code in a reply is for whoever speaks there, and nobody else. */
export async function redactFor(asker: Asker, { placeId }: Thread): Promise<Redact> {
  const { redact } = asker.services;
  return (await ownPlaces(asker)).includes(placeId) ? keepingCodes(redact) : redact;
}
