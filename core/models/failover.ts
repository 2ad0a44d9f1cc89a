import type { Log } from "../logs/log.ts";
import { MINUTE_MS, SECOND_MS } from "../time.ts";
import {
  type Completion,
  isOfTheRequest,
  isUnpayable,
  type Meter,
  ModelError,
  type ModelRequest,
  type TierLimits,
} from "./model.ts";
import { mayPass, persist } from "./retry.ts";
import type { Server } from "./server.ts";

const FIRST_REST_MS = 15 * SECOND_MS;
const MAX_REST_MS = 2 * MINUTE_MS;

/** One tier, on however many servers it has. */
export type Route = { limits(): TierLimits; complete(request: ModelRequest, meter?: Meter): Promise<Completion> };

/** A refusal of the request itself is an answer, and the server that gave it is working. */
const isServersFault = (error: unknown): error is ModelError => error instanceof ModelError && !isOfTheRequest(error);

function limitsOf(server: Server): TierLimits {
  const { model, contextTokens, maxOutputTokens } = server.figures();
  return { model, contextTokens, maxOutputTokens };
}

export const alone = (server: Server): Route => ({
  limits: () => limitsOf(server),
  complete: (request, meter) => server.ask(request, meter),
});

/** Once the first server has failed it is left to rest, and then one request at a time finds out if it is back. */
export function withFallback(first: Server, second: Server, log: Log): Route {
  const { model } = first.settings;
  let outage: { restMs: number; until: number } | undefined;
  let isProbing = false;

  async function askFirst(request: ModelRequest, meter?: Meter): Promise<Completion> {
    const isProbe = outage !== undefined && !isProbing;
    if (isProbe) isProbing = true;
    try {
      const completion = await first.ask(request, meter);
      if (outage) log.info({ model }, "The first model server answers again");
      outage = undefined;
      return completion;
    } catch (error) {
      if (isServersFault(error) && (isProbe || !outage)) {
        const restMs = outage ? Math.min(2 * outage.restMs, MAX_REST_MS) : FIRST_REST_MS;
        outage = { restMs, until: Date.now() + Math.max(restMs, Math.min(error.retryAfterMs ?? 0, MAX_REST_MS)) };
        log.warn({ model, restMs }, `The second model server takes over. ${error.detail}`);
      }
      throw error;
    } finally {
      if (isProbe) isProbing = false;
    }
  }

  async function askEach(request: ModelRequest, meter?: Meter): Promise<Completion> {
    const isResting = outage && (isProbing || Date.now() < outage.until);
    const failures = new Map<Server, ModelError>();
    for (const server of isResting ? [second, first] : [first, second]) {
      try {
        return await (server === first ? askFirst(request, meter) : second.ask(request, meter, failures.get(first)));
      } catch (error) {
        // A second server that may not be paid is as good as none.
        if (server === second && isUnpayable(error)) continue;
        if (!isServersFault(error)) throw error;
        failures.set(server, error);
      }
    }
    const [ofFirst, ofSecond] = [failures.get(first) as ModelError, failures.get(second)];
    throw ofSecond ? together(ofFirst, ofSecond) : ofFirst;
  }

  const narrower = () => (second.figures().contextTokens < first.figures().contextTokens ? second : first);
  return {
    limits: () => ({ ...limitsOf(outage ? narrower() : first), model: first.figures().model }),
    complete: (request, meter) => persist(() => askEach(request, meter), request.signal, model, log),
  };
}

/** It may pass if either may, and as soon as the earlier. */
function together(first: ModelError, second: ModelError): ModelError {
  const waitOf = (failure: ModelError) => (mayPass(failure) ? (failure.retryAfterMs ?? 0) : Infinity);
  const { kind, message, timedOut, retryAfterMs } = waitOf(second) < waitOf(first) ? second : first;
  const detail = `${first.detail} The second server failed too. ${second.detail}`;
  return Object.assign(new ModelError(kind, message, detail, timedOut), { retryAfterMs });
}
