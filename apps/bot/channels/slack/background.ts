import { setTimeout } from "node:timers/promises";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Log } from "../../../../core/logs/log.ts";
import { backoffMs } from "../../../../core/time.ts";

/** Work that outlasts an acknowledgement, tried again for as long as Slack's trouble is of the passing kind. */
export class Background {
  readonly #stopping = new AbortController();
  readonly #running = new Map<string, { work: () => Promise<void>; done: Promise<void> }>();

  constructor(private readonly log: Log) {}

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Never rejects. Work that comes while its name is running waits for that, and only the latest is done. */
  run(name: string, work: () => Promise<void>): Promise<void> {
    const task = this.#running.get(name) ?? { work, done: Promise.resolve().then(() => this.#drain(name)) };
    this.#running.set(name, Object.assign(task, { work }));
    return task.done;
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** Waits before the next try, or until the stop. */
  async pause(attempts: number, error: unknown): Promise<void> {
    const waitMs = (error instanceof OutsideError && error.retryAfterMs) || backoffMs(attempts);
    await setTimeout(waitMs, undefined, { signal: this.signal }).catch(() => undefined);
  }

  async #drain(name: string): Promise<void> {
    const task = this.#running.get(name);
    for (let done: unknown, attempts = 1; task && task.work !== done && !this.signal.aborted; attempts++) {
      const { work } = task;
      try {
        await work();
        done = work;
      } catch (err) {
        this.log.warn({ err, task: name }, "Could not read from Slack");
        if (err instanceof OutsideError && err.isPassing) await this.pause(attempts, err);
        else done = work;
      }
    }
    this.#running.delete(name);
  }
}
