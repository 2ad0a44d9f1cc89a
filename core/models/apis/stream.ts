import { createParser } from "eventsource-parser";
import { APIError } from "openai";
import { timedOut } from "../failure.ts";
import type { TierSettings } from "../settings.ts";
import { errorIn } from "./client.ts";

/** A stream may last this many times as long as it may be silent. */
const MAX_SILENCES = 6;
/** Each token comes in an envelope of a few hundred bytes, and some servers repeat the request. */
const BYTES = { base: 16_000_000, perToken: 2000 };

type Watch = ReturnType<typeof watchStream>;

/** Its signal aborts, with a `ModelError`, when the server falls silent or never stops. */
export function watchStream(settings: TierSettings) {
  const { timeoutMs, maxOutputTokens } = settings;
  const limit = new AbortController();
  const cutAfter = (ms: number, what: string) =>
    setTimeout(() => limit.abort(timedOut(settings, `${what} ${ms / 1000} s`)), ms);
  const silence = cutAfter(timeoutMs, "silent for");
  const length = cutAfter(MAX_SILENCES * timeoutMs, "still answering after");
  let room = BYTES.base + BYTES.perToken * maxOutputTokens;
  return {
    signal: limit.signal,
    heard(bytes: number) {
      silence.refresh();
      room -= bytes;
      if (room < 0) throw new Error("the answer ran far past its limit of tokens");
    },
    end() {
      clearTimeout(silence);
      clearTimeout(length);
    },
  };
}

/** Some servers answer whole, whatever they are asked, and a proxy may answer with a page. */
export const isStream = ({ headers }: Response): boolean => !/json|html/.test(headers.get("content-type") ?? "");

export async function* textOf({ body }: Response, watch: Watch): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const bytes of (body ?? []) as AsyncIterable<Uint8Array>) {
    watch.heard(bytes.length);
    yield decoder.decode(bytes, { stream: true });
  }
}

/** The JSON of each server-sent event. Throws the error that one holds. */
export async function* eventsIn(pieces: AsyncIterable<string>): AsyncGenerator {
  const ready: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data && data !== "[DONE]" && ready.push(data) });
  function* take(piece: string) {
    parser.feed(piece);
    for (const data of ready.splice(0)) yield unlessError(JSON.parse(data));
  }
  for await (const piece of pieces) yield* take(piece);
  // Not every server closes its last event.
  yield* take("\n\n");
}

export function unlessError(body: unknown): unknown {
  const error = errorIn(body);
  if (error) throw new APIError(undefined, error, undefined, undefined);
  return body;
}
