import PQueue from "p-queue";
import { isBehind, strangersShareOf } from "../queues/behind.ts";
import type { ModelRequest } from "./model.ts";

type Work<Result> = (signal: AbortSignal) => Promise<Result>;

export type Slots = <Result>(request: Pick<ModelRequest, "urgent" | "signal">, work: Work<Result>) => Promise<Result>;

/**
 * One server's limit. Urgent requests go first, and where there are several slots, one is kept for them.
 * Strangers' go last, and give their slot up to anyone else who finds none.
 */
export function createSlots(concurrency: number): Slots {
  const all = new PQueue({ concurrency });
  const unhurried = new PQueue({ concurrency: Math.max(1, concurrency - 1) });
  const strangers = new PQueue({ concurrency: strangersShareOf(concurrency) });
  const lent = new Set<AbortController>();

  function take<Result>(work: Work<Result>, signal: AbortSignal, priority: number): Promise<Result> {
    const youngest = [...lent].findLast((loan) => !loan.signal.aborted);
    if (all.pending >= concurrency) youngest?.abort();
    return all.add(() => work(signal), { signal, priority });
  }

  async function borrow<Result>(work: Work<Result>, signal: AbortSignal): Promise<Result> {
    const loan = new AbortController();
    const untilRecalled = AbortSignal.any([signal, loan.signal]);
    function run() {
      lent.add(loan);
      return work(untilRecalled);
    }
    try {
      return await all.add(run, { signal: untilRecalled, priority: -1 });
    } catch (error) {
      if (signal.aborted || !loan.signal.aborted) throw error;
    } finally {
      lent.delete(loan);
    }
    return borrow(work, signal);
  }

  return ({ urgent, signal }, work) => {
    if (isBehind()) return strangers.add(() => borrow(work, signal), { signal, priority: Number(urgent) });
    return urgent ? take(work, signal, 1) : unhurried.add(() => take(work, signal, 0), { signal });
  };
}
