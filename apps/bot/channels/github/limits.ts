import { isKind, rateLimited } from "./errors.ts";

/** With the burst, at most 70 writes in a minute; GitHub allows 80. */
const WRITE_INTERVAL_MS = 1000;
const WRITE_BURST = 10;

/** Keeps to GitHub's limits by refusing, never by sleeping: the caller has better things to do with the wait. */
export class Limits {
  readonly #limitedUntil = new Map<string, number>();
  readonly #writesPaidUntil = new Map<string, number>();

  /** Once GitHub has said to wait, nothing more is asked of that quota until the time is up. */
  async within<Result>(quota: string, request: () => Promise<Result>): Promise<Result> {
    const waitMs = (this.#limitedUntil.get(quota) ?? 0) - Date.now();
    if (waitMs > 0) throw rateLimited(waitMs);
    try {
      return await request();
    } catch (error) {
      if (isKind(error, "rate_limit")) this.hold(quota, error.retryAfterMs ?? 0);
      throw error;
    }
  }

  hold(quota: string, waitMs: number): void {
    this.#limitedUntil.set(quota, Date.now() + waitMs);
  }

  takeWrite(quota: string): void {
    const now = Date.now();
    const paidUntil = Math.max(this.#writesPaidUntil.get(quota) ?? 0, now) + WRITE_INTERVAL_MS;
    const waitMs = paidUntil - now - WRITE_BURST * WRITE_INTERVAL_MS;
    if (waitMs > 0) throw rateLimited(waitMs);
    this.#writesPaidUntil.set(quota, paidUntil);
  }
}
