import { z } from "zod";
import { keptIn } from "../../../../core/audience/kept.ts";
import { audit } from "../../../../core/audit/audit.ts";
import type { Db } from "../../../../core/database/client.ts";
import { TaskPriority } from "../../../../core/database/generated/enums.ts";
import type { Tx } from "../../../../core/database/store.ts";
import { actorNamed } from "../../../../core/people/bindings.ts";
import { parseActor } from "../../../../core/rights/levels.ts";
import { clip, oneLine } from "../../../../core/text.ts";
import { DAY_MS, fromNow } from "../../../../core/time.ts";
import { dropPlan, getPlan, listPlans } from "../../../../features/tasks/plans.ts";
import {
  addTask,
  changeTask,
  closeTask,
  getTask,
  listTasks,
  reopenTask,
  type Task,
  UNFINISHED,
} from "../../../../features/tasks/tasks.ts";
import { countAttempts } from "../../../../features/workflows/attempts.ts";
import { listRuns, standingOf } from "../../../../features/workflows/runs.ts";
import { listWorkflows } from "../../../../features/workflows/workflows.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { byId } from "../../api/route.ts";
import { action, query } from "../operation.ts";
import { inPlaces } from "../visitor.ts";
import { beginPlan, beginTask, homesOf } from "./begin.ts";
import { labelAccounts, labelThreads } from "./labels.ts";

const MAX_OPEN = 300;
const MAX_CLOSED = 20;
const COUNTED_DAYS = 30;

const fields = z.object({
  title: z.string().default(""),
  owner: z.string().optional(),
  priority: z.enum(TaskPriority),
});

const ownerOf = async ({ db }: Tx, given?: string) => (given?.trim() ? actorNamed(db, parseActor(given)) : null);

const laneOf = ({ state, priority }: Task) => (state === "open" ? priority : state === "running" ? state : "closed");

const record = (db: Db, subject: string, outcome: string, actor: string) =>
  audit(db, { kind: "decision", action: "task", subject, outcome, actor });

