import { machineFaultOf } from "../errors/machine.ts";

const MAX_CALLS = 200;

type Call<Item> = { items: Item[]; resolve(): void; reject(error: unknown): void };

/**
 * What arrives while `commit` is under way goes together into the next one, so a burst costs few transactions
 * and a lone call waits for nothing. Where a batch fails, each of its calls is tried alone. Where the fault is
 * the store's, the whole is tried once more instead, so `commit` must be safe to repeat.
 */
export function batched<Item>(commit: (items: Item[]) => Promise<unknown>): (items: Item[]) => Promise<void> {
  const waiting: Call<Item>[] = [];
  let isBusy = false;

  async function settle(calls: Call<Item>[], isFirstTry = true): Promise<void> {
    try {
      await commit(calls.flatMap(({ items }) => items));
      for (const call of calls) call.resolve();
    } catch (error) {
      const isStoresFault = machineFaultOf(error) !== undefined;
      if (isStoresFault && isFirstTry) await settle(calls, false);
      else if (isStoresFault || calls.length === 1) for (const call of calls) call.reject(error);
      else for (const call of calls) await settle([call]);
    }
  }

  async function drain(): Promise<void> {
    isBusy = true;
    while (waiting.length > 0) await settle(waiting.splice(0, MAX_CALLS));
    isBusy = false;
  }

  return (items) =>
    new Promise((resolve, reject) => {
      waiting.push({ items, resolve, reject });
      if (!isBusy) void drain();
    });
}
