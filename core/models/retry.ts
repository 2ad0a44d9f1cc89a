import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../logs/log.ts";
import { explain, retryAfterMs } from "./failure.ts";
import { ModelError } from "./model.ts";
import type { TierSettings } from "./settings.ts";

/** The window is counted from the first failure. */
type Patience = { tries: number; windowMs: number; afterTimeOut: boolean };

const PATIENT: Patience = { tries: 7, windowMs: 90_000, afterTimeOut: true };
/** Where another server stands by, only a hiccup is waited out. */
const BRIEF: Patience = { tries: 2, windowMs: 2000, afterTimeOut: false };

export const mayPass = ({ kind }: ModelError): boolean => kind === "rate_limit" || kind === "unavailable";

/** Asks one server. Throws a `ModelError`, or the signal's reason. */
export function retry<Result>(once: () => Promise<Result>, signal: AbortSignal, settings: TierSettings, log: Log) {
  async function explained(): Promise<Result> {
    try {
      return await once();
    } catch (error) {
      const failure = error instanceof ModelError ? error : explain(error, settings);
      failure.retryAfterMs = retryAfterMs(error);
      throw failure;
    }
  }
  return persist(explained, signal, settings.model, log, settings.hasStandIn ? BRIEF : PATIENT);
}

/** Tries again after each `ModelError` that may pass. */
export async function persist<Result>(
  once: () => Promise<Result>,
  signal: AbortSignal,
  model: string,
  log: Log,
  patience = PATIENT,
): Promise<Result> {
  let giveUpAt: number | undefined;
  for (let tries = 1; ; tries++) {
    try {
      return await once();
    } catch (failure) {
      signal.throwIfAborted();
      if (!(failure instanceof ModelError && mayPass(failure))) throw failure;
      const waitMs = pauseAfter(failure, tries);
      giveUpAt ??= Date.now() + patience.windowMs;
      const isSpent = tries === patience.tries || Date.now() + waitMs > giveUpAt;
      if (isSpent || (failure.timedOut && !patience.afterTimeOut)) throw failure;
      log.warn({ model, tries, waitMs }, `A model call will be tried again. ${failure.detail}`);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** The six pauses after a rate limit outlast its minute. A wait that the server names grows too, as it was too short. */
export function pauseAfter({ kind, retryAfterMs: told }: ModelError, tries: number): number {
  const usual = Math.round((kind === "rate_limit" ? 1000 : 500) * 2 ** (tries - 1) * (1 + Math.random() / 4));
  return told === undefined ? usual : Math.max(told, Math.min(told * 2 ** (tries - 1), usual));
}
