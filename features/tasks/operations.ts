import { z } from "zod";
import { keptIn } from "../../core/audience/audience.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import { TaskPriority, TaskState } from "../../core/database/generated/enums.ts";
import type { Tx } from "../../core/database/store.ts";
import { actorNamed } from "../../core/people/bindings.ts";
import type { Services } from "../../core/services.ts";
import { isLive, type Session } from "../../core/sessions/sessions.ts";
import { Refusal } from "../../policies/refusal.ts";
import { inAudiences, inPlaces } from "../../workers/feature/caller.ts";
import { byId } from "../../workers/feature/input.ts";
import { action, query } from "../../workers/feature/operation.ts";
import { chosenPlace, placeChoices } from "../../workers/operations/homes.ts";
import { labelAccounts, labelThreads } from "../../workers/operations/labels.ts";
import { firstRows, more, NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../workers/operations/paging.ts";
import { placeName } from "../../workers/operations/places.ts";
import { gistOf, inert, inertRows, pick } from "../../workers/operations/reading.ts";
import { beginPlan, beginTask, homesOf } from "./begin.ts";
import { dropPlan, getPlan, listPlans } from "./plans.ts";
import { isHeldUp, resultOfWork } from "./show.ts";
import { addTask, changeTask, closeTask, getTask, listTasks, reopenTask, type Task, UNFINISHED } from "./tasks.ts";

const MAX_OPEN = 300;
const MAX_CLOSED = 20;
const fields = z.object({
  title: z.string().default(""),
  owner: z.string().optional(),
  priority: z.enum(TaskPriority).default("normal"),
});

const ownerOf = async ({ parseActor }: Services, { db }: Tx, given?: string) =>
  given?.trim() ? actorNamed(db, parseActor(given)) : null;

function laneOf({ state, priority }: Task, session?: Session) {
  if (!UNFINISHED.includes(state)) return "closed";
  // A Session that is retried is at work on its task again.
  return state === "running" || (session && isLive(session)) ? "running" : priority;
}

const record = (db: Db, subject: string, outcome: string, actor: string) =>
  audit(db, { kind: "decision", action: "task", subject, outcome, actor });

const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  state: z.enum(TaskState),
  priority: z.enum(TaskPriority),
  placeId: z.string(),
  owner: z.string().nullable(),
  requester: z.string(),
  planId: z.string().nullable(),
  sessionId: z.string().nullable(),
  createdAt: z.date(),
  updatedAt: z.date(),
});

