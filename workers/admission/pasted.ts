import { prepareWarning } from "../../core/messages/warn-of-paste.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import type { Decision } from "../../policies/admission.ts";
import type { Situation } from "../feature/admitted.ts";

/** What is older has come from a backlog or an import, and its author has long moved on. */
const NEWS_MS = 3 * DAY_MS;

/** A stranger cannot have Heddle speak in a Thread by pasting a token there, and a bot reads no warning. */
export async function warnOfPaste({ services, thread, event, muted }: Situation, { outcome, rule }: Decision) {
  const { details, actor, actorKind, subject, sentAt, seq } = event;
  if (!details.pasted || actorKind !== "person" || sentAt < fromNow(-NEWS_MS) || rule === "repository-file") return;
  // An edit repeats what its message held, and may be someone else's.
  const OR = subject ? [{ key: subject }, { subject }] : [];
  const versions = await services.store.db.event.findMany({ where: { OR, seq: { lt: seq } } });
  const known = versions.flatMap((version) => (version.details as typeof details).pasted ?? []);
  const marks = details.pasted.filter((mark) => !known.includes(mark));
  if (marks.length === 0) return;
  const isHeard = outcome !== "ignore" || (await trustOf(services, actor, thread.place)) !== "stranger";
  return prepareWarning(services, { thread, event, marks, mayReply: isHeard && !muted });
}
