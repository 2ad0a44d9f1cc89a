import { audienceOf, type Reach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { exposureOfAll, type Passed } from "../../core/events/exposure.ts";
import { nameOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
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

function taskLine(task: Task, maxLength: number): string {
  const { id, title, state, priority, owner, isCheckpoint, sessionId } = task;
  const standings = { open: sessionId && "not finished", running: "**under way**", done: "done", dropped: "dropped" };
  const notes = [assigneeOf(task), owner && `for ${owner}`, priority !== "normal" && `${priority} priority`];
  const all = [...notes, isCheckpoint && "checkpoint", standings[state]].filter(Boolean).join(", ");
  return `${oneLine(title, maxLength)}${all && ` (${all})`} \`${id}\``;
}

const PLAN_STATES = { waiting: "waits to be begun", going: "is under way", done: "is done", dropped: "was dropped" };

export async function showPlan(db: Db, { id, title, state, autonomy, tasks }: Plan): Promise<string> {
  const terms = autonomy === "start" ? "Each task starts by itself, but for a checkpoint." : "I ask before each task.";
  const lines = (await withNames(db, tasks)).map((task, index) => `${index + 1}. ${taskLine(task, 80)}`);
  const heading = `The plan **${oneLine(title, 100)}** (\`${id}\`) ${PLAN_STATES[state]}.`;
  return paragraphs(OPEN_PLANS.includes(state) ? `${heading} ${terms}` : heading, lines.join("\n"));
}

/** No text, if there are none. */
export async function showOpen(db: Db, reach: Reach): Promise<Passed> {
  const plans = await listPlans(db, { reach, states: OPEN_PLANS, limit: 5 });
  const planned = plans.flatMap(({ tasks }) => tasks.map(({ id }) => id));
  const open = await listTasks(db, { reach, states: UNFINISHED, limit: MAX_LISTED + planned.length + 1 });
  const loose = open.filter(({ id }) => !planned.includes(id));
  const parts = [
    (await withNames(db, loose.slice(0, MAX_LISTED))).map((task) => `- ${taskLine(task, 300)}`).join("\n"),
    loose.length > MAX_LISTED && `These are the ${MAX_LISTED} most pressing. The console has them all.`,
  ];
  for (const plan of plans) parts.push(await showPlan(db, plan));
  return { text: paragraphs(...parts), exposure: exposureOfAll([...open, ...plans.flatMap(({ tasks }) => tasks)]) };
}
