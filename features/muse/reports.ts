import type { ReportKind } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { createId } from "../../core/ids.ts";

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
