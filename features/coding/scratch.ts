import { outside } from "../../core/events/exposure.ts";
import { getPlace, type Place } from "../../core/places/places.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { noteCommit } from "../../workers/tools/reading.ts";
import type { Workspace } from "../runners/index.ts";

// A scratch checkout has a commit, but no branch and no pull request, so nothing can be pushed from it or taken over.

export const NOT_SCRATCH = { OR: [{ branch: { not: null } }, { pullThreadId: { not: null } }] };
const CHANGING = ["edit_file", "write_file", "push_changes", "open_pull_request"];

/** Whether its Role runs code only to see what it does. */
export const onlyRuns = ({ role, session }: SessionContext): boolean =>
  session.kind === "work" && !matchesName(role.tools, CHANGING);

/** Exposes the work if the code is a fork's, and says whether the checkout is a scratch one. */
export async function noteCheckout(context: SessionContext, { placeId, base, branch, pullThreadId }: Workspace) {
  if (!base || branch) return false;
  if (pullThreadId) context.journal.expose(outside("fork"));
  else await noteCommit(context, await getPlace(context.services.store.db, placeId), base);
  return !pullThreadId;
}

/** Where a Session's commands act, for the gate. Another Place must still be one that its Audience may read. */
export async function placeOfCheckout(_: unknown, context: SessionContext): Promise<Place> {
  const { db } = context.services.store;
  const { id, placeId } = context.session;
  const workspace = await db.workspace.findUnique({ where: { id }, select: { placeId: true } });
  const place = await getPlace(db, workspace?.placeId ?? placeId);
  return place.id === placeId ? place : (await openPlace(context, place.name)).place;
}
