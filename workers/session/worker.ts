import { OutsideError } from "../../core/channels/outside-error.ts";
import { say } from "../../core/effects/effects.ts";
import { Journal } from "../../core/journals/journal.ts";
import { traced } from "../../core/logs/log.ts";
import { personOf } from "../../core/people/accounts.ts";
import { hasWidened } from "../../core/places/audience.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import { getRole } from "../../core/roles/roles.ts";
import type { Services } from "../../core/services.ts";
import { isLive, originOf } from "../../core/sessions/sessions.ts";
import { fromNow, HOUR_MS, SECOND_MS } from "../../core/time.ts";
import { OWN_FAULT } from "../agent/failure.ts";
import { type Ending, failureOf, runAgent } from "../agent/loop.ts";
import { describeVoice } from "../agent/quote.ts";
import { toolsOf } from "../gate/gate.ts";
import { reportCutOff } from "../gate/once.ts";
import { conductReview } from "../review/conduct.ts";
import { showChangeToDescriber } from "../review/describe.ts";
import { assignmentOf } from "../review/desk.ts";
import { pinScope } from "../review/scope.ts";
import { isReviewer } from "../review/start.ts";
import type { SessionContext } from "../tools/context.ts";
import { finish, park, type Report, returnUnread, WIDENED } from "./finish.ts";
import { readOutcomes } from "./outcomes.ts";
import { openSession, readInbox, systemPrompt } from "./prompt.ts";
import { showProgress } from "./status.ts";

export function sessionWorker(services: Services): Worker {
  return {
    queue: "session",
    concurrency: 32,
    async run(lease) {
      const context = await load(services, lease);
      if (context) return traced(context.session.eventId, () => runSession(context));
      await lease.transaction((tx) => returnUnread(tx, lease.id));
    },
    async setAside(lease) {
      const context = await load(services, lease);
      if (context) await finish(context, { do: "fail", ...OWN_FAULT });
    },
  };
}

/** Returns nothing for a Session that has ended. */
async function load(services: Services, lease: Lease): Promise<SessionContext | undefined> {
  const { db } = services.store;
  const { thread, ...session } = await db.session.findUniqueOrThrow({
    where: { id: lease.id },
    include: { thread: { include: { place: true } } },
  });
  if (!isLive(session)) return;
  const role = await getRole(services, session.role, session.roleVersion);
  const journal = await Journal.load(db, session.id, lease);
  const doubt = session.parentId
    ? await db.doubt.findFirst({ where: { sessionId: session.parentId, holder: session.id } })
    : null;
  return {
    services,
    session,
    thread,
    role,
    journal,
    signal: lease.signal,
    origin: originOf(session, thread),
    doubtId: doubt?.id,
  };
}

async function runSession(context: SessionContext): Promise<Date | undefined> {
  const ending = await work(context).catch((error: unknown) => afterError(context, error));
  if (ending instanceof Date) return ending;
  if (ending.do === "wait") return park(context, ending);
  await finish(context, ending);
}

async function work(context: SessionContext): Promise<Report> {
  const { services, session, thread, role, journal, signal, origin } = context;
  await reportCutOff(context);
  if (hasWidened(session, thread.place)) return WIDENED;
  if (isReviewer(role) && !assignmentOf(context)) return conductReview(context);
  if (!journal.steps.some(({ kind }) => kind === "system")) await open(context);
  await showChangeToDescriber(context);
  if (session.state === "running") await journal.commit((tx) => showProgress(tx, context));
  const person = session.requester ? await personOf(services.store.db, session.requester) : undefined;
  return runAgent({
    services,
    journal,
    origin,
    payer: { placeId: session.placeId, personId: person?.id, trust: session.trust, sessionId: session.rootId },
    signal,
    tier: role.tier,
    urgent: false,
    mayCutTask: !isReviewer(role),
    limits: role.limits,
    tools: await toolsOf(context),
    context,
    catchUp: async (move) =>
      ["think", "answer", "wait"].includes(move.do) && ((await readOutcomes(context)) || readInbox(context, move)),
    onInterim: session.parentId ? undefined : (tx, text) => say(tx, origin, text),
    onProgress: (tx, call) => showProgress(tx, context, call.name),
  });
}

/** A verifier sees its findings and the code, and nothing of the Thread that could talk it round. */
async function open(context: SessionContext): Promise<void> {
  const { services, thread, role, journal } = context;
  const assignment = assignmentOf(context);
  if (!assignment || isReviewer(role)) return openSession(context);
  const text = systemPrompt({ role: role.prompt, voice: describeVoice(services, thread) });
  journal.add({ kind: "system", text }, pinScope(assignment), { kind: "input", text: assignment.text });
}

/** A Session that cannot load its material waits out an outage, for an hour at most. */
async function afterError({ session, journal }: SessionContext, error: unknown): Promise<Ending | Date> {
  if (!(error instanceof OutsideError)) return failureOf(error);
  // The hour counts from its waking, not from when it began to wait.
  const where = { id: session.id, state: "waiting" as const };
  await journal.commit(({ db }) => db.session.updateMany({ where, data: { state: "running", waitingFor: null } }));
  const ageMs = session.state === "waiting" ? 0 : Date.now() - session.updatedAt.getTime();
  if (error.isPassing && ageMs < HOUR_MS) return fromNow(error.retryAfterMs ?? Math.max(SECOND_MS, ageMs / 2));
  return { do: "fail", reason: "I could not load what I need for it", evidence: error.message };
}
