import { setTimeout as sleep } from "node:timers/promises";
import { SettingError } from "../../../core/config/settings.ts";
import type { Child } from "./child.ts";

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 15_000;
/** A process that lasted this long was not in a loop of crashes. */
const STEADY_MS = 60_000;

interface Options {
  name: string;
  start: () => Child | Promise<Child>;
  /** One that has been started already. */
  first?: Child;
  signal: AbortSignal;
}

/** Starts a process again whenever it ends, until `signal` or a SettingError. Settles only once it is gone. */
export async function keepRunning({ name, start, first, signal }: Options): Promise<void> {
  let delayMs = FIRST_DELAY_MS;
  for (let child = first; child || !signal.aborted; child = undefined) {
    const startedAt = Date.now();
    const ending = await runOnce(child ?? start(), signal).catch((error: Error) => {
      if (error instanceof SettingError) throw error;
      return error.message;
    });
    if (signal.aborted) return;
    if (Date.now() - startedAt > STEADY_MS) delayMs = FIRST_DELAY_MS;
    console.error(`${name} stopped (${ending}). Starting it again in ${delayMs / 1000} s.`);
    await sleep(delayMs, undefined, { signal }).catch(() => {});
    delayMs = Math.min(delayMs * 2, MAX_DELAY_MS);
  }
}

async function runOnce(starting: Child | Promise<Child>, signal: AbortSignal): Promise<string> {
  const child = await starting;
  const stop = () => void child.stop();
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  return child.ended.finally(() => signal.removeEventListener("abort", stop));
}
