import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../logs/log.ts";
import { explain, retryAfterMs } from "./failure.ts";
import { ModelError } from "./model.ts";
import type { TierSettings } from "./settings.ts";

const MAX_TRIES = 7;
const FIRST_WAIT_MS = 500;
/** Counted from the first failure. Long enough to outlast a limit on tokens a minute. */
const RETRY_WINDOW_MS = 90_000;

/** Throws a `ModelError`, or the signal's reason. */
export async function retry<Result>(
  once: () => Promise<Result>,
  signal: AbortSignal,
  settings: TierSettings,
  log: Log,
) {
  let giveUpAt: number | undefined;
  for (let tries = 1; ; tries++) {
    try {
      return await once();
    } catch (error) {
      signal.throwIfAborted();
      const failure = error instanceof ModelError ? error : explain(error, settings);
      const mayPass = failure.kind === "rate_limit" || failure.kind === "unavailable";
      const waitMs = retryAfterMs(error) ?? Math.round(FIRST_WAIT_MS * 2 ** (tries - 1) * (1 + Math.random() / 4));
      giveUpAt ??= Date.now() + RETRY_WINDOW_MS;
      if (!mayPass || tries === MAX_TRIES || Date.now() + waitMs > giveUpAt) throw failure;
      log.warn({ model: settings.model, tries, waitMs }, `A model call will be tried again. ${failure.detail}`);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