export const taskOperations = {
  board: query(
    { needs: "viewer", input: z.object({ place: z.string().optional(), id: z.string().optional(), more }) },
    async (call, { place, id, more }) => {
      const { caller } = call;
      const { store, channels } = call.services;
      const { db } = store;
      const within = { reach: caller.reach, id, placeIds: place ? [place] : undefined };
      const [{ rows: open, cut: openCut }, { rows: closed, cut: closedCut }, places] = await Promise.all([
        firstRows(MAX_OPEN, more, (limit) => listTasks(db, { ...within, states: UNFINISHED, limit })),
        firstRows(MAX_CLOSED, more, (limit) => listTasks(db, { ...within, states: ["done", "dropped"], limit })),
        db.place.findMany({ where: { id: inPlaces(caller).placeId } }),
      ]);
      const all = [...open, ...closed];
      const owners = all.map(({ owner }) => owner);
      const sessionIds = all.flatMap(({ sessionId }) => sessionId ?? []);
      const [sessions, person, homes, plans] = await Promise.all([
        db.session.findMany({ where: { id: { in: sessionIds }, ...inAudiences(caller) } }),
        labelAccounts(db, owners),
        homesOf(db, open),
        db.plan.findMany({ where: { id: { in: all.flatMap(({ planId }) => planId ?? []) } } }),
      ]);
      const placesById = new Map(places.map((each) => [each.id, each]));
      return {
        place,
        id,
        openCut,
        closedCut,
        places: await placeChoices(call),
        tasks: all.map((task) => {
          const { id, owner } = task;
          const own = placesById.get(task.placeId);
          const session = sessions.find((each) => each.id === task.sessionId);
          const result = session && resultOfWork(task, session);
          return {
            ...pick(task, "id", "title", "state", "priority", "owner", "url", "sessionId"),
            lane: laneOf(task, session),
            result: result && { ...result, why: result.why && gistOf(call, result.why) },
            place: own && placeName(own),
            needsIssue: !homes.has(id) && Boolean(channels.get(own?.channel ?? "")?.forge),
            doer: task.workflow ?? task.role ?? (owner && person(owner)),
            plan: plans.find((plan) => plan.id === task.planId)?.title,
          };
        }),
      };
    },
  ),

  plans: query(
    { needs: "viewer", input: z.object({ more }) },
    async ({ services: { store }, caller: { reach } }, { more }) => {
      const [open, closed] = await Promise.all([
        firstRows(100, more, (limit) => listPlans(store.db, { reach, states: ["waiting", "going"], limit })),
        firstRows(10, more, (limit) => listPlans(store.db, { reach, states: ["done", "dropped"], limit })),
      ]);
      const plans = [...open.rows, ...closed.rows];
      const thread = await labelThreads(store.db, plans);
      const requesters = plans.map(({ requester }) => requester);
      const label = await labelAccounts(store.db, requesters);
      const shown = plans.map((plan) => ({
        ...pick(plan, "id", "title", "state", "autonomy", "createdAt"),
        isHeldUp: isHeldUp(plan),
        requester: label(plan.requester),
        thread: thread(plan.threadId),
        tasks: plan.tasks.map((task) => ({
          ...pick(task, "id", "title", "state", "sessionId", "isCheckpoint"),
          doer: task.workflow ?? task.role,
        })),
      }));
      return { plans: shown, openCut: open.cut, closedCut: closed.cut };
    },
  ),

  /** `seen` is what the editor began from. Only what they changed is saved, unless someone else changed that too. */
  edit: action(
    { needs: "operator", input: fields.extend({ ...byId.shape, seen: fields }) },
    ({ services, caller }, { id, seen, ...typed }) =>
      services.store.transaction(async (tx) => {
        await tx.db.$executeRaw`SELECT FROM "Task" WHERE id = ${id} FOR UPDATE`;
        const { title, owner, priority } = await getTask(tx.db, id);
        const now = { title: services.redact(title), owner: owner ?? undefined, priority };
        const changed = fields.keyof().options.filter((field) => typed[field] !== seen[field]);
        const lost = changed.find((field) => now[field] !== seen[field]);
        if (lost) throw new Refusal("conflict", `Its ${lost} was changed meanwhile, to “${now[lost] ?? "nobody"}”.`);
        await changeTask(tx, id, {
          title: changed.includes("title") ? services.redact(typed.title) : undefined,
          owner: changed.includes("owner") ? await ownerOf(services, tx, typed.owner) : undefined,
          priority: changed.includes("priority") ? typed.priority : undefined,
        });
        await record(tx.db, id, "changed", caller.actor);
        return "Saved.";
      }),
  ),

  begin: beginTask,
  beginPlan,

  dropPlan: action({ needs: "operator", input: byId }, ({ services, caller }, { id }) =>
    services.store.transaction(async (tx) => {
      await dropPlan(tx, (await getPlan(tx.db, id)).id, caller.actor);
      await record(tx.db, id, "dropped", caller.actor);
      return "The plan is dropped.";
    }),
  ),
  find: query(
    {
      api: { route: "GET /tasks", scope: "chat", summary: "List tasks, newest first" },
      input: pageQuery.extend({ state: z.enum(TaskState).optional(), placeId: z.string().optional() }),
      returns: z.object({ tasks: z.array(taskSchema), next }),
    },
    async (call, { state, placeId, ...page }) => {
      const where = { state, placeId, ...inAudiences(call.caller) };
      const rows = await call.services.store.db.task.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(page) });
      const { items, next } = pageOf(rows, page);
      return { tasks: await inertRows(call, items, "title"), next };
    },
  ),
  add: action(
    {
      needs: "operator",
      api: { route: "POST /tasks", scope: "chat", summary: "Add a to-do", status: 201 },
      input: fields.extend({ placeId: z.string("choose a repository or chat") }),
      returns: taskSchema,
      says: () => "Added.",
    },
    async (call, { placeId, title, owner, priority }) => {
      const { services, caller } = call;
      const place = await chosenPlace(call, placeId);
      return services.store.transaction(async (tx) => {
        const wanted = { title: services.redact(title), priority, owner: await ownerOf(services, tx, owner) };
        // A form is sent again when its answer was lost. A program may well mean two.
        const same = {
          ...wanted,
          title: wanted.title.trim(),
          placeId,
          requester: caller.actor,
          state: "open",
        } as const;
        if (caller.browser && (await tx.db.task.count({ where: same })) > 0)
          throw new Refusal("invalid", "You have added that very task there already.");
        const task = await addTask(tx, keptIn(place), { ...wanted, requester: caller.actor, exposure: [caller.actor] });
        await record(tx.db, task.id, "added", caller.actor);
        return task;
      });
    },
  ),
  move: action(
    {
      needs: "operator",
      api: {
        route: "POST /tasks/:id/move",
        scope: "chat",
        summary: "Give a task a priority, which reopens it, or an end, which stops its work",
      },
      input: byId.extend({ to: z.enum(["high", "normal", "low", "done", "dropped"]) }),
      returns: taskSchema,
    },
    async (call, { id, to }) => {
      const { actor, reach } = call.caller;
      const moved = await call.services.store.transaction(async (tx) => {
        const { state } = await getTask(tx.db, id, reach);
        if (to === "done" || to === "dropped") await closeTask(tx, id, actor, to);
        else {
          if (!UNFINISHED.includes(state)) await reopenTask(tx, id);
          await changeTask(tx, id, { priority: to });
        }
        await record(tx.db, id, `moved to ${to}`, actor);
        return getTask(tx.db, id);
      });
      return inert(call, moved, "title");
    },
  ),
};
