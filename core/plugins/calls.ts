import pTimeout from "p-timeout";
import { oneLine } from "../text.ts";

/** Runs others' code, which may ignore its signal and must hold no worker for that. */
export async function within<Result>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  outer?.throwIfAborted();
  const own = new AbortController();
  const message = new NoAnswerError(`it gave no answer in ${ms / 1000} s`);
  const working = Promise.resolve(work(own.signal));
  return pTimeout(working, { milliseconds: ms, signal: outer, message }).catch((error: unknown) => {
    if (error === message || outer?.aborted) own.abort(error);
    throw error;
  });
}

/** What was asked may have been done. */
export class NoAnswerError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const isRetryable = (error: unknown): boolean =>
  error instanceof Error && "retryable" in error && error.retryable === true;

/** `fetch` says only that it failed, and keeps the reason as its cause. */
export const causeOf = (error: unknown): string =>
  oneLine(messageOf((error instanceof Error && error.cause) || error) || messageOf(error), 300);
