import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Forge } from "../../core/forge/forge.ts";
import { createId } from "../../core/ids.ts";
import { channelOf } from "../../core/services.ts";
import { isOnPull } from "../../core/threads/threads.ts";
import { awaitedIn, nextMove } from "../../workers/agent/moves.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { isOnline, type Job, listRunners, OPEN, siteOf, type Workspace, whyNoRunner } from "../runners/index.ts";
import { workingBranch } from "./branch-names.ts";
import { noteCheckout, onlyRuns } from "./scratch.ts";

export const forgeOf = ({ services, thread }: SessionContext): Forge | undefined =>
  services.channels.get(thread.place.channel)?.forge;

export const inRepository = (context: SessionContext): boolean => forgeOf(context) !== undefined;

export const mayPush = (context: SessionContext): boolean => inRepository(context) && !context.session.parentId;

export const findWorkspace = ({ services, session }: SessionContext): Promise<Workspace | null> =>
  services.store.db.workspace.findUnique({ where: { id: session.id } });

/** A checkout of the Thread's pull request or repository, or else an empty folder. */
export async function ensureWorkspace(context: SessionContext): Promise<Workspace> {
  const { services, session, thread } = context;
  const { db } = services.store;
  const found = await findWorkspace(context);
  if (found?.takenBy) {
    const command = `${channelOf(services, thread.place).mention()} hand back`;
    throw new ToolError(`${found.takenBy} has taken this work over. It is theirs until someone says \`${command}\`.`);
  }
  if (found) return found;
  const start = await startingPoint(context);
  const data = { id: session.id, placeId: thread.placeId, ...(onlyRuns(context) ? { base: start.base } : start) };
  await db.workspace.createMany({ data, skipDuplicates: true });
  return db.workspace.findUniqueOrThrow({ where: { id: session.id } });
}

async function startingPoint(context: SessionContext) {
  const { session, thread } = context;
  const forge = forgeOf(context);
  if (!forge) return {};
  if (!thread.number || !isOnPull(thread))
    return { base: await forge.repository(thread.place).resolve(), branch: workingBranch(thread, session.id) };
  const { head } = await forge.pull(thread.place, thread.number);
  return { base: head.sha, branch: head.isFork ? null : head.ref, pullThreadId: thread.parentId ?? thread.id };
}

/** Where its branch is now. A person who took the work over may have made it, and until someone has, there is none. */
export async function branchHead(context: SessionContext, { branch, pushed, pullThreadId }: Workspace) {
  const { place, number } = context.thread;
  return forgeOf(context)
    ?.repository(place)
    .resolve(branch ?? `pull/${number}/head`)
    .catch((error: unknown) => {
      if (pushed || pullThreadId || !(error instanceof OutsideError && error.kind === "not_found")) throw error;
      return undefined;
    });
}

/** The head of its branch, or while it has none of the one that it starts from. */
export const latestCommit = async (context: SessionContext, workspace: Workspace) =>
  (await branchHead(context, workspace)) ??
  forgeOf(context)
    ?.repository(context.thread.place)
    .resolve(workspace.baseBranch ?? undefined);

export const hasChange = ({ patch, tip }: Workspace): boolean => patch.length > 0 || tip !== null;

/** The Jobs that earlier calls of this answer began, and whose results the model has not seen. */
function jobsOfAnswer({ services, journal }: SessionContext) {
  const ids = awaitedIn(journal.run).flatMap(({ id, background }) => (background ? [] : id));
  return services.store.db.job.findMany({
    where: { id: { in: ids } },
    select: { state: true, isLong: true, exitCode: true },
  });
}

/** A call that needs the files at rest waits for the edits and short commands before it. */
export const isAfterJobs = async (context: SessionContext): Promise<boolean> =>
  (await jobsOfAnswer(context)).some(({ state, isLong }) => state !== "done" && !isLong);

/** A push that was asked for in the same answer as an edit or a test counted on that going well. */
async function requireAnswerSound(context: SessionContext): Promise<void> {
  const { run } = context.journal;
  if (nextMove(run, context.role.limits).do !== "call") return;
  const results = run.slice(run.findLastIndex(({ kind }) => kind === "answer"));
  const hasFault = results.some((step) => step.kind === "result" && step.fault);
  if (hasFault || (await jobsOfAnswer(context)).some(({ exitCode }) => exitCode !== 0))
    throw new ToolError(
      "An earlier call of this answer failed, so nothing was pushed. See to that, then call this again.",
    );
}

/** What must not happen under a Job's feet waits until there is none. */
export async function requireQuiet({ services, session }: SessionContext): Promise<void> {
  const job = await services.store.db.job.findFirst({ where: { workspaceId: session.id, ...OPEN } });
  if (job) throw new ToolError(`${job.id} has not finished. Wait for its result or stop it, then call this again.`);
}

/** The Workspace, when it is about to be pushed. */
export async function quietWorkspace(context: SessionContext): Promise<Workspace> {
  if (isAwaiting(context, "pul")) throw new ToolError("Your pull request is still being opened.");
  requireNoPush(context);
  await requireQuiet(context);
  await requireAnswerSound(context);
  return ensureWorkspace(context);
}

export const isAwaiting = ({ journal }: SessionContext, prefix: string): boolean =>
  awaitedIn(journal.run).some(({ id }) => id.startsWith(`${prefix}_`));

function requireNoPush(context: SessionContext): void {
  if (isAwaiting(context, "psh"))
    throw new ToolError("Your push is under way. Wait for its result, then call this again.");
}

/** Queues a Job, and has the Session await it. */
export async function askRunner(context: SessionContext, action: Job["action"], isLong = false): Promise<ToolResult> {
  requireNoPush(context);
  const isNew = (await findWorkspace(context)) === null;
  const workspace = await ensureWorkspace(context);
  await requireRunner(context, workspace);
  const isScratch = await noteCheckout(context, workspace);
  const base = isNew || isScratch || action.do === "sync" ? undefined : await catchUp(context, workspace);
  const id = createId("job");
  return {
    text: isLong ? runningOn(id) : `${id} is under way.`,
    awaits: { id, background: isLong },
    async commit({ db }) {
      if (base)
        await db.workspace.update({ where: { id: workspace.id }, data: { base, tree: null, epoch: { increment: 1 } } });
      await db.job.createMany({ data: { id, workspaceId: workspace.id, action, isLong } });
    },
  };
}

const runningOn = (id: string): string =>
  `It is running as ${id}, and its result will come to you as a message. Meanwhile you can do other work, or use check_command or stop_command.`;

/** A Session that is reopened with no changes in hand starts from what people have pushed since. */
async function catchUp(context: SessionContext, workspace: Workspace): Promise<string | undefined> {
  const hasBegun = context.journal.run.some((step) => "awaits" in step && step.awaits?.id.startsWith("job_"));
  if (hasBegun || hasChange(workspace) || workspace.unsaved) return;
  // The branch of a merged pull request is often deleted.
  const latest = await latestCommit(context, workspace).catch((error: unknown) => {
    if (!(error instanceof OutsideError && error.kind === "not_found")) throw error;
    return undefined;
  });
  return latest === workspace.base ? undefined : latest;
}

async function requireRunner({ services }: SessionContext, workspace: Workspace): Promise<void> {
  const { db } = services.store;
  const { folder, runner } = workspace;
  const why = !folder && (await whyNoRunner(services, await siteOf(db, workspace)));
  if (why) throw new ToolError(why);
  if (folder && !(await listRunners(db)).some((each) => each.name === runner && isOnline(each)))
    throw new ToolError(`The Runner ${runner}, which has the folder ${folder}, is offline.`);
}
