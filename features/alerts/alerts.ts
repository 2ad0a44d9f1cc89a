import type { Action } from "../../core/alerts/faults.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import type { Alert as AlertRow, AlertState } from "../../core/database/generated/client.ts";
import type { Store } from "../../core/database/store.ts";
import { Refusal } from "../../policies/refusal.ts";

export type Alert = Omit<AlertRow, "actions"> & { actions: Action[] };

const toAlert = (row: AlertRow) => row as Alert;

type Page = { take?: number; cursor?: { id: string }; skip?: number };

/** The last seen first. Evidence may hold secrets: redact it before it is shown. */
export async function listAlerts(db: Db, { states, ...page }: Page & { states?: AlertState[] } = {}): Promise<Alert[]> {
  const orderBy = [{ updatedAt: "desc" as const }, { id: "desc" as const }];
  return (await db.alert.findMany({ where: { state: states && { in: states } }, orderBy, ...page })).map(toAlert);
}

export async function getAlert(db: Db, id: string): Promise<Alert> {
  const row = await db.alert.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no Alert ${id}.`);
  return toAlert(row);
}

/** Says that someone has it in hand. It still closes by itself. One that is not open stays as it is. */
export function acknowledgeAlert(store: Store, id: string, actor: string): Promise<Alert> {
  return store.transaction(async ({ db }) => {
    const data = { state: "acknowledged", acknowledgedBy: actor } as const;
    const { count } = await db.alert.updateMany({ where: { id, state: "open" }, data });
    if (count > 0) await audit(db, { kind: "setting", action: "alert", subject: id, outcome: "acknowledged", actor });
    return getAlert(db, id);
  });
}
