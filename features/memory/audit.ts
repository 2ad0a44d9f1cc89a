import { type Audited, audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";

/** Who changes a Memory. */
export type ChangedBy = Pick<Audited, "actor" | "role">;

export const auditMemory = (db: Db, id: string, outcome: string, by: ChangedBy, content?: string): Promise<void> =>
  audit(db, { kind: "setting", action: "memory", subject: id, outcome, ...by, content });
