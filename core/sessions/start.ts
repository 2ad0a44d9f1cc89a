import type { Role } from "../../policies/role.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Db } from "../database/client.ts";
import { only } from "../database/statements.ts";
import type { Tx } from "../database/store.ts";
import { merged } from "../events/exposure.ts";
import { giveToSession } from "../events/inbox.ts";
import { createId } from "../ids.ts";
import type { Authority } from "../people/authority.ts";
import type { Thread } from "../threads/threads.ts";
import { fromNow, SECOND_MS } from "../time.ts";
import { exposureOfChildren, type Inherited, inheritedFrom, refreshStatus, subscribe } from "./sessions.ts";

export type Work = {
  kind: string;
  role: Role;
  brief: string;
  id?: string;
  /** The Events that it is to handle. */
  eventIds?: string[];
  /** Its requester's unaddressed messages in its Thread are then for it. */
  mayOwn?: boolean;
};

/** A person or a rule asks for it in a Thread. It may come of a Turn or a Session, by its id, or of a stored brief. */
export type InThread = Authority & { thread: Thread; comesOf?: string | Inherited };

/** A child hears no Thread, shares its parent's budget, and reports to it alone. */
type Child = { childOf: string };

/** It has ended from the start, and keeps another Session's work for whatever reopens it. */
type Successor = { successorOf: string; state: "done" | "stopped"; result?: string };

/** Work that ends sooner than this never shows a status. */
const LEAST_STATUS_WAIT_MS = 2 * SECOND_MS;

/** Every Session starts here, so that its rights and its Audience are never more than those of its cause. */
export async function startSession(tx: Tx, work: Work & (InThread | Child | Successor)): Promise<string> {
  const { db } = tx;
  const { kind, role, brief, id = createId("session"), eventIds = [], mayOwn = false } = work;
  const derived = await derive(db, work);
  await db.session.createMany({
    data: { id, rootId: id, kind, role: role.name, roleVersion: role.version, brief, ...derived },
  });
  if (!("childOf" in work)) await subscribe(db, id, derived.threadId, mayOwn);
  for (const eventId of eventIds) await giveToSession(tx, id, { eventId, kind: "request" });
  if ("successorOf" in work) return id;
  tx.wake("session", id);
  refreshStatus(tx, { rootId: id, ...derived }, fromNow(LEAST_STATUS_WAIT_MS));
  return id;
}

async function derive(db: Db, cause: InThread | Child | Successor) {
  if ("thread" in cause) {
    const { thread, eventId, requester, trust, comesOf } = cause;
    const { id: placeId, visibility, hasOutsiders } = thread.place;
    const { steerers = [], exposure } =
      (typeof comesOf === "string" ? await inheritedFrom(db, comesOf) : comesOf) ?? {};
    const rights = { eventId, requester, trust, steerers: steerers.filter((each) => each !== requester), exposure };
    return { ...rights, threadId: thread.id, placeId, visibility, hasOutsiders };
  }
  const from = await db.session.findUniqueOrThrow({
    where: { id: "childOf" in cause ? cause.childOf : cause.successorOf },
  });
  const { eventId, requester, trust, steerers, exposure, threadId, placeId, visibility, hasOutsiders } = from;
  const same = { eventId, requester, trust, steerers, exposure, threadId, placeId, visibility, hasOutsiders };
  if ("childOf" in cause) return { ...same, parentId: from.id, rootId: from.rootId };
  const { state, result } = cause;
  return { ...same, state, result, exposure: merged(exposure, await exposureOfChildren(db, from.id)) };
}

/** Those of the last day, without their children. */
export async function countStrangerSessions(db: Db, placeId: string): Promise<number> {
  const rows = await db.read<{ count: number }>`
    SELECT count(*)::int FROM "Session" WHERE "placeId" = ${placeId} AND trust = 'stranger'
      AND "parentId" IS NULL AND "updatedAt" > now() - interval '1 day'`;
  return only(rows, placeId).count;
}

/** Admission counts only the Sessions that exist, so a burst of requests could all pass it. Here they go one by one. */
export async function hasRoomForStranger({ db }: Tx, { limits }: Policy, placeId: string): Promise<boolean> {
  await db.send`SELECT pg_advisory_xact_lock(hashtext(${`strangers ${placeId}`}))`;
  return (await countStrangerSessions(db, placeId)) < limits.stranger_sessions_per_day;
}
