import { LRUCache } from "lru-cache";
import type { Store, Tx } from "../database/store.ts";
import type { Log } from "../logs/log.ts";
import { type Fault, recordFault, syncFaults } from "./faults.ts";

/** Tells admins of a fault. A repeat with the same key is counted, and told again only once the Alert has closed. */
export function raiseAlert(tx: Tx, log: Log, fault: Fault): Promise<void> {
  log.error({ evidence: fault.evidence }, fault.title);
  return openAlert(tx, fault);
}

/** The same, with no line in the log. */
export async function openAlert({ db, wake }: Tx, fault: Fault): Promise<void> {
  const { id, isNews } = await recordFault(db.write, fault);
  if (isNews) wake("alert", id);
}

/** As `raiseAlert`, in a transaction of its own. */
export const alertAdmins = ({ store, log }: { store: Store; log: Log }, fault: Fault): Promise<void> =>
  store.transaction((tx) => raiseAlert(tx, log, fault));

/** Closes the Alerts of faults that were seen to be mended, and has admins told. */
export async function closeAlerts({ db, wake }: Tx, keys: string[]): Promise<void> {
  const closed = await db.write<{ id: string }>`
    UPDATE "Alert" SET state = 'closed', "closedAt" = now()
    WHERE state <> 'closed' AND key = ANY(${keys}::text[]) RETURNING id`;
  for (const { id } of closed) wake("alert", id);
}

/** As `syncFaults`, and has admins told of each change. */
export async function syncAlerts({ db, wake }: Tx, log: Log, kinds: string[], faults: Fault[]): Promise<void> {
  for (const id of await syncFaults(db.write, log, kinds, faults)) wake("alert", id);
}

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
