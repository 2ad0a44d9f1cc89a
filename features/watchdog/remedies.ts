import type { Watch } from "../../core/database/generated/client.ts";
import { revoke } from "../../core/queues/leases.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { counted } from "../../core/text.ts";
import { ASK_AGAIN } from "../../workers/agent/failure.ts";
import { awaitedIn, type Failure, spent } from "../../workers/agent/moves.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { finish } from "../../workers/session/finish.ts";
import { loadSession } from "../../workers/session/worker.ts";
import { ANSWERS_BETWEEN_JUDGEMENTS, judge } from "./judge.ts";
import { findLoop, remedyFor, type Trouble } from "./rules.ts";

const REASONS = {
  loop: "I was going round in circles",
  drift: "I had strayed from what was asked",
  stall: "my work stalled, and starting it again did not help",
};

type Look = { context: SessionContext; watch: Watch; lease: Lease };

/** Reads a running Session without taking it from its worker, and notes how far it has read. */
async function look(services: Services, lease: Lease, sessionId: string): Promise<Look | undefined> {
  const { db } = services.store;
  if ((await db.session.count({ where: { id: sessionId, state: "running" } })) === 0) return;
  // First, so that a nudge that is read meanwhile shows as unread, and not as ignored.
  const known = await db.watch.findUnique({ where: { sessionId } });
  const context = await loadSession(services, { ...lease, id: sessionId });
  if (!context) return;
  const { steps, run } = context.journal;
  const runStart = steps.length - run.length;
  const fresh = { sessionId, runStart, judged: runStart, nudged: runStart, nudge: null, warned: false, restarts: 0 };
  const watch = { ...(known?.runStart === runStart ? known : fresh), seen: steps.length };
  const update = known?.runStart === runStart ? { seen: watch.seen } : watch;
  await db.watch.upsert({ where: { sessionId }, create: watch, update });
  return { context, watch, lease };
}

/** Reads a Session's latest Steps: the rules first, and now and then the judge. */
export async function readSession(services: Services, lease: Lease, sessionId: string): Promise<void> {
  const seen = await look(services, lease, sessionId);
  if (!seen || seen.watch.nudge) return;
  const { context, watch } = seen;
  const { steps, run } = context.journal;
  const awaited = awaitedIn(run).map(({ id }) => id);
  const loop = findLoop(steps.slice(watch.nudged), awaited);
  if (loop) return remedy(seen, loop);
  if (spent(steps.slice(watch.judged)).steps < ANSWERS_BETWEEN_JUDGEMENTS) return;

  const drift = await judge(context);
  // The Session has gone on while the judge thought.
  const now = drift && (await look(services, lease, sessionId));
  if (drift && now?.watch.runStart === watch.runStart) return remedy(now, drift);
  await services.store.db.watch.updateMany({ where: { sessionId }, data: { judged: steps.length, warned: false } });
}

/** `fence` is that of the lease under which it stalled, so that one stall is acted on once. */
export async function mendStall(services: Services, lease: Lease, sessionId: string, fence: string): Promise<void> {
  const held = await services.store.db.lease.findFirst({ where: { queue: "session", id: sessionId } });
  const seen = String(held?.fence ?? null) === fence && (await look(services, lease, sessionId));
  if (!seen) return;
  const last = seen.context.journal.steps.at(-1);
  const call = last?.kind === "answer" ? last.answer.calls[0]?.name : undefined;
  const evidence = held ? `Its worker made no Step${call ? ` after calling ${call}` : ""}.` : "No worker had it.";
  await remedy(seen, { kind: "stall", evidence });
}

async function remedy({ context, watch, lease }: Look, trouble: Trouble): Promise<void> {
  const { services, session } = context;
  const where = { sessionId: session.id };
  const step = remedyFor(trouble, watch);
  services.log.warn({ ...where, ...trouble, step }, "The watchdog stepped in");
  if (step === "nudge") {
    await lease.transaction(({ db }) =>
      db.watch.updateMany({ where, data: { nudge: trouble.evidence, warned: true } }),
    );
  } else if (step === "restart") {
    await lease.transaction(async ({ db, wake }) => {
      await revoke(db, "session", session.id);
      await db.watch.updateMany({ where, data: { restarts: { increment: 1 } } });
      wake("session", session.id);
    });
  } else {
    const tried = trouble.kind === "stall" ? `Restarted it ${counted(watch.restarts, "time")}` : "Nudged it";
    await stop(services, lease, session.id, {
      reason: REASONS[trouble.kind],
      advice: ASK_AGAIN,
      about: `${session.id}:${watch.runStart}`,
      evidence: `${session.id} (${session.role}): ${trouble.evidence}`,
      done: `${tried}, then stopped it.`,
    });
  }
}

/** Its worker is fenced first, so that the journal holds still, and again with the ending, in case it was woken since. */
async function stop(services: Services, lease: Lease, id: string, failure: Failure): Promise<void> {
  const transaction: Lease["transaction"] = (work) =>
    lease.transaction(async (tx) => {
      await revoke(tx.db, "session", id);
      return work(tx);
    });
  await transaction(async () => {});
  const context = await loadSession(services, { ...lease, id, transaction });
  if (context) await finish(context, { do: "fail", ...failure });
}
