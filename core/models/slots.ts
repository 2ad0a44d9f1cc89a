import PQueue from "p-queue";
import type { ModelRequest } from "./model.ts";

export type Slots = <Result>(
  request: Pick<ModelRequest, "urgent" | "signal">,
  work: () => Promise<Result>,
) => Promise<Result>;

/** One server's limit. Urgent requests go first, and where there are several slots, one is kept for them. */
export function createSlots(concurrency: number): Slots {
  const all = new PQueue({ concurrency });
  const unhurried = new PQueue({ concurrency: Math.max(1, concurrency - 1) });
  return ({ urgent, signal }, work) =>
    urgent ? all.add(work, { signal, priority: 1 }) : unhurried.add(() => all.add(work, { signal }), { signal });
}
