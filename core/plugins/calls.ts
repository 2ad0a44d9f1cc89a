/** Runs others' code, which may ignore its signal and must hold no worker for that. */
export async function within<Result>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  outer?.throwIfAborted();
  const own = new AbortController();
  const aborted = new Promise<never>((_, reject) =>
    own.signal.addEventListener("abort", () => reject(own.signal.reason)),
  );
  const passOn = () => own.abort(outer?.reason);
  const timer = setTimeout(() => own.abort(new NoAnswerError(`it gave no answer in ${ms / 1000} s`)), ms);
  outer?.addEventListener("abort", passOn);
  try {
    return await Promise.race([aborted, work(own.signal)]);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", passOn);
  }
}

/** What was asked may have been done. */
export class NoAnswerError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const isRetryable = (error: unknown): boolean =>
  error instanceof Error && "retryable" in error && error.retryable === true;
