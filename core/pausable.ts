import { setImmediate } from "node:timers/promises";

/** A long computation, which yields wherever it can be paused. */
export type Pausable<Result> = Generator<void, Result, void>;

const SLICE_MS = 10;

export function atOnce<Result>(work: Pausable<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Lets the event loop serve others meanwhile. Short work is never paused. */
export async function withPauses<Result>(work: Pausable<Result>): Promise<Result> {
  for (let since = performance.now(); ; ) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - since < SLICE_MS) continue;
    await setImmediate();
    since = performance.now();
  }
}
