import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { machineFaultOf } from "../../../../core/errors/machine.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { backoffMs, rest, SECOND_MS } from "../../../../core/time.ts";

const MAX_BACKOFF_MS = 10 * SECOND_MS;
/** Of a failure that is neither Discord's nor the database's, and so may be the dispatch's own. */
const MAX_TRIES = 4;

/** The Gateway takes no acknowledgement and sends nothing twice, so what it has sent is held here until it is stored. */
export class Lanes {
  readonly #lasts = new Map<string, Promise<unknown>>();

  constructor(
    private readonly host: ChannelHost,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs after the lane's earlier work. Other lanes do not wait for it. */
  add(lane: string, work: () => Promise<unknown>): Promise<unknown> {
    const last = Promise.resolve(this.#lasts.get(lane))
      .then(() => this.insist(work))
      .finally(() => this.#lasts.get(lane) === last && this.#lasts.delete(lane));
    this.#lasts.set(lane, last);
    return last;
  }

  /** Resolves once all that was added so far is done, or the signal has aborted. */
  done(): Promise<unknown> {
    return Promise.all(this.#lasts.values());
  }

  /** Waits out an outage. Never throws. */
  async insist(work: () => Promise<unknown>): Promise<unknown> {
    const { host, signal } = this;
    for (let tries = 1, unexplained = 0; !signal.aborted; tries++) {
      try {
        return await work();
      } catch (err) {
        const outside = err instanceof OutsideError ? err : undefined;
        const mayPass = outside
          ? outside.isPassing || outside.kind === "authentication"
          : machineFaultOf(err) || !(await this.#isStoreUp()) || ++unexplained < MAX_TRIES;
        if (!mayPass) return host.log.error({ err }, "Something from Discord could not be read, and is left out");
        host.log.warn({ err }, "Something from Discord could not be stored yet");
        await rest(outside?.retryAfterMs ?? Math.min(backoffMs(tries), MAX_BACKOFF_MS), signal);
      }
    }
  }

  #isStoreUp(): Promise<boolean> {
    return this.host.load("").then(
      () => true,
      () => false,
    );
  }
}
