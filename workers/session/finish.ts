import { hasWidened } from "../../core/audience/audience.ts";
import type { Tx } from "../../core/database/store.ts";
import { type EffectContent } from "../../core/effects/effect.ts";
import { createEffect, say } from "../../core/effects/effects.ts";
import { handBack, markRead, unreadFollowUps } from "../../core/events/inbox.ts";
import { AFTER_REPORT, pinned } from "../../core/journals/pins.ts";
import type { Services } from "../../core/services.ts";
import { endSession, refreshStatus, type Session } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { tellOfFailure } from "../agent/failure.ts";
import type { Ending } from "../agent/loop.ts";
import { awaitedIn } from "../agent/moves.ts";
import { type Final, kindOf, type Report } from "../feature/kind.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { tellOthers } from "./others.ts";

export const WIDENED: Ending & { do: "fail" } = {
  do: "fail",
  reason: "this Thread has become visible to more people since I began, and my work may hold what was private",
};

/** A Session that waits holds no worker. Returns when its wait runs out. */
export async function park({ session, journal }: SessionContext, wait: Ending & { do: "wait" }): Promise<Date> {
  const awaited = wait.for === "outcome" ? awaitedIn(journal.run) : [];
  const isLong = awaited.length > 0 && awaited.every(({ everyMs }) => everyMs);
  await journal.commit(async (tx) => {
    const where = { id: session.id, state: "running" as const };
    const { count } = await tx.db.session.updateMany({
      where,
      data: { state: "waiting", waitingFor: isLong ? "news" : wait.for },
    });
    if (count > 0) refreshStatus(tx, session);
  });
  return new Date(wait.until);
}

/** The report and the Session's end commit as one. */
export async function finish(context: SessionContext, reached: Final): Promise<void> {
  const { services, session, journal } = context;
  const { place } = await getThread(services.store.db, session.threadId);
  const kind = kindOf(services, session);
  const allowed = hasWidened(session, place) ? WIDENED : reached;
  const report: Final = kind.end?.(context, allowed) ?? allowed;

  const last = pinned<EffectContent>(journal.run, AFTER_REPORT);
  journal.add({ kind: "end" });
  await journal.commit(async (tx) => {
    const failed = report.do === "fail";
    const result = failed ? report.reason : report.do === "answer" ? report.text : undefined;
    if (!session.parentId) {
      await sayReport(tx, context, report);
      await tellOthers(tx, context, { failed, text: result });
    }
    if (last) await createEffect(tx, context.origin, last);
    await endSession(tx, session, failed ? "failed" : "done", result);
    await kind.ended?.(tx, context, report);
    await afterEnd(tx, services, session.id);
  });
  services.log.info({ sessionId: session.id, ending: report.do }, "A Session ended");
}

async function sayReport(tx: Tx, { services, origin }: SessionContext, report: Report): Promise<void> {
  if (report.do === "fail") await tellOfFailure(tx, services.log, origin, report);
  if (report.do === "answer") await (report.publish?.(tx) ?? say(tx, origin, report.text));
}

/** The features hear that a Session has ended, and what people said to it too late goes back to the Router. */
export async function afterEnd(tx: Tx, services: Services, id: string): Promise<void> {
  const [session] = await tx.db.$queryRaw<Session[]>`
    SELECT * FROM "Session" WHERE id = ${id} AND state NOT IN ('running', 'waiting') FOR UPDATE`;
  if (!session) return;
  for (const { onSessionEnd } of services.features) await onSessionEnd?.(tx, session, services);
  const followUps = await unreadFollowUps(tx.db, id);
  await markRead(tx.db, followUps, id);
  for (const { event } of followUps) await handBack(tx, event, `${id} ended before it could read this.`);
}
