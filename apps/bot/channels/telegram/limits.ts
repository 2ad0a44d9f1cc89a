import { OutsideError } from "../../../../core/channels/outside-error.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { rateLimited } from "./errors.ts";
import { isGroup } from "./threads.ts";

const BURST = 5;
/** Telegram allows about one message a second in a DM, and twenty a minute in a group. */
const intervalMs = (chat: number) => (isGroup(chat) ? 3 : 1) * SECOND_MS;

/** Paces each chat apart from the others. It never waits: a write that comes too soon is told when to return. */
export class Pace {
  /** When each chat will have its whole burst again. */
  readonly #restedAt = new Map<number, number>();

  async run<Result>(chat: number, write: () => Promise<Result>): Promise<Result> {
    const now = Date.now();
    for (const [each, time] of this.#restedAt) if (time <= now) this.#restedAt.delete(each);
    const burstMs = (BURST - 1) * intervalMs(chat);
    const restedAt = this.#restedAt.get(chat) ?? now;
    if (restedAt - burstMs > now) throw rateLimited(restedAt - burstMs - now);
    this.#restedAt.set(chat, restedAt + intervalMs(chat));
    try {
      return await write();
    } catch (error) {
      // Telegram's own limit holds for the chat's other topics too.
      const askedMs = error instanceof OutsideError && error.retryAfterMs;
      if (askedMs) this.#restedAt.set(chat, Date.now() + askedMs + burstMs);
      throw error;
    }
  }
}
