import { setTimeout as sleep } from "node:timers/promises";
import { machineFaultOf } from "../../core/errors/machine.ts";

/** Only this process knows what came of a write, so it waits out any fault of the store to store that. */
export async function insist<Result>(signal: AbortSignal, store: () => Promise<Result>): Promise<Result> {
  for (; ; await sleep(250)) {
    try {
      return await store();
    } catch (error) {
      if (!machineFaultOf(error) || signal.aborted) throw error;
    }
  }
}