export const tasks = {
  board: query(
    { needs: "viewer", input: z.object({ place: z.string().optional(), id: z.string().optional() }) },
    async ({ services: { store, redact, channels }, visitor }, { place, id }) => {
      const { db } = store;
      const within = { reach: visitor.reach, id, placeIds: place ? [place] : undefined };
      const [open, closed, places] = await Promise.all([
        listTasks(db, { ...within, states: UNFINISHED, limit: MAX_OPEN }),
        listTasks(db, { ...within, states: ["done", "dropped"], limit: MAX_CLOSED }),
        db.place.findMany({
          where: { id: inPlaces(visitor).placeId },
          select: { id: true, name: true, channel: true, joined: true },
          orderBy: [{ channel: "asc" }, { name: "asc" }],
        }),
      ]);
      const all = [...open, ...closed];
      const [person, homes, plans] = await Promise.all([
        labelAccounts(
          db,
          all.map(({ owner }) => owner),
        ),
        homesOf(db, open),
        db.plan.findMany({ where: { id: { in: all.flatMap(({ planId }) => planId ?? []) } } }),
      ]);
      const placesById = new Map(places.map((each) => [each.id, each]));
      return {
        place,
        id,
        isCut: open.length === MAX_OPEN,
        places: places.filter(({ joined }) => joined).map(({ id, name }) => ({ value: id, label: name })),
        tasks: all.map((task) => {
          const { id, state, priority, owner, url, sessionId } = task;
          const own = placesById.get(task.placeId);
          return {
            id,
            state,
            priority,
            owner,
            url,
            sessionId,
            title: redact(task.title),
            lane: laneOf(task),
            place: own?.name,
            needsIssue: !homes.has(id) && Boolean(channels.get(own?.channel ?? "")?.forge),
            doer: task.workflow ?? task.role ?? (owner && person(owner)),
            plan: plans.find((plan) => plan.id === task.planId)?.title,
          };
        }),
      };
    },
  ),

  plans: query({ needs: "viewer" }, async ({ services: { store, redact }, visitor: { reach } }) => {
    const [open, closed] = await Promise.all([
      listPlans(store.db, { reach, states: ["waiting", "going"], limit: 100 }),
      listPlans(store.db, { reach, states: ["done", "dropped"], limit: 10 }),
    ]);
    const plans = [...open, ...closed];
    const thread = await labelThreads(
      store.db,
      plans.map(({ threadId }) => threadId),
    );
    const label = await labelAccounts(
      store.db,
      plans.map(({ requester }) => requester),
    );
    return plans.map(({ id, title, state, autonomy, requester, createdAt, threadId, tasks }) => ({
      id,
      state,
      autonomy,
      requester: label(requester),
      createdAt,
      title: redact(title),
      thread: thread(threadId),
      tasks: tasks.map(({ id, title, state, sessionId, isCheckpoint, role, workflow }) => ({
        id,
        state,
        sessionId,
        isCheckpoint,
        title: redact(title),
        doer: workflow ?? role,
      })),
    }));
  }),

  workflows: query({ needs: "viewer" }, async ({ services: { store, redact }, visitor: { reach, placeIds } }) => {
    const [runs, workflows, attempts] = await Promise.all([
      listRuns(store.db, { reach, limit: 20 }),
      listWorkflows(store.db),
      countAttempts(store.db, fromNow(-COUNTED_DAYS * DAY_MS), placeIds),
    ]);
    const thread = await labelThreads(
      store.db,
      runs.map(({ session }) => session.threadId),
    );
    return {
      attempts: { ...attempts, days: COUNTED_DAYS },
      runs: runs.map((run) => ({
        id: run.id,
        workflow: run.workflow,
        createdAt: run.createdAt,
        state: run.session.state,
        brief: oneLine(redact(run.session.brief), 160),
        thread: thread(run.session.threadId),
        stages: standingOf(run).map(({ name, role, gate, goes, latest }) => ({
          name,
          role,
          gate,
          goes,
          sessionId: latest?.id,
          state: latest?.state,
          finding: latest?.state === "failed" ? clip(redact(latest.finding), 2000) : "",
        })),
      })),
      workflows: workflows.map(({ name, description, author, stages }) => ({
        name,
        description,
        author,
        stages: stages.map((stage) => stage.name),
      })),
    };
  }),

  add: action(
    { needs: "operator", input: fields.extend({ placeId: z.string("choose a repository or chat") }) },
    ({ services, visitor }, { placeId, title, owner, priority }) =>
      services.store.transaction(async (tx) => {
        const place = await tx.db.place.findUnique({ where: { id: placeId } });
        if (!place) throw new Refusal("not_found", `There is no repository or chat ${placeId}.`);
        const task = {
          title: services.redact(title),
          priority,
          owner: await ownerOf(tx, owner),
          requester: visitor.actor,
        };
        const { id } = await addTask(tx, keptIn(place), task);
        await record(tx.db, id, "added", visitor.actor);
        return "Added.";
      }),
  ),

  /** `seen` is what the editor began from. Only what they changed is saved, unless someone else changed that too. */
  edit: action(
    { needs: "operator", input: fields.extend({ ...byId.shape, seen: fields }) },
    ({ services, visitor }, { id, seen, ...typed }) =>
      services.store.transaction(async (tx) => {
        await tx.db.$executeRaw`SELECT FROM "Task" WHERE id = ${id} FOR UPDATE`;
        const { title, owner, priority } = await getTask(tx.db, id);
        const now = { title: services.redact(title), owner: owner ?? undefined, priority };
        const changed = fields.keyof().options.filter((field) => typed[field] !== seen[field]);
        const lost = changed.find((field) => now[field] !== seen[field]);
        if (lost)
          throw new Refusal(
            "conflict",
            `Its ${lost} was changed meanwhile, to “${now[lost] ?? "nobody"}”. Edit it afresh.`,
          );
        await changeTask(tx, id, {
          title: changed.includes("title") ? services.redact(typed.title) : undefined,
          owner: changed.includes("owner") ? await ownerOf(tx, typed.owner) : undefined,
          priority: changed.includes("priority") ? typed.priority : undefined,
        });
        await record(tx.db, id, "changed", visitor.actor);
        return "Saved.";
      }),
  ),

  /** To a priority, which opens a closed task again, or to an end, which stops the work on it. */
  move: action(
    { needs: "operator", input: byId.extend({ to: z.enum(["high", "normal", "low", "done", "dropped"]) }) },
    ({ services, visitor }, { id, to }) =>
      services.store.transaction(async (tx) => {
        if (to === "done" || to === "dropped") await closeTask(tx, id, visitor.actor, to);
        else {
          if (!UNFINISHED.includes((await getTask(tx.db, id)).state)) await reopenTask(tx, id);
          await changeTask(tx, id, { priority: to });
        }
        await record(tx.db, id, `moved to ${to}`, visitor.actor);
      }),
  ),

  begin: beginTask,
  beginPlan,

  dropPlan: action({ needs: "operator", input: byId }, ({ services, visitor }, { id }) =>
    services.store.transaction(async (tx) => {
      await dropPlan(tx, (await getPlan(tx.db, id)).id, visitor.actor);
      await record(tx.db, id, "dropped", visitor.actor);
      return "The plan is dropped.";
    }),
  ),
};
