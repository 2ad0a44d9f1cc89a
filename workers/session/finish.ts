import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { handBack, markRead, unreadItems } from "../../core/events/inbox.ts";
import { pin } from "../../core/journals/pins.ts";
import { hasWidened } from "../../core/places/audience.ts";
import { endSession } from "../../core/sessions/sessions.ts";
import { counted } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { describeState } from "../agent/cards.ts";
import { tellOfFailure } from "../agent/failure.ts";
import type { Ending } from "../agent/loop.ts";
import { spent } from "../agent/moves.ts";
import { wakeCoder } from "../coder/news.ts";
import { publishDescription, writesDescription } from "../review/describe.ts";
import { assignmentOf } from "../review/desk.ts";
import { noteEnded } from "../review/heads.ts";
import { publishFailure } from "../review/standing.ts";
import { isReviewer } from "../review/start.ts";
import { outcomeOf } from "../review/submit.ts";
import type { SessionContext } from "../tools/context.ts";
import { noteEnd } from "../workflow/progress.ts";
import { tellOthers } from "./others.ts";
import { showStatus } from "./status.ts";

/** An answer with `publish` goes out in its own way, and its text is for those who hear of it elsewhere. */
export type Report = Ending & { publish?(tx: Tx): Promise<unknown> };

export const WIDENED: Ending & { do: "fail" } = {
  do: "fail",
  reason: "this Thread has become visible to more people since I began, and my work may hold what was private",
};

/** A Session that waits holds no worker. Returns when its wait runs out. */
export async function park(context: SessionContext, wait: Ending & { do: "wait" }): Promise<Date> {
  const { session, journal, role } = context;
  await journal.commit(async (tx) => {
    const where = { id: session.id, state: "running" as const };
    const { count } = await tx.db.session.updateMany({ where, data: { state: "waiting", waitingFor: wait.for } });
    const state = isReviewer(role)
      ? "reviewing this"
      : describeState({ ...session, state: "waiting", waitingFor: wait.for });
    if (count > 0) await showStatus(tx, context, `I am ${state}.`, { final: wait.for !== "outcome" });
  });
  return new Date(wait.until);
}

/** The report, the last status and the Session's end commit as one. */
export async function finish(context: SessionContext, reached: Exclude<Report, { do: "wait" }>): Promise<void> {
  const { services, session, journal } = context;
  const { place } = await getThread(services.store.db, session.threadId);
  const report: Report = hasWidened(session, place) ? WIDENED : reached;
  const { steps } = spent(journal.run);
  const took = (word: string) => (steps > 0 ? ` ${word} ${counted(steps, "step")}` : "");

  if (assignmentOf(context)) journal.add(pin("outcome", outcomeOf(journal.run, report)));
  journal.add({ kind: "end" });
  await journal.commit(async (tx) => {
    const failed = report.do === "fail";
    await showStatus(tx, context, failed ? `Gave up${took("after")}.` : `Finished${took("in")}.`);
    const result = failed ? report.reason : report.do === "answer" ? report.text : undefined;
    if (!session.parentId) {
      await sayReport(tx, context, report);
      await tellOthers(tx, context, { failed, text: result });
    }
    await endSession(tx, session, failed ? "failed" : "done", result);
    await returnUnread(tx, session.id);
    if (!isReviewer(context.role) || session.parentId) return;
    await noteEnded(tx, services, context.origin, failed ? report.reason : "the review ended before it was read");
    await wakeCoder(tx, context.thread);
  });
  services.log.info({ sessionId: session.id, ending: report.do }, "A Session ended");
}

async function sayReport(tx: Tx, context: SessionContext, report: Report): Promise<void> {
  const { services, origin, role } = context;
  if (report.do === "fail") {
    await tellOfFailure(tx, services.log, origin, report);
    if (isReviewer(role)) await publishFailure(tx, context, report.reason);
  }
  if (report.do !== "answer") return;
  if (report.publish) await report.publish(tx);
  else if (writesDescription(context)) await publishDescription(tx, context, report.text);
  else await say(tx, origin, report.text);
}

/** What people said to a Session that has ended goes back to the Router, and its task hears of the end. */
export async function returnUnread(tx: Tx, sessionId: string): Promise<void> {
  const [ended] = await tx.db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Session" WHERE id = ${sessionId} AND state NOT IN ('running', 'waiting') FOR UPDATE`;
  if (!ended) return;
  await noteEnd(tx, sessionId);
  const followUps = (await unreadItems(tx.db, sessionId)).filter(({ kind }) => kind === "follow_up");
  await markRead(tx.db, followUps, sessionId);
  for (const { event } of followUps) await handBack(tx, event, `${sessionId} ended before it could read this.`);
}
