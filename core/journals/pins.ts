import type { Db } from "../database/client.ts";
import type { Step } from "./step.ts";

/** The name of the pin that says that a call which acts at once has begun. */
export const BEGAN = "began";

/** The name of a pin whose words code puts under the answer, whatever the model says. */
export const FOOTNOTE = "footnote";

export const pin = (name: string, value: unknown): Step => ({ kind: "pin", name, value });

export function pinned<Value>(steps: Step[], name: string): Value | undefined {
  const found = steps.findLast((step) => step.kind === "pin" && step.name === name);
  return found?.kind === "pin" ? (found.value as Value) : undefined;
}

/** A pin of another Session's. */
export async function storedPin<Value>(db: Db, journalId: string, name: string): Promise<Value | undefined> {
  const where = { journalId, data: { path: ["name"], equals: name } };
  const row = await db.step.findFirst({ where, orderBy: { index: "desc" } });
  return row ? pinned([row.data as Step], name) : undefined;
}

/** An Effect for the Session's own Thread that must follow its report. */
export const AFTER_REPORT = "after the report";

/** The name of the pin that says why a Turn ended with no answer. */
export const UNANSWERED = "unanswered";

export type Unanswered = { why: string; failed?: true };
