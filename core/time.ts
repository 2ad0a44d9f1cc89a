import { setTimeout as sleep } from "node:timers/promises";

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** From `since`, and up to but not including `until`. */
export type Span = { since: Date; until: Date };

export const fromNow = (ms: number): Date => new Date(Date.now() + ms);

export const soonest = (times: (Date | undefined)[]): Date | undefined =>
  times.filter((time) => time !== undefined).sort((one, other) => Number(one) - Number(other))[0];

/** Half a second after the first attempt, doubling up to five minutes. */
export const backoffMs = (attempts: number): number => Math.min(250 * 2 ** attempts, 5 * MINUTE_MS);

/** `2026-03-01 09:30 UTC` */
export const showTime = (time: Date): string => `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;

export const dayOf = (time: Date): string => time.toISOString().slice(0, 10);

/** A sleep that ends early, and quietly, once the signal aborts. */
export const rest = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

/** Starts work that goes on until its signal aborts. Returns a function that stops it, and waits for its end. */
export function inBackground(work: (signal: AbortSignal) => Promise<unknown>): () => Promise<void> {
  const stopping = new AbortController();
  const running = work(stopping.signal);
  return async () => {
    stopping.abort();
    await running;
  };
}

/** Does `work` again and again, with a rest after each time, until the signal aborts. */
export async function repeat(restMs: number, signal: AbortSignal, work: () => Promise<unknown>): Promise<void> {
  while (!signal.aborted) {
    await work();
    await rest(restMs, signal);
  }
}
