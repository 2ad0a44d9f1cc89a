import type { Db } from "../database/client.ts";
import type { ReportRequest } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import { sayFailed } from "../effects/effects.ts";
import { getThread } from "../threads/threads.ts";

/** A Thread that asks twice still hears once. */
export async function requestReport(db: Db, request: ReportRequest): Promise<void> {
  await db.reportRequest.createMany({ data: request, skipDuplicates: true });
}

/** Held to the end of the transaction, so that a request comes wholly before a Session's end or wholly after it. */
export async function lockSession(db: Db, id: string): Promise<void> {
  await db.$executeRaw`SELECT FROM "Session" WHERE id = ${id} FOR NO KEY UPDATE`;
}

/** The Threads that wait to hear of a Session. From now on they wait no more. */
export async function takeReportRequests(db: Db, sessionId: string) {
  await lockSession(db, sessionId);
  const requests =
    await db.write<ReportRequest>`DELETE FROM "ReportRequest" WHERE "sessionId" = ${sessionId} RETURNING *`;
  const origins = [];
  for (const { threadId, eventId, requester } of requests)
    origins.push({ thread: await getThread(db, threadId), eventId, requester });
  return origins.filter(({ thread }) => !thread.muted);
}

/** Whoever waited on these Sessions waits on the one that has replaced them. */
export async function passReportRequests(db: Db, from: { id: string }[], sessionId: string): Promise<void> {
  for (const { id } of from)
    for (const { thread, eventId, requester } of await takeReportRequests(db, id))
      await requestReport(db, { sessionId, threadId: thread.id, eventId, requester });
}

/** Names nothing of the work, so any Thread may read it. The Thread that stopped it knows. */
export async function tellOfStop(tx: Tx, sessionId: string, stoppedIn?: string): Promise<void> {
  for (const origin of await takeReportRequests(tx.db, sessionId)) {
    if (origin.thread.id !== stoppedIn)
      await sayFailed(tx, origin, "The work that I was to report on here was stopped.");
  }
}
