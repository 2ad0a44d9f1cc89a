import { z } from "zod";
import type { ReportKind } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { createId } from "../../core/ids.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { routerTool } from "../../workers/feature/router-tool.ts";

export type { ReportKind };

type Order = {
  /** A `digest` covers the day up to now, and the others the week. */
  kind: ReportKind;
  threadId: string;
  /** Nothing is posted unless they are trusted there when it is written. */
  requester: string;
  eventId: string;
  /** A line to put above it, such as that it is late. */
  note?: string;
  /** Someone waits for it: it ignores quiet hours, and says so when there is nothing to report. */
  isAwaited?: boolean;
};

/** Has the muse write a report and post it in the Thread, once for each Event and kind. */
export async function postReport({ db, wake }: Tx, order: Order): Promise<void> {
  const id = createId("report");
  const { count } = await db.reportOrder.createMany({ data: { id, ...order }, skipDuplicates: true });
  if (count > 0) wake("muse", id);
}

export const reportTool = routerTool({
  name: "post_report",
  isUsable: ({ authority }) => hasTrustedRequester(authority),
  description: "Posts here a digest of the day, a weekly report or suggestions. Ends your turn.",
  args: z.object({ kind: z.enum(["digest", "weekly_report", "suggestions"]) }),
  run: ({ kind }, { thread, origin: { eventId, requester } }) => ({
    text: "It is being written.",
    next: { do: "end" },
    commit: (tx) => postReport(tx, { kind, threadId: thread.id, eventId, requester: requester ?? "", isAwaited: true }),
  }),
});
