import type { ReportRequest } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Services } from "../../core/services.ts";
import { lockSession, requestReport, tellOfStop } from "../../core/sessions/reports.ts";
import { isLive, originOf } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { tellOthers } from "../session/others.ts";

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
