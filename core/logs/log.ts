import { AsyncLocalStorage } from "node:async_hooks";
import { fstatSync } from "node:fs";
import { type DestinationStream, type Logger, pino } from "pino";
import type { Redact } from "../secrets/redact.ts";
import { inEventSpan } from "./traces.ts";

export type Log = Logger;

const trace = new AsyncLocalStorage<string>();

/** Every line logged during `work` carries this Event's id as its `trace`. */
export const traced = <Result>(eventId: string, work: () => Result): Result =>
  trace.run(eventId, () => inEventSpan(eventId, work));

const MAX_UNWRITTEN_BYTES = 4 * 2 ** 20;

/** A log that cannot be written, as on a full disk, must not end the process. Lines wait, and past a limit are dropped. */
function standardOutput(): DestinationStream {
  // What waits to be written in the background is flushed at exit, and on a full disk that would never end.
  const stream = pino.destination({ dest: 1, sync: fstatSync(1).isFile(), maxLength: MAX_UNWRITTEN_BYTES });
  let retry: NodeJS.Timeout | undefined;
  return stream.on("error", () => {
    retry ??= setTimeout(() => stream.write(""), 1000).unref();
    retry.refresh();
  });
}

export function createLog(level: string, redact: Redact, destination = standardOutput()): Log {
  return pino(
    {
      level,
      base: null,
      mixin: () => ({ trace: trace.getStore() }),
      // SDK errors hold whole requests, with their headers and people's words.
      serializers: { err: (error: Error) => ({ type: error.name, message: error.message, stack: error.stack }) },
      hooks: { streamWrite: redact },
    },
    destination,
  );
}
