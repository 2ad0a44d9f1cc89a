import { setTimeout as sleep } from "node:timers/promises";
import { Api, type RawApi } from "grammy";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { backoffMs, SECOND_MS } from "../../../../core/time.ts";
import { translate } from "./errors.ts";
import type { Settings } from "./settings.ts";

/** Longer than a long poll. */
const TIMEOUT_SECONDS = 45;
const MAX_BACKOFF_MS = 30 * SECOND_MS;

/** Each method with no payload takes only a signal, and these two are in use. */
type Payload<Method extends keyof RawApi> = Method extends "getMe" | "getWebhookInfo"
  ? undefined
  : Parameters<RawApi[Method]>[0];

/** One try of a Bot API method. It fails only with an `OutsideError`. */
export type Call = <Method extends keyof RawApi>(
  method: Method,
  payload: Payload<Method>,
  signal?: AbortSignal,
) => Promise<Awaited<ReturnType<RawApi[Method]>>>;

export function createCall({ token, apiUrl }: Settings): Call {
  const { raw } = new Api(token, { apiRoot: apiUrl, timeoutSeconds: TIMEOUT_SECONDS });
  return async (method, payload, signal) => {
    if (signal?.aborted) throw new OutsideError("unreachable", "The time ran out before Telegram was called");
    // grammY's types know only a polyfill's AbortSignal.
    const send = raw[method] as (...parameters: unknown[]) => Promise<never>;
    return (payload ? send(payload, signal) : send(signal)).catch((error: unknown) => {
      throw translate(error, token);
    });
  };
}

/** Waits as long as Telegram asked, or longer with each failure. Ends early when `signal` aborts. */
export async function backOff(error: unknown, failures: number, signal: AbortSignal): Promise<void> {
  const askedMs = error instanceof OutsideError ? error.retryAfterMs : undefined;
  await sleep(askedMs ?? Math.min(backoffMs(failures), MAX_BACKOFF_MS), undefined, { signal }).catch(() => {});
}
