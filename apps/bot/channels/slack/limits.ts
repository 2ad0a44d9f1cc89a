import { SECOND_MS } from "../../../../core/time.ts";
import { rateLimited } from "./errors.ts";

/** Slack takes about one message a second in each channel, and lets a short burst through. */
const POST_EVERY_MS = SECOND_MS;
const BURST = 4;
const POST = "chat.postMessage";

/** Refuses a call that would go too fast, and never waits: the caller has other work to do meanwhile. */
export class Limits {
  /** When each allowance will be whole again. Posting has one for each channel, and every other method has one. */
  readonly #wholeAt = new Map<string, number>();

  take(method: string, channel?: string): void {
    const now = Date.now();
    for (const [key, time] of this.#wholeAt) if (time <= now) this.#wholeAt.delete(key);
    const { key, slackMs } = allowance(method, channel);
    const wholeAt = this.#wholeAt.get(key) ?? now;
    if (wholeAt - slackMs > now) throw rateLimited(wholeAt - slackMs - now);
    if (method === POST) this.#wholeAt.set(key, wholeAt + POST_EVERY_MS);
  }

  hold(method: string, channel: string | undefined, waitMs: number): void {
    const { key, slackMs } = allowance(method, channel);
    this.#wholeAt.set(key, Date.now() + waitMs + slackMs);
  }
}

const allowance = (method: string, channel?: string) =>
  method === POST ? { key: `${POST} ${channel}`, slackMs: (BURST - 1) * POST_EVERY_MS } : { key: method, slackMs: 0 };
