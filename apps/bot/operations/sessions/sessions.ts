import { z } from "zod";
import { UNPRICED } from "../../../../core/budgets/budgets.ts";
import { SessionState } from "../../../../core/database/generated/enums.ts";
import { isOutside, merged, OUTSIDE } from "../../../../core/events/exposure.ts";
import { unreadItems } from "../../../../core/events/inbox.ts";
import { isPaused } from "../../../../core/sessions/pause.ts";
import { isLive, type Session } from "../../../../core/sessions/sessions.ts";
import { clip } from "../../../../core/text.ts";
import { inAudiences } from "../../../../workers/feature/caller.ts";
import { byId, filter, words } from "../../../../workers/feature/input.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { showEffects } from "../../../../workers/operations/events.ts";
import { labelAccounts } from "../../../../workers/operations/labels.ts";
import { byCreation, cursor, newestFirst, pageBy } from "../../../../workers/operations/paging.ts";
import { choosePlaces, placeFilters, threadsById } from "../../../../workers/operations/places.ts";
import { excerpt, found, pick, reading } from "../../../../workers/operations/reading.ts";
import { barsOf, type Control, findSession } from "./find.ts";
import { mayLookInside, readTimeline } from "./timeline.ts";

const MAX_PATCH_LENGTH = 300_000;

const WAITS: Record<string, string> = {
  person: "for an answer",
  event: "for news",
  news: "for news",
  outcome: "for a result",
  model: "for the model provider",
};

/** Each with what it has cost. A topmost Session's cost includes its children's. */
export async function showSessions(call: Call, sessions: Session[]) {
  const { db } = call.services.store;
  const ids = sessions.map(({ id }) => id);
  const [threads, family] = await Promise.all([
    threadsById(call, sessions),
    db.session.findMany({
      where: { OR: [{ rootId: { in: ids } }, { id: { in: ids } }] },
      select: { id: true, rootId: true },
    }),
  ]);
  const familyIds = { in: family.map(({ id }) => id) };
  const [costs, unpriced, approvals] = await Promise.all([
    db.modelCall.groupBy({
      by: "journalId",
      where: { journalId: familyIds },
      _count: true,
      _sum: { inputTokens: true, outputTokens: true, microUsd: true },
    }),
    db.modelCall.groupBy({ by: "journalId", where: { journalId: familyIds, ...UNPRICED } }),
    db.approval.findMany({ where: { sessionId: familyIds, state: "pending" }, select: { sessionId: true } }),
  ]);

  return sessions.map((session) => {
    const { id, state, createdAt, updatedAt } = session;
    const members = family.filter((each) => each.id === id || each.rootId === id).map((each) => each.id);
    const own = costs.filter(({ journalId }) => members.includes(journalId));
    const sum = (of: (cost: (typeof own)[number]) => number | null) =>
      own.reduce((all, each) => all + (of(each) ?? 0), 0);
    const isPriced =
      own.some(({ _sum }) => _sum.microUsd !== null) && !unpriced.some(({ journalId }) => members.includes(journalId));
    const needsApproval = approvals.some(({ sessionId }) => members.includes(sessionId));
    return {
      ...pick(session, "id", "role", "parentId", "requester", "createdAt"),
      state: isPaused(session) ? ("paused" as const) : state,
      waits:
        state === "waiting" &&
        !isPaused(session) &&
        (needsApproval ? "for an Approval" : WAITS[session.waitingFor ?? ""]),
      brief: excerpt(call, session.brief, 160),
      thread: threads.get(session.threadId),
      durationMs: (isLive(session) ? Date.now() : updatedAt.getTime()) - createdAt.getTime(),
      children: members.length - 1,
      cost: {
        calls: sum(({ _count }) => _count),
        tokens: sum(({ _sum }) => _sum.inputTokens) + sum(({ _sum }) => _sum.outputTokens),
        usd: isPriced ? sum(({ _sum }) => _sum.microUsd) / 1e6 : null,
      },
    };
  });
}

async function changesOf(call: Call, id: string) {
  const workspace = await call.services.store.db.workspace.findUnique({ where: { id } });
  if (!workspace) return;
  const { branch, runner, takenBy, pullThreadId, patch } = workspace;
  const pull = (await threadsById(call, [{ threadId: pullThreadId }])).get(pullThreadId ?? "");
  return {
    branch,
    runner,
    takenBy,
    pull,
    patch: clip(call.services.redact(Buffer.from(patch).toString()), MAX_PATCH_LENGTH),
  };
}

const listInput = z.object({ ...placeFilters, state: filter(z.enum(SessionState)), role: words, before: cursor });

export const sessions = {
  /** Children are on their parent's page. */
  list: reading(listInput, async (call, { state, role, before, ...chosen }) => {
    const { services, caller } = call;
    const { places, inChosen } = await choosePlaces(call, chosen);
    const { older, paging } = newestFirst(before);
    const where = { parentId: null, state, role, ...inChosen, ...inAudiences(caller), ...older };
    const { rows, next } = pageBy(await services.store.db.session.findMany({ where, ...paging }), byCreation);
    const label = await labelAccounts(
      services.store.db,
      rows.map(({ requester }) => requester),
    );
    const sessions = (await showSessions(call, rows)).map((each) => ({
      ...each,
      requester: each.requester && label(each.requester),
    }));
    return { sessions, next, places, roles: [...services.live.roles.keys()] };
  }),

  get: reading(byId.extend({ step: words }), async (call, { id, step }) => {
    const { services, caller } = call;
    const { db } = services.store;
    const session = await findSession(call, id);
    const { place } = session.thread;
    const isInside = mayLookInside(caller, place);
    const related = await db.session.findMany({
      where: { OR: [{ parentId: id }, { id: session.parentId ?? "" }] },
      orderBy: { createdAt: "asc" },
    });
    const [[shown, ...others], timeline, effects, artifacts, approvals, unread, bars, changes] = await Promise.all([
      showSessions(call, [session, ...related]),
      readTimeline(call, { id, place, isLive: session.state === "running" }, step),
      showEffects(call, { journalId: id }),
      db.artifact.findMany({
        where: { sessionId: id },
        select: { id: true, name: true },
        orderBy: { createdAt: "asc" },
      }),
      db.approval.findMany({
        where: {
          sessionId: { in: [id, ...related.filter((each) => each.parentId === id).map((each) => each.id)] },
          state: "pending",
        },
        select: { id: true, shown: true },
      }),
      isInside ? unreadItems(db, id) : [],
      caller.level === "viewer" ? {} : barsOf(call, session),
      isInside ? changesOf(call, id) : undefined,
    ]);
    const { brief, requester, steerers } = session;
    const read = merged(session.exposure).filter((source) => source !== requester);
    const label = await labelAccounts(db, [requester, ...steerers, ...read]);
    return {
      session: {
        ...found(shown, "Session", id),
        title: excerpt(call, brief, 100),
        ...pick(session, "brief", "result", "roleVersion", "eventId", "visibility"),
        requester: requester && label(requester),
        steerers: steerers.map(label),
        hasRead: isInside ? read.map((source) => (isOutside(source) ? OUTSIDE[source] : label(source))) : [],
      },
      parent: others.find((each) => each.id === session.parentId),
      children: others.filter(({ parentId }) => parentId === id),
      controls: Object.entries(bars).flatMap(([control, bar]) => (bar ? [] : (control as Control))),
      unread: unread
        .filter(({ kind }) => kind === "follow_up")
        .map(({ event }) => ({ id: event.id, author: event.actorName, text: excerpt(call, event.text) })),
      timeline,
      effects,
      artifacts,
      approvals,
      changes,
    };
  }),
};
