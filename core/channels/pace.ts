import { OutsideError, rateLimited } from "../errors/outside-error.ts";
import { isBehind, isSpare } from "../queues/behind.ts";

/** `burst` calls at once, and then one every `everyMs`. */
export type Rate = { everyMs: number; burst: number };

/** Limited only once the service has said to wait. */
const UNLIMITED: Rate = { everyMs: 0, burst: 1 };

const headStartMs = ({ everyMs, burst }: Rate) => (burst - 1) * everyMs;

/** Keeps to a service's limits, each under its own key, by refusing and never by sleeping: the caller has other work. */
export class Pace {
  /** When each key will have its whole burst again. */
  readonly #restedAt = new Map<string, number>();

  constructor(private readonly service: string) {}

  /**
   * Throws a `rate_limit` that says when to return, if a call now would come too soon. A stranger's call leaves half
   * the burst, and so finds no room while anyone else waits. A spare one leaves half of what its answer may use.
   */
  take(key: string, rate: Rate, isForStranger = isBehind()): void {
    const now = Date.now();
    for (const [each, time] of this.#restedAt) if (time <= now) this.#restedAt.delete(each);
    const restedAt = this.#restedAt.get(key) ?? now;
    const waitMs = restedAt - headStartMs(rate) / (isForStranger ? 2 : 1) / (isSpare() ? 2 : 1) - now;
    if (waitMs > 0) throw rateLimited(this.service, waitMs);
    if (rate.everyMs > 0) this.#restedAt.set(key, restedAt + rate.everyMs);
  }

  hold(key: string, waitMs: number, rate = UNLIMITED): void {
    this.#restedAt.set(key, Date.now() + waitMs + headStartMs(rate));
  }

  /** Once the service has said to wait, nothing more is asked under that key until the time is up. */
  async run<Result>(key: string, call: () => Promise<Result>, rate = UNLIMITED): Promise<Result> {
    this.take(key, rate);
    try {
      return await call();
    } catch (error) {
      if (error instanceof OutsideError && error.retryAfterMs) this.hold(key, error.retryAfterMs, rate);
      throw error;
    }
  }
}
