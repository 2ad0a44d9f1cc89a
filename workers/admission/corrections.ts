import { moveApproval } from "../../core/approvals/approvals.ts";
import type { Db } from "../../core/database/client.ts";
import type { Event } from "../../core/events/event.ts";
import { toEvent } from "../../core/events/events.ts";
import { changedBy, undeleted } from "../../core/events/versions.ts";
import { revoke } from "../../core/queues/leases.ts";
import type { Services } from "../../core/services.ts";
import { LIVE, type Session } from "../../core/sessions/sessions.ts";
import type { Facts } from "../../policies/admission.ts";
import type { Admitted } from "../feature/admitted.ts";
import { isUnanswered, withdraw } from "../router/rewind.ts";

/** `asked` is the version that is being worked on, by `session` or else by the Router. */
export type Correction = { as: NonNullable<Facts["corrects"]>; asked: Event; session?: Session };

/** What an edit corrects: a request of its own author's that has had no answer yet. */
export async function correctionBy(services: Services, edit: Event): Promise<Correction | undefined> {
  const { db } = services.store;
  if (edit.kind !== "edit" || edit.actorKind !== "person") return;
  const eventId = { in: await undeleted(db, await changedBy(db, edit)) };
  const items = await db.inboxItem.findMany({
    where: {
      eventId,
      kind: { notIn: ["context", "signal"] },
      event: { actor: edit.actor, outcome: { not: "command" } },
    },
    include: { event: true },
    orderBy: { id: "desc" },
  });
  const [latest] = items;
  if (!latest || latest.event.text === edit.text || latest.event.sentAt > edit.sentAt) return;
  const asked = toEvent(latest.event);
  if (latest.inboxId === edit.threadId) {
    // A candidate with guidance comes from a rule, and is nobody's question.
    const as = latest.kind === "candidate" ? !latest.note && "candidate" : "request";
    return as && (await isUnanswered(db, services, latest)) ? { as, asked } : undefined;
  }
  const id = { in: items.map(({ inboxId }) => inboxId) };
  // One that another has reopened since works for them.
  const OR = [{ requester: edit.actor }, { steerers: { has: edit.actor } }];
  const session = await db.session.findFirst({
    where: { id, OR, parentId: null, state: { in: LIVE } },
    orderBy: { createdAt: "desc" },
  });
  const isOpen = session && (session.waitingFor === "person" || !(await hasSpokenSince(db, session, asked)));
  return isOpen ? { as: "follow_up", asked, session } : undefined;
}

async function hasSpokenSince(db: Db, { id }: Session, { receivedAt }: Event): Promise<boolean> {
  const said = await db.read`
    SELECT FROM "Effect" effect JOIN "Event" ON key = 'effect:' || effect.id
    WHERE "journalId" = ${id} AND "createdAt" > ${receivedAt} LIMIT 1`;
  return said.length > 0;
}

/** Drops what was under way for the earlier words. The edit itself is then handled as any request is. */
export async function makeWayFor({ tx, services, thread, event }: Admitted, { asked, session }: Correction) {
  const { db } = tx;
  // An edit of an album's caption comes with one file.
  const { album, files } = asked.details;
  if (album)
    await db.event.updateMany({ where: { id: event.id }, data: { details: { ...event.details, album, files } } });
  if (!session) return withdraw(tx, services, thread.id, [asked.id]);

  // A tool at work is left to finish, as what it has done could not be found out afterwards.
  const call = await db.modelCall.findFirst({ where: { journalId: session.id }, orderBy: { createdAt: "desc" } });
  if (call?.error === "unfinished") await revoke(db, "session", session.id);
  for (const approval of await db.approval.findMany({ where: { sessionId: session.id, state: "pending" } }))
    await moveApproval(tx, approval, "pending", "withdrawn");
}
