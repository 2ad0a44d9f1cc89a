/**
 * - `rate_limit`, `unreachable`: nothing was done, and a later try may work.
 * - `no_answer`: a time-out, a broken connection or a 5xx. The request may have been carried out.
 * - The rest are refusals that no retry mends.
 */
export type OutsideErrorKind =
  "rate_limit" | "unreachable" | "no_answer" | "authentication" | "permission" | "not_found" | "invalid";

/** Every failure of a Channel or a Forge. Its message may be shown to people and to the model. */
export class OutsideError extends Error {
  override readonly name = "OutsideError";

  constructor(
    readonly kind: OutsideErrorKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  get isPassing(): boolean {
    return this.kind === "rate_limit" || this.kind === "unreachable" || this.kind === "no_answer";
  }
}

export const rateLimited = (service: string, waitMs: number): OutsideError =>
  new OutsideError("rate_limit", `${service}'s rate limit is reached for ${Math.ceil(waitMs / 1000)} s more`, waitMs);

const BEFORE_CONNECTING =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO_VERIFY/;

/** Whether a transport's error shows that no request left. Some SDKs keep only its code. */
export function neverConnected(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(neverConnected);
  if (!(error instanceof Error)) return false;
  const { syscall, code, cause } = error as NodeJS.ErrnoException;
  if (syscall) return syscall === "connect" || syscall === "getaddrinfo";
  return BEFORE_CONNECTING.test(String(code)) || neverConnected(cause);
}
