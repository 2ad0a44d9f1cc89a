import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../database/store.ts";
import { machineFaultOf } from "../errors/machine.ts";

/** Time for a silent connection to be found and replaced. */
const ANSWER_MS = 4500;
export const NO_ANSWER = "The database does not answer";

/** Gives a function that says why this process cannot take Events and work on them, in words that anyone may read. */
export function createReadiness({ db, troubles }: Store): () => Promise<string | undefined> {
  let asking: Promise<string | undefined> | undefined;
  return async () => {
    if (troubles.problem) return troubles.problem;
    // It changes nothing, but a database that is read-only refuses it.
    asking ??= db.write`DELETE FROM "Pause" WHERE false`
      .then(
        () => undefined,
        (error: unknown) => machineFaultOf(error)?.reason ?? NO_ANSWER,
      )
      .finally(() => (asking = undefined));
    return Promise.race([asking, sleep(ANSWER_MS, NO_ANSWER, { ref: false })]);
  };
}
