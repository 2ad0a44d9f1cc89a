import { LRUCache } from "lru-cache";
import { FULL_DISK, type MachineFault, machineFaultOf } from "../errors/machine.ts";
import { MINUTE_MS, SECOND_MS } from "../time.ts";
import type { QueueName } from "./wakes.ts";

/** A shortage counts as over once nothing has met it for this long. */
const SHORTAGE_MS = 10 * SECOND_MS;
/** For held work to be tried again and to fail again. After that, another process must have done it. */
const RETRY_MS = 25 * SECOND_MS;
/** One lost connection, and the failures that follow at once, are no stall. */
const LASTING_MS = 10 * SECOND_MS;

/** A queue, or `intake`. */
type Stage = QueueName;

type Held = MachineFault & { queue: Stage; since: number; failedAt: number };

/** One queue's work in this process. */
type Flow = { concurrency: number; running: number; claims: number; doneAt: number };

/** What one process has met of the machine's and the store's faults, and how its work moves. */
export class Troubles {
  readonly flows = new Map<Stage, Flow>();
  isDiskFull = false;
  /** Why work that is due is not taken. */
  stall?: string;
  readonly #held = new LRUCache<string, Held>({ max: 10_000 });
  #shortage?: { reason: string; at: number };

  /** Takes any error, and returns the machine's fault in it, if there is one. */
  readonly note = (error: unknown): MachineFault | undefined => {
    const fault = machineFaultOf(error);
    if (fault?.isShortage) this.#shortage = { reason: fault.reason, at: Date.now() };
    return fault;
  };

  flowOf({ queue, concurrency }: { queue: QueueName; concurrency: number }): Flow {
    const flow = this.flows.get(queue) ?? { concurrency, running: 0, claims: 0, doneAt: 0 };
    this.flows.set(queue, flow);
    return flow;
  }

  /** Each try may cost a model call, so the wait grows with the time that the work has been held. */
  hold(queue: Stage, id: string, fault: MachineFault): { heldMs: number; waitMs: number } {
    const [key, failedAt] = [`${queue} ${id}`, Date.now()];
    const { since = failedAt } = this.#held.get(key) ?? {};
    const heldMs = failedAt - since;
    const waitMs = Math.round(Math.min(Math.max(SECOND_MS, heldMs / 2), MINUTE_MS));
    this.#held.set(key, { ...fault, queue, since, failedAt }, { ttl: waitMs + RETRY_MS });
    return { heldMs, waitMs };
  }

  isHeld(queue: Stage, id: string): boolean {
    return this.#held.has(`${queue} ${id}`);
  }

  letGo(queue: Stage, id: string): void {
    this.#held.delete(`${queue} ${id}`);
  }

  /** Why this process cannot do its work, as far as is known without asking the database. */
  get problem(): string | undefined {
    return this.isDiskFull ? FULL_DISK : (this.shortage ?? this.#blockage ?? this.stall);
  }

  /** The reason of a shortage that something has lately met, or that work is still held for. */
  get shortage(): string | undefined {
    if (this.#shortage && Date.now() - this.#shortage.at < SHORTAGE_MS) return this.#shortage.reason;
    return this.#held.find(({ isShortage }) => isShortage)?.reason;
  }

  /** The reason why work keeps being held in a queue where nothing else gets done. */
  get #blockage(): string | undefined {
    const isBlocked = ({ queue, since, failedAt }: Held) =>
      failedAt - since >= LASTING_MS && (this.flows.get(queue)?.doneAt ?? 0) < failedAt - LASTING_MS;
    return this.#held.find(isBlocked)?.reason;
  }
}
