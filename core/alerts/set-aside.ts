import { LRUCache } from "lru-cache";
import type { Tx } from "../database/store.ts";
import type { Log } from "../logs/log.ts";
import { raiseAlert } from "./alerts.ts";

const lastErrors = new LRUCache<string, string>({ max: 200 });

const NO_ERROR =
  "It left no error in this process, so it may have ended the one that ran it. Look for its id in the log.";

export function noteFailure(queue: string, id: string, error: unknown): void {
  lastErrors.set(`${queue} ${id}`, (error instanceof Error && error.stack) || String(error));
}

export function alertOfSetAside(tx: Tx, log: Log, queue: string, id: string): Promise<void> {
  return raiseAlert(tx, log, {
    key: `poison:${queue}`,
    title: `A job in the ${queue} queue kept failing`,
    evidence: `${id}: ${lastErrors.get(`${queue} ${id}`) ?? NO_ERROR}`,
    done: `Gave up on ${id}. Other work goes on.`,
  });
}
