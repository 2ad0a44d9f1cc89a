import { hasWidened } from "../../core/audience/audience.ts";
import { requesterAsPayer } from "../../core/budgets/budgets.ts";
import { callModel } from "../../core/budgets/calls.ts";
import type { Db } from "../../core/database/client.ts";
import { say } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { Journal } from "../../core/journals/journal.ts";
import { traced } from "../../core/logs/log.ts";
import { getRole } from "../../core/policy/roles.ts";
import { behindIf } from "../../core/queues/behind.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { isLive, originOf, type Session } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { DAY_MS, fromNow, MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { roomOf } from "../agent/compaction.ts";
import { OWN_FAULT } from "../agent/failure.ts";
import { type Ending, failureOf, runAgent } from "../agent/loop.ts";
import type { Move } from "../agent/moves.ts";
import { withLoader } from "../agent/rare-tools.ts";
import { drafting } from "../delivery/drafting.ts";
import { firstAnswer } from "../feature/feature.ts";
import { kindOf, type Report } from "../feature/kind.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { toolsOf } from "../gate/gate.ts";
import { reportCutOff } from "../gate/once.ts";
import { lettingGo } from "../progress/nudges.ts";
import { afterEnd, finish, park, WIDENED } from "./finish.ts";
import { readInbox } from "./inbox.ts";
import { readOutcomes } from "./outcomes.ts";
import { openSession } from "./prompt.ts";

export function sessionWorker(services: Services): Worker {
  return {
    queue: "session",
    concurrency: 32,
    hasStrangersLane: true,
    async run(lease) {
      const context = await loadSession(services, lease);
      if (context) {
        const { eventId, trust, steerers } = context.session;
        const isForStranger = trust === "stranger" && steerers.length === 0;
        return behindIf(isForStranger, () => traced(eventId, async () => runSession(await adjusted(context))));
      }
      await lease.transaction((tx) => afterEnd(tx, services, lease.id));
    },
    async setAside(lease) {
      const context = await loadSession(services, lease);
      if (context) await finish(context, { do: "fail", ...OWN_FAULT });
    },
  };
}

/** Returns nothing for a Session that has ended or is paused. */
export async function loadSession(services: Services, lease: Lease): Promise<SessionContext | undefined> {
  const found = await withThread(services.store.db, lease.id);
  if (isLive(found) && found.waitingFor !== "resume") return contextOf(services, lease, found);
}

export const withThread = (db: Db, id: string) =>
  db.session.findUniqueOrThrow({ where: { id }, include: { thread: { include: { place: true } } } });

export async function contextOf(services: Services, lease: Lease, found: Session & { thread: Thread }) {
  const { thread, ...session } = found;
  const role = await getRole(services, session.role, session.roleVersion);
  const journal = await Journal.load(services.store.db, session.id, lease);
  return { services, session, thread, role, journal, signal: lease.signal, origin: originOf(session, thread) };
}

async function adjusted(loaded: SessionContext): Promise<SessionContext> {
  let context = loaded;
  for (const { adjust } of loaded.services.features) context = (await adjust?.(context)) ?? context;
  return context;
}

async function runSession(context: SessionContext): Promise<Date | undefined> {
  const ending = await work(context).catch((error: unknown) => afterError(context, error));
  if (ending instanceof Date) return ending;
  if (ending.do === "wait" && ending.for === "person" && Date.parse(ending.until) <= Date.now()) {
    await finish(context, lettingGo(context));
    return;
  }
  if (ending.do === "wait") return park(context, ending);
  if (ending.do === "fail" && ending.isOutage) {
    const heldUntil = await firstAnswer(context.services, ({ holdSession }) => holdSession?.(context, ending));
    if (heldUntil) return heldUntil;
  }
  await finish(context, ending);
}

async function work(context: SessionContext): Promise<Report> {
  const { services, session, thread, role, journal, signal, origin } = context;
  await reportCutOff(context);
  if (hasWidened(session, thread.place)) return WIDENED;
  await services.models.learn(role.tier);
  const { conduct, open = openSession, needsWholeTask, tools = [] } = kindOf(services, session);
  if (conduct) return conduct(context);
  await open(context);
  const payer = await requesterAsPayer(services.store.db, session);
  const cause = { journalId: journal.id, eventId: origin.eventId, payer };
  const roomTokens = roomOf(journal.steps, services.models.limits(role.tier));
  return runAgent({
    services,
    journal,
    origin,
    signal,
    tier: role.tier,
    ask: (request) => callModel(services, cause, { ...request, urgent: false }),
    // A child reports to its parent, and a kind that may change a report has it seen only then.
    drafting: session.parentId || kindOf(services, session).end ? undefined : drafting(context, session),
    mayCutTask: !needsWholeTask,
    limits: role.limits,
    tools: withLoader(await toolsOf(context), { needed: tools, roomTokens, instructions: role.prompt }),
    context,
    catchUp: (move) => catchUp(context, move),
    onInterim: session.parentId ? undefined : (tx, text) => say(tx, origin, text),
  });
}

/** Nothing comes between an answer and the results of its calls. */
async function catchUp(context: SessionContext, move: Move): Promise<boolean> {
  if (move.do !== "think" && move.do !== "answer" && move.do !== "wait") return false;
  const fromFeatures = () => firstAnswer(context.services, (feature) => feature.catchUp?.(context, move));
  return (await readOutcomes(context)) || (await fromFeatures()) || readInbox(context, move);
}

/** A Session waits out the outage of a service that it needs, for a day at most. */
async function afterError({ services, session, journal }: SessionContext, error: unknown): Promise<Ending | Date> {
  if (!(error instanceof OutsideError)) return failureOf(error);
  // The day counts from its last Step or its waking, whichever is later.
  const where = { id: session.id, state: "waiting" as const };
  await journal.commit(({ db }) => db.session.updateMany({ where, data: { state: "running", waitingFor: null } }));
  const last = await services.store.db.step.findFirst({ where: { journalId: session.id }, orderBy: { index: "desc" } });
  const movedAt = Math.max(Number(session.updatedAt), Number(last?.createdAt ?? 0));
  const ageMs = session.state === "waiting" ? 0 : Date.now() - movedAt;
  const waitMs = Math.min(Math.max(SECOND_MS, ageMs / 2), 5 * MINUTE_MS);
  if (error.isPassing && ageMs < DAY_MS) return fromNow(error.retryAfterMs ?? waitMs);
  return { do: "fail", reason: "I could not load what I need for it", evidence: error.message };
}
