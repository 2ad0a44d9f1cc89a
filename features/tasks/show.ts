import { audienceOf, type Reach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Listing } from "../../core/effects/effect.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { idsOf } from "../../core/ids.ts";
import { nameOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import type { Result } from "../../core/receipts/results.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { numbered } from "../../workers/feature/naming.ts";
import { listPlans, OPEN_PLANS, type Plan } from "./plans.ts";
import { listTasks, type Task, UNFINISHED } from "./tasks.ts";

const MAX_LISTED = 40;

/** Tasks are changed only from their own Place, and only while its readers are no more than they were made for. */
export const onlyHere = (place: Place): Reach => ({ visibilities: [], placeIds: [], own: audienceOf(place) });

export const assigneeOf = ({ role, workflow }: Pick<Task, "role" | "workflow">): string | null =>
  workflow ? `workflow ${workflow}` : role;

/** Gives each task's owner the name that they last wrote to Heddle under. */
export async function withNames(db: Db, tasks: Task[]): Promise<Task[]> {
  const names = new Map<string | null, string>();
  for (const actor of new Set(tasks.flatMap(({ owner }) => owner ?? []))) names.set(actor, await nameOf(db, actor));
  return tasks.map((task) => ({ ...task, owner: names.get(task.owner) ?? task.owner }));
}

/** What came of the latest work on a task, once that has ended. */
export function resultOfWork({ isLeftOpen }: Task, { state, result }: Session): Result | undefined {
  const why = result ?? undefined;
  if (state === "failed") return { label: "failed", tone: "bad", why };
  if (state === "stopped") return { label: "stopped", tone: "quiet", why };
  if (state !== "done") return;
  return isLeftOpen ? { label: "not finished", tone: "waiting", why } : { label: "done", tone: "good", why };
}

export function taskLine(task: Task, maxLength: number): string {
  const { title, state, priority, owner, isCheckpoint, sessionId } = task;
  const standings = { open: sessionId && "not finished", running: "**under way**", done: "done", dropped: "dropped" };
  const notes = [assigneeOf(task), owner && `for ${owner}`, priority !== "normal" && `${priority} priority`];
  const all = [...notes, isCheckpoint && "checkpoint", standings[state]].filter(Boolean).join(", ");
  return `${oneLine(title, maxLength)}${all && ` (${all})`}`;
}

/** What follows the words of a task or a plan: nothing for people, and its id for a model. */
type Tag = (thing: { id: string }) => string;

const untagged: Tag = () => "";

const showTasks = async (db: Db, tasks: Task[], maxLength: number, tag: Tag, first: number) =>
  numbered(
    (await withNames(db, tasks)).map((task) => taskLine(task, maxLength) + tag(task)),
    first,
  );

const PLAN_STATES = { waiting: "waits to be begun", going: "is under way", done: "is done", dropped: "was dropped" };

/** Its next task was tried, and is open again. */
export function isHeldUp({ state, tasks }: Plan): boolean {
  const next = tasks.find((task) => UNFINISHED.includes(task.state));
  return state === "going" && next?.state === "open" && next.sessionId !== null;
}

export function planLine(plan: Plan, tag = ""): string {
  const { title, state } = plan;
  return `The plan **${oneLine(title, 100)}**${tag} ${isHeldUp(plan) ? "is held up by a task that was not finished" : PLAN_STATES[state]}.`;
}

export async function showPlan(db: Db, plan: Plan, tag = untagged, first = 1): Promise<string> {
  const { state, autonomy, tasks } = plan;
  const terms = autonomy === "start" ? "Each task starts by itself, but for a checkpoint." : "I ask before each task.";
  const heading = planLine(plan, tag(plan));
  const list = await showTasks(db, tasks, 80, tag, first);
  return paragraphs(OPEN_PLANS.includes(state) ? `${heading} ${terms}` : heading, list);
}

/** The numbers run on from the loose tasks through each plan's. No text, if there are none. */
export async function showOpen(db: Db, reach: Reach, tag = untagged): Promise<Listing> {
  const plans = await listPlans(db, { reach, states: OPEN_PLANS, limit: 5 });
  const planned = plans.flatMap(({ tasks }) => idsOf(tasks));
  const open = await listTasks(db, { reach, states: UNFINISHED, limit: MAX_LISTED + planned.length + 1 });
  const loose = open.filter(({ id }) => !planned.includes(id));
  const shown = loose.slice(0, MAX_LISTED);
  const parts = [
    await showTasks(db, shown, 300, tag, 1),
    loose.length > MAX_LISTED && `These are the ${MAX_LISTED} most pressing. The console has them all.`,
  ];
  for (const plan of plans) {
    parts.push(await showPlan(db, plan, tag, shown.length + 1));
    shown.push(...plan.tasks);
  }
  return { text: paragraphs(...parts), listed: idsOf(shown), exposure: exposureOfAll(shown) };
}
