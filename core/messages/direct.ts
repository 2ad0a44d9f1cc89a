import { OutsideError } from "../errors/outside-error.ts";
import { personOf } from "../people/accounts.ts";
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
