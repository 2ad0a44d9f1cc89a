import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { ReportRequest } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { createEffect, say, sayFailed } from "../../core/effects/effects.ts";
import { type Services, within } from "../../core/services.ts";
import { lockSession, requestReport, takeReportRequests, tellOfStop } from "../../core/sessions/reports.ts";
import { isLive, originOf } from "../../core/sessions/sessions.ts";
import { paragraphs } from "../../core/text.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { ASK_AGAIN } from "../agent/failure.ts";
import { kindOf } from "../feature/kind.ts";
import type { SessionContext } from "../feature/session-tool.ts";

type Ended = Pick<SessionContext, "services" | "session" | "thread" | "origin">;

type End = { failed: boolean; text?: string };

/** Takes a Session's end to the other Threads that asked to hear of it. `text` is its report, or why it failed. */
export async function tellOthers(tx: Tx, context: Ended, end: End): Promise<void> {
  const { services, session, thread, origin } = context;
  const waiting = await takeReportRequests(tx.db, session.id);
  if (waiting.length === 0) return;

  const made = { journalId: session.id, eventId: session.eventId, threadId: thread.id };
  const content = { path: ["kind"], equals: "file" };
  const files = (await tx.db.effect.findMany({ where: { ...made, content }, orderBy: { seq: "asc" } })) as Effect[];
  const where = thread.url ? `[${threadName(thread)}](${thread.url})` : threadName(thread);
  const { noun } = kindOf(services, session);
  const what = noun ? `my ${noun} of ${where}` : `my work in ${where}`;

  for (const asked of waiting) {
    const to = { ...origin, ...asked };
    if (!(await mayRead(within(services, tx), audienceOf(asked.thread.place), session))) {
      await (end.failed ? sayFailed : say)(tx, to, withheld(end, what, noun));
    } else if (end.failed) {
      await sayFailed(tx, to, `I could not finish ${what}: ${end.text}. ${ASK_AGAIN}`);
    } else {
      for (const file of files) await createEffect(tx, to, file.content);
      await say(tx, to, paragraphs(`I have finished ${what}.`, end.text));
    }
  }
}

function withheld({ failed }: End, what: string, noun?: string): string {
  if (failed) return `I could not finish ${noun ? what : "that work"}, and have said why in its own Thread.`;
  if (!noun) return "I have finished that work. It began in a more private place, so its report is there.";
  return `I have finished ${what}. This chat may not read that repository, so the ${noun} is only there. An admin can join the two in a space.`;
}

/** The report has been promised by now, so a Session that has ended meanwhile gives it at once. */
export async function promiseReport(tx: Tx, services: Services, request: ReportRequest): Promise<void> {
  await lockSession(tx.db, request.sessionId);
  await requestReport(tx.db, request);
  const session = await tx.db.session.findUniqueOrThrow({ where: { id: request.sessionId } });
  if (isLive(session)) return;
  if (session.state === "stopped") return tellOfStop(tx, session.id);
  const thread = await getThread(tx.db, session.threadId);
  const end = { failed: session.state === "failed", text: session.result ?? undefined };
  await tellOthers(tx, { services, session, thread, origin: originOf(session, thread) }, end);
}
