import type { Client, Db } from "./client.ts";
import { Troubles } from "./troubles.ts";
import { markDue, type QueueName, type Wake } from "./wakes.ts";

export type Tx = {
  db: Db;
  /** Makes work due as part of this transaction, now or at a later time. */
  wake: (queue: QueueName, id: string, at?: Date) => void;
};

export type Transact = <Result>(work: (tx: Tx) => Promise<Result>) => Promise<Result>;

export type Store = {
  db: Db;
  transaction: Transact;
  unhurried: Client["$unhurried"];
  aside: Client["$aside"];
  troubles: Troubles;
};

type HasRoom = (queue: QueueName) => boolean;

/** One for each queue at most, so that a batch cannot take more than there is room for. */
const withWanted = (wakes: Wake[], hasRoom: HasRoom) =>
  wakes.map((wake) => ({
    ...wake,
    isWanted: hasRoom(wake.queue) && wake === wakes.find(({ queue, at }) => queue === wake.queue && !at),
  }));

/**
 * `announce` hears of the work that a transaction made due, once that has committed.
 * Where this process `hasRoom` to begin it at once, its lease is taken in the same commit.
 */
export function createStore(client: Client, announce: (wake: Wake) => void, hasRoom: HasRoom = () => false): Store {
  const troubles = new Troubles();
  client.$onFault(troubles.note);
  return {
    db: client,
    troubles,
    aside: (...statement) => client.$aside(...statement),
    unhurried: (text) => client.$unhurried(text),
    async transaction(work) {
      const wakes: Wake[] = [];
      // Its rows are not awaited here, so that the statement leaves together with the COMMIT.
      const [result, due] = await client.$transaction(async (db) => {
        const value = await work({ db, wake: (queue, id, at) => wakes.push({ queue, id, at }) });
        return [value, wakes.length > 0 ? markDue(db, withWanted(wakes, hasRoom)) : []] as const;
      });
      for (const wake of await due) announce(wake);
      return result;
    },
  };
}
