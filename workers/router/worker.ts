import { audienceOf } from "../../core/audience/audience.ts";
import { callModel } from "../../core/budgets/calls.ts";
import { dropDrafts } from "../../core/effects/drafts.ts";
import { say } from "../../core/effects/effects.ts";
import { pin, UNANSWERED, type Unanswered } from "../../core/journals/pins.ts";
import { traced } from "../../core/logs/log.ts";
import { readAttachments } from "../../core/messages/attachments.ts";
import { loadHistory } from "../../core/messages/history.ts";
import { behindIf } from "../../core/queues/behind.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { OWN_FAULT, tellOfFailure } from "../agent/failure.ts";
import { type Ending, failureOf, runAgent } from "../agent/loop.ts";
import { drafting } from "../delivery/drafting.ts";
import { firstAnswer } from "../feature/feature.ts";
import type { TurnContext } from "../feature/router-tool.ts";
import { firstSteps } from "./prompt.ts";
import { visibleSessions } from "./sessions.ts";
import { routerToolsFor } from "./tools.ts";
import { endTurn, type OpenTurn, takeTurn } from "./turns.ts";

const LIMITS = { steps: 4, tokens: 200_000, minutes: 10 };

/** One Turn at a time in each Thread, and many Threads side by side. */
export function routerWorker(services: Services): Worker {
  async function withTurn(lease: Lease, decide: (open: OpenTurn, context: TurnContext) => Promise<Ending> | Ending) {
    const { db } = services.store;
    const [open, thread] = await Promise.all([takeTurn(db, lease), getThread(db, lease.id)]);
    if (!open) return;
    const { id: journalId, eventId, requester, trust } = open.turn;
    const origin = { thread, eventId, requester, journalId, role: { name: "router", version: 0 } };
    const { items, journal, person } = open;
    const authority = { eventId, requester, trust };
    const context = { services, thread, items, journal, signal: lease.signal, origin, person, authority };
    const run = async () => finish(open, context, await decide(open, context));
    await behindIf(trust === "stranger", () => traced(eventId, run));
  }

  return {
    queue: "router",
    concurrency: 32,
    hasStrangersLane: true,
    async run(lease) {
      await withTurn(lease, (open, context) => route(open, context).catch(failureOf));
    },
    setAside: (lease) => withTurn(lease, () => ({ do: "fail", ...OWN_FAULT })),
  };
}

async function route({ turn, journal }: OpenTurn, known: TurnContext): Promise<Ending> {
  const { services, thread, origin, person, items, signal } = known;
  const isNew = journal.steps.length === 0;
  const [sessions] = await Promise.all([visibleSessions(known), isNew && loadHistory(services, thread)]);
  const context = { ...known, sessions };
  const payer = { placeId: thread.placeId, personId: person?.id, trust: turn.trust };
  const cause = { journalId: turn.id, eventId: turn.eventId, payer };
  if (isNew) {
    const events = items.map(({ event }) => event);
    const images = person ? await readAttachments({ services, signal, cause }, events) : [];
    journal.add(...(await firstSteps(context, images)));
  }
  return runAgent({
    services,
    journal,
    origin,
    signal,
    tier: "fast",
    ask: (request) => callModel(services, cause, { ...request, urgent: true }),
    drafting: drafting(known, audienceOf(thread.place)),
    mayCutTask: true,
    limits: LIMITS,
    tools: await routerToolsFor(context),
    context,
  });
}

async function finish(open: OpenTurn, { services, origin }: TurnContext, ending: Ending) {
  const { turn, journal, items } = open;
  const wasAsked = items.some(({ kind }) => kind !== "candidate");
  if (ending.do === "fail")
    journal.add(pin(UNANSWERED, { why: `It failed: ${ending.reason}.`, failed: true } satisfies Unanswered));
  await journal.commit(async (tx) => {
    await endTurn(tx, open);
    if (ending.do === "answer") await say(tx, origin, ending.text);
    if (ending.do === "fail") {
      await dropDrafts(tx, [turn.id]);
      // A Turn that has called a tool cannot be begun again.
      const mayWait = ending.isOutage && wasAsked && !journal.steps.some(({ kind }) => kind === "result");
      if (mayWait && (await firstAnswer(services, ({ holdTurn }) => holdTurn?.(tx, origin, ending)))) return;
      await tellOfFailure(tx, services.log, wasAsked ? origin : { ...origin, requester: null }, ending);
    }
  });
  services.log.info({ turnId: turn.id, ending: ending.do }, "The Router ended a Turn");
}
