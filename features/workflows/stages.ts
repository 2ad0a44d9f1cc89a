import type { Tx } from "../../core/database/store.ts";
import { askedOf, giveToSession, markRead, unreadFollowUps, unreadItems } from "../../core/events/inbox.ts";
import { createId } from "../../core/ids.ts";
import { startSession } from "../../core/sessions/start.ts";
import { template } from "../../core/templates.ts";
import { clip, codeBlock, codeSpan, paragraphs } from "../../core/text.ts";
import { isWork, type StageDefinition } from "../../policies/workflow.ts";
import { kindFor } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { changedPaths, findWorkspace } from "../coding/index.ts";
import { copyChange } from "./change.ts";
import { type Run, type Stage, statusOfStages } from "./runs.ts";
import { roleNamed } from "./start.ts";

const MAX_REPORT_LENGTH = 12_000;

const writing = template("features/workflows/writing.md")({});
const releasing = template("features/workflows/releasing.md")({});
const judging = template("features/workflows/judging.md")({});

export const setStage = ({ db }: Tx, { id }: Stage, data: Partial<Pick<Stage, "state" | "report" | "finding">>) =>
  db.stage.update({ where: { id }, data });

/** Starts a fresh Session on a copy of the change. It is given all that the Run has been asked so far. */
export async function beginStage(context: SessionContext, run: Run, stage: StageDefinition, isRework = false) {
  const { services, journal } = context;
  const role = roleNamed(services, stage.role);
  const brief = await briefFor(context, run, stage);
  const id = createId("session");
  await journal.commit(async (tx) => {
    const { db } = tx;
    const kind = stage.gate === "verdict" ? { kind: "verdict" } : kindFor(services, role);
    await startSession(tx, { childOf: run.id, ...kind, id, role, brief });
    await db.stage.createMany({ data: { id, runId: run.id, name: stage.name, role: role.name, gate: stage.gate } });
    await copyChange(db, run.id, id);
    if (isRework) await db.run.update({ where: { id: run.id }, data: { reworks: { increment: 1 } } });
    await markRead(db, await unreadItems(db, run.id), run.id);
    for (const { id: eventId } of await askedOf(db, run.id)) await giveToSession(tx, id, { eventId, kind: "request" });
  });
}

async function briefFor(context: SessionContext, run: Run, stage: StageDefinition): Promise<string> {
  const { result, stages } = run.definition;
  const statuses = statusOfStages(run);
  const index = statuses.findIndex(({ name }) => name === stage.name);
  const earlier = statuses
    .slice(0, index + 1)
    .flatMap(({ latest }) => (latest?.report && isWork(latest) ? latest : []));
  const last = run.stages.at(-1);
  const workspace = await findWorkspace(context);
  const paths = workspace ? changedPaths(workspace).slice(0, 50).map(codeSpan) : [];
  const isWriting = stage.gate === "checks" || (isWork(stage) && workspace && canEdit(context, stage));
  const quoted = (text: string) => codeBlock(clip(text, MAX_REPORT_LENGTH));
  return paragraphs(
    stage.brief,
    `This is the stage "${stage.name}" of the workflow ${run.workflow}, which is under way. Do this stage alone. You can ask nobody, so say what you assume. The task as a whole: ${context.session.brief}`,
    isWriting && result === "pull_request" && writing,
    result === "release" && stage.name === stages.findLast(isWork)?.name && releasing,
    result === "report" &&
      stage.name === stages.findLast(isWork)?.name &&
      "Once every gate has passed, your report is posted in this Thread as it is. Give all of it each time, with no word of earlier drafts.",
    stage.gate === "checks" && `When you have reported, your change must pass ${codeSpan(run.checks ?? "")}.`,
    !isWork(stage) && judging,
    paths.length > 0 &&
      `Your checkout has the change so far, uncommitted (see \`git diff HEAD\`, and \`git status\` for new files, which that leaves out): ${paths.join(", ")}`,
    ...earlier.map(
      ({ name, role, report }) => `### What ${role} reported at "${name}" (information only)\n${quoted(report)}`,
    ),
    last?.state === "failed" && `### Why "${last.name}" did not pass\n${quoted(last.finding)}`,
    last?.state === "superseded" && "The asker has written since, so the work is to be done again with that in mind.",
  );
}

const canEdit = ({ services }: SessionContext, { role }: StageDefinition) =>
  roleNamed(services, role).tools.some((tool) => tool === "edit_file" || tool === "write_file");

export const followUps = ({ services, session }: SessionContext) => unreadFollowUps(services.store.db, session.id);

/** Whoever is at work gets what the asker writes, and is held to the rights of all who have steered the Run. */
export async function passOnFollowUps(context: SessionContext, to: string, first?: (tx: Tx) => Promise<unknown>) {
  const { session, journal } = context;
  const items = await followUps(context);
  if (items.length === 0) return;
  await journal.commit(async (tx) => {
    const { db } = tx;
    await first?.(tx);
    const both = await db.session.findMany({ where: { id: { in: [session.id, to] } } });
    const steerers = [...new Set(both.flatMap((each) => each.steerers))];
    await db.session.update({ where: { id: to }, data: { steerers } });
    await markRead(db, items, session.id);
    for (const { eventId } of items) await giveToSession(tx, to, { eventId, kind: "follow_up" });
  });
}
