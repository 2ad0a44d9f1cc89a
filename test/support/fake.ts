import type { Server } from "node:http";
import { onLoopback } from "./listen.ts";

export type When = { times?: number; after?: boolean };

/** What the fakes of other people's services share: a port that can go down, and requests that can be interfered with. */
export abstract class Fake {
  url = "";
  #stop = async () => {};
  readonly #interceptors = [];
  readonly #inFlight = new Set<Promise<unknown>>();

  abstract createServer(): Server;

  async up() {
    const port = this.url ? Number(new URL(this.url).port) : 0;
    ({ url: this.url, close: this.#stop } = await onLoopback(this.createServer(), port));
  }

  /** Refuses connections until `up`, keeping all state. */
  down() {
    return this.#stop();
  }

  /** A reply from `run` stands in for the real one. */
  intercept(which: string | RegExp, run: (request) => unknown, { times = 1, after = false }: When = {}) {
    this.#interceptors.push({ which, run, times, after });
  }

  /** The reply of `answer` to the request of this name, unless it is intercepted before or after. */
  async intercepting(name: string, request, answer) {
    const fits = ({ which }) => (typeof which === "string" ? which === name : which.test(name));
    const intercepted = async (after: boolean) => {
      const found = this.#interceptors.find((it) => it.after === after && it.times > 0 && fits(it));
      if (found) found.times -= 1;
      const reply = await found?.run(request);
      return typeof reply === "object" ? reply : undefined;
    };
    const early = await intercepted(false);
    if (early) return early;
    const reply = await answer();
    return (await intercepted(true)) ?? reply;
  }

  protected delivering<Answer>(delivery: Promise<Answer>) {
    this.#inFlight.add(delivery);
    return delivery.finally(() => this.#inFlight.delete(delivery));
  }

  /** Resolves once every delivery under way, echoes too, has been answered. */
  async delivered() {
    while (this.#inFlight.size > 0) await Promise.all(this.#inFlight);
  }
}
