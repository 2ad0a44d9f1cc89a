import { type Approval, actionsOf } from "../../core/approvals/approvals.ts";
import type { Db } from "../../core/database/client.ts";
import type { Effect } from "../../core/database/generated/client.ts";
import type { Result } from "../../core/receipts/results.ts";
import { notes } from "../agent/notes.ts";
import { parseAwaited } from "./request.ts";

type Heard = {
  journalId: string;
  kind: "result" | "outcome";
  callId: string;
  text: string;
  awaited: string | null;
  isUnknown: boolean | null;
};

/** How the outcome of a call that failed begins. */
export const ERROR = "Error: ";

const RESULTS = {
  failed: { label: "failed", tone: "bad" },
  unknown: { label: "outcome unknown", tone: "waiting" },
  shadow: { label: "shadowed", tone: "quiet" },
  approved: { label: "approved", tone: "busy" },
  done: { label: "carried out", tone: "good" },
} as const;

const UNUSED = { pending: "waiting", denied: "bad", expired: "quiet", withdrawn: "quiet" } as const;

/** For each call that awaited this Approval, the outcomes that it has had since. A model may use a call's id again. */
function outcomesUnder({ id, sessionId }: Approval, heard: Heard[]): Heard[][] {
  const calls: Heard[][] = [];
  const open = new Map<string, Heard[]>();
  for (const step of heard.filter(({ journalId }) => journalId === sessionId)) {
    if (step.kind === "result") open.delete(step.callId);
    if (parseAwaited(step.awaited ?? "").id === id) {
      const outcomes: Heard[] = [];
      calls.push(outcomes);
      open.set(step.callId, outcomes);
    } else open.get(step.callId)?.push(step);
  }
  return calls;
}

/** An Effect is asked before the journal, since it may have been retried since. */
function resultOfCall(outcomes: Heard[], effects: Effect[]): Result {
  const awaited = outcomes.findLast((step) => step.awaited)?.awaited;
  const effect = effects.find(({ id }) => id === awaited);
  if (effect) {
    const { state, error } = effect;
    if (state === "failed" || state === "unknown") return { ...RESULTS[state], why: error ?? undefined };
    return state === "sent" ? RESULTS.done : state === "shadow" ? RESULTS.shadow : RESULTS.approved;
  }
  const last = outcomes.at(-1);
  if (!last || last.awaited) return RESULTS.approved;
  if (last.text.startsWith(ERROR)) return { ...RESULTS.failed, why: last.text.slice(ERROR.length) };
  // It passed to another Approval, whose result it then is.
  if (outcomes.some((step) => step.awaited?.startsWith("apr_"))) return RESULTS.approved;
  if (last.isUnknown) return { ...RESULTS.unknown, why: "Heddle was interrupted while it ran." };
  return last.text === notes.shadow ? RESULTS.shadow : RESULTS.done;
}

/** An Approval's state says what was decided. What came of it is in its Session's journal, and in the Effects. */
export async function readApprovalResults(db: Db, approvals: Approval[]): Promise<(approval: Approval) => Result> {
  const sessionIds = approvals.flatMap(({ decidedBy, sessionId }) => (decidedBy ? sessionId : []));
  const heard = await db.read<Heard>`
    SELECT "journalId", data->>'kind' AS kind, data->>'callId' AS "callId", left(data->>'text', 2000) AS text,
      data #>> '{awaits,id}' AS awaited, data->'isUnknown' AS "isUnknown"
    FROM "Step" WHERE "journalId" = ANY(${sessionIds}::text[])
      AND (data->>'kind' = 'outcome' OR data->'awaits' IS NOT NULL) ORDER BY index`;
  const effects = await db.effect.findMany({ where: { id: { in: heard.flatMap(({ awaited }) => awaited ?? []) } } });

  return (approval) => {
    const state = approval.state === "pending" && approval.expiresAt <= new Date() ? "expired" : approval.state;
    const results = outcomesUnder(approval, heard).map((outcomes) => resultOfCall(outcomes, effects));
    const [worst = RESULTS.approved] = Object.values(RESULTS).flatMap(({ label }) =>
      results.filter((result) => result.label === label),
    );
    const isUsed = state === "approved" || state === "used" || worst.label === RESULTS.failed.label;
    if (!isUsed) return { label: state, tone: UNUSED[state] };
    const done = results.filter((result) => result === RESULTS.done).length;
    const isPartial = done > 0 && worst !== RESULTS.done;
    return isPartial ? { ...worst, label: `${done} of ${actionsOf(approval).length} carried out` } : worst;
  };
}
