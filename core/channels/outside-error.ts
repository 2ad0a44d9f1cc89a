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
