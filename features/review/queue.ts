import type { Db } from "../../core/database/client.ts";
import { toEvent } from "../../core/events/events.ts";
import { paragraphs } from "../../core/text.ts";
import type { Admitted } from "../../workers/feature/admitted.ts";
import { checkOf, lockFindings, setCheck } from "./check.ts";
import { latestReview } from "./findings/findings.ts";
import { short } from "./render.ts";
import { blockingSeverity } from "./settings.ts";

/** A merge queue's commit gets its pull request's result, at once and with no model: the queue would not wait for more. */
export async function answerQueue({ services, tx, thread, event }: Admitted, sha: string): Promise<void> {
  const origin = { thread, eventId: event.id, requester: null };
  await lockFindings(tx, origin);
  // Another pull request has taken this commit for its head, and the check is that one's.
  if (await tx.db.head.count({ where: { placeId: thread.placeId, sha, isCurrent: true } })) return;
  if (!blockingSeverity(services.live.policy, thread.place) && !(await hasCheck(tx.db, thread.id))) return;

  const head = await headOf(tx.db, thread.id);
  const subject = { ...head, sha: head?.sha ?? sha, unread: head?.unread ?? "no review of it has ended" };
  const { check } = await checkOf(tx, services, thread, subject);
  const source = `This is the result of #${thread.number}${head ? ` at ${short(head.sha)}` : ""}. The queue's own commit is not read.`;
  await setCheck(tx, origin, sha, { ...check, text: paragraphs(source, check.text), offers: [] });
}

const hasCheck = async (db: Db, threadId: string) =>
  (await latestReview(db, threadId)) ?? db.effect.findFirst({ where: { threadId, slot: { startsWith: "check:" } } });

/** A Head is on record only where `reviews.block` applied when it was pushed. */
async function headOf(db: Db, threadId: string) {
  const head = await db.head.findFirst({ where: { threadId, isCurrent: true } });
  if (head) return head;
  const pushed = await db.event.findFirst({ where: { threadId, kind: "revision" }, orderBy: { seq: "desc" } });
  const { sha, base } = pushed ? toEvent(pushed).details : ((await latestReview(db, threadId)) ?? {});
  return sha ? { sha, base, unread: null } : undefined;
}
