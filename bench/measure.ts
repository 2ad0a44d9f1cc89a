import { cpus, loadavg } from "node:os";

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, n) => make(n));

export const percentile = (values: number[], share: number) =>
  [...values].sort((one, other) => one - other)[Math.floor((values.length - 1) * share)];

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** How long each of so many runs took, one after the other, in whole milliseconds. */
export async function timeRuns(count: number, work: () => Promise<unknown>): Promise<number[]> {
  const taken = [];
  while (taken.length < count) taken.push(Math.round(await timeMs(work)));
  return taken;
}

/** What the figures were measured on. */
export function machine(): string {
  const loads = loadavg().map((load) => load.toFixed(1));
  return `${cpus().length} × ${cpus()[0]?.model}; load ${loads.join(" ")}`;
}
