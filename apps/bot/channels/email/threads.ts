import { z } from "zod";
import type { Db } from "../../../../core/database/client.ts";
import { json } from "../../../../core/database/statements.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { hashOf } from "../../../../core/hash.ts";
import type { IncomingPlace, Place } from "../../../../core/places/places.ts";
import { oneLine } from "../../../../core/text.ts";
import type { IncomingThread, Thread } from "../../../../core/threads/threads.ts";
import { ADDRESS } from "./settings.ts";

// A Place is one set of people. So a chain that gains or loses a recipient goes on in another Place, with another
// Audience, and brings along only the history that its mail quotes, which all of them have.

export const CHANNEL = "email";

/** With neither, it holds mail that is never answered. */
const placeAddress = z.object({ people: z.string().optional(), shared: z.string().optional() });

export const shortHash = (value: unknown): string => hashOf(value).slice(0, 24);

export const actorOf = (address: string): string => `${CHANNEL}:${address}`;

export function addressOf(actor: string): string {
  const address = actor.slice(CHANNEL.length + 1);
  if (ADDRESS.test(address)) return address;
  throw new OutsideError("invalid", `${actor} is no address, such as email:ada@acme.example`);
}

export const peopleOf = ({ address }: Place): string[] => placeAddress.parse(address).people?.split(" ") ?? [];

export const sharedAddressOf = ({ address }: Place): string | undefined => placeAddress.parse(address).shared;

/** Who is in a Place never changes, so every account of it is as new as any other. */
const FIXED = { channel: CHANNEL, visibility: "restricted", asOf: new Date(1) } as const;

export function placeOf(addresses: string[]): IncomingPlace {
  const people = [...new Set(addresses)].sort();
  const [only] = people.length === 1 ? people : [];
  return {
    ...FIXED,
    id: only ? `${CHANNEL}:dm:${only}` : `${CHANNEL}:group:${shortHash(people)}`,
    name: oneLine(`Mail with ${people.join(", ")}`, 200),
    owner: only && actorOf(only),
    address: { people: people.join(" ") },
  };
}

export const sharedPlace = (address: string): IncomingPlace => ({
  ...FIXED,
  id: `${CHANNEL}:shared:${address}`,
  name: address,
  hasUniqueName: true,
  hasOutsiders: true,
  address: { shared: address },
});

/** Apart from everyone's, so that a forged mail is never context for a real one. */
export const UNANSWERED: IncomingPlace = {
  ...FIXED,
  id: `${CHANNEL}:unanswered`,
  name: "Unverified and automatic mail",
  hasOutsiders: true,
  address: {},
};

/** What Heddle writes of its own accord begins no chain of its own. */
export function directThread(actor: string): IncomingThread {
  const place = placeOf([addressOf(actor)]);
  return { key: place.id, place, kind: "chat", address: {} };
}

/** The Thread of this Place that holds a mail, and whether that mail is Heddle's. */
export async function threadHolding(db: Db, placeId: string, messageId: string) {
  const [found] = await db.read<Pick<Thread, "key" | "kind"> & { isOwn: boolean }>`
    SELECT key, kind, "isOwn" FROM "Thread" thread, LATERAL (
      SELECT true AS "isOwn" FROM "Effect" WHERE "threadId" = thread.id AND sent @> ${json([{ id: messageId }])}::jsonb
      UNION ALL SELECT false FROM "Event" WHERE "threadId" = thread.id AND details #>> '{message,messageId}' = ${messageId}
      LIMIT 1) held
    WHERE "placeId" = ${placeId} LIMIT 1`;
  return found;
}
