import { OutsideError } from "../errors/outside-error.ts";
import { type Person, personOf } from "../people/accounts.ts";
import type { Services } from "../services.ts";
import { storedThread, type Thread } from "../threads/threads.ts";

/** The DMs in which these people can be reached, on any of their linked accounts. Call it outside a transaction. */
export async function directThreads({ store, channels, log }: Services, actors: string[]): Promise<Thread[]> {
  const people = await Promise.all(actors.map((actor) => personOf(store.db, actor)));
  const threads: Thread[] = [];
  for (const account of new Set(people.flatMap(({ accounts }) => accounts))) {
    try {
      const direct = await channels.get(account.split(":")[0] ?? "")?.direct?.(account);
      if (direct) threads.push(await storedThread(store.db, direct));
    } catch (err) {
      if (!(err instanceof OutsideError)) throw err;
      log.warn({ err, account }, "Could not open a DM");
    }
  }
  return threads;
}

/** A person's DM on the Channel where they last spoke to Heddle. Call it outside a transaction. */
export async function directThread(
  { store: { db }, channels }: Services,
  { accounts }: Person,
): Promise<Thread | undefined> {
  const latest = await db.read<{ account: string; hasDm: boolean }>`
    SELECT account, EXISTS (SELECT FROM "Place" JOIN "Event" ON "placeId" = "Place".id
      WHERE owner = account AND joined AND actor = account) AS "hasDm"
    FROM unnest(${accounts}::text[]) WITH ORDINALITY AS own (account, rank)
    ORDER BY (SELECT max("receivedAt") FROM "Event" WHERE actor = account AND addressed) DESC NULLS LAST, rank`;
  for (const { account, hasDm } of latest) {
    const channel = channels.get(account.split(":")[0] ?? "");
    // Where a DM is begun with a link, Heddle cannot be the first to write.
    if (channel?.direct && (hasDm || !channel.startLink)) return storedThread(db, await channel.direct(account));
  }
}
