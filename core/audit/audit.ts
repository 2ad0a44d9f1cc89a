import type { Db } from "../database/client.ts";
import { json } from "../database/statements.ts";
import { storable } from "../database/storable.ts";
import { hashOf } from "../hash.ts";

export type Audited = {
  kind: "tool_call" | "effect" | "decision" | "setting";
  /** The tool, the kind of Effect, or what was decided or changed: `label_issue`, `approval`, `policy`. */
  action: string;
  /** The id of what it concerns. */
  subject: string;
  outcome: string;
  /** Absent for what a person did directly. The Router's version is 0. */
  role?: { name: string; version: number };
  /** For whom it was done, or who did it. Null when nobody asked. */
  actor: string | null;
  /** Who acted outside: `github:@heddle`. */
  identity?: string;
  /** Only its hash is kept, so the record holds nobody's words. */
  content?: unknown;
};

type Caller = { journal: { id: string }; origin: Pick<Audited, "role"> & { requester: string | null } };

export type AuditRecord = Omit<Audited, "content"> & { contentHash?: string };

/** Call it in the transaction of what it records. */
export async function audit(db: Db, { content, ...fields }: Audited): Promise<void> {
  const entry: AuditRecord = { ...fields, contentHash: content === undefined ? undefined : hashOf(storable(content)) };
  await db.send`INSERT INTO "UnsealedAudit" (entry) VALUES (${json(entry)})`;
}

/** Records what came of a call of a tool by a Turn or a Session. */
export function auditCall(db: Db, { journal, origin }: Caller, action: string, outcome: string, content?: unknown) {
  const { role, requester: actor } = origin;
  return audit(db, { kind: "tool_call", action, subject: journal.id, outcome, role, actor, content });
}
