import type { Tx } from "../database/store.ts";
import type { Log } from "../logs/log.ts";
import { type Fault, recordFault, syncFaults } from "./faults.ts";

/** Tells admins of a fault. A repeat with the same key is counted, and told again only once the Alert has closed. */
export async function raiseAlert({ db, wake }: Tx, log: Log, fault: Fault): Promise<void> {
  log.error({ evidence: fault.evidence }, fault.title);
  const { id, isNews } = await recordFault(db.write, fault);
  if (isNews) wake("alert", id);
}

/** As `syncFaults`, and has admins told of each change. */
export async function syncAlerts({ db, wake }: Tx, log: Log, kinds: string[], faults: Fault[]): Promise<void> {
  for (const id of await syncFaults(db.write, log, kinds, faults)) wake("alert", id);
}
