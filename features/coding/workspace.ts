import { OutsideError } from "../../core/errors/outside-error.ts";
import { outside } from "../../core/events/exposure.ts";
import type { Forge } from "../../core/forge/forge.ts";
import { createId } from "../../core/ids.ts";
import { channelOf } from "../../core/services.ts";
import { awaitedIn } from "../../workers/agent/moves.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { type Action, isOnline, type Job, LOCAL, listRunners, OPEN, serves, type Workspace } from "../runners/index.ts";

/** Heddle's own branches start so. */
export const BRANCH_PREFIX = "heddle/";

export const forgeOf = ({ services, thread }: SessionContext): Forge | undefined =>
  services.channels.get(thread.place.channel)?.forge;

export const inRepository = (context: SessionContext): boolean => forgeOf(context) !== undefined;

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
  const data = { id: session.id, placeId: thread.placeId, ...(await startingPoint(context)) };
  await db.workspace.createMany({ data, skipDuplicates: true });
  return db.workspace.findUniqueOrThrow({ where: { id: session.id } });
}

async function startingPoint(context: SessionContext) {
  const { session, thread } = context;
  const forge = forgeOf(context);
  if (!forge) return {};
  if (!thread.number || thread.kind === "issue") {
    const branch = BRANCH_PREFIX + [thread.number, session.id.slice(-6)].filter(Boolean).join("-");
    return { base: await forge.repository(thread.place).resolve(), branch };
  }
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

/** The head of its branch, or of the default branch while it has none. */
export const latestCommit = async (context: SessionContext, workspace: Workspace) =>
  (await branchHead(context, workspace)) ?? forgeOf(context)?.repository(context.thread.place).resolve();

/** What must not happen under a Job's feet waits until there is none. */
export async function requireQuiet({ services, session }: SessionContext): Promise<void> {
  const job = await services.store.db.job.findFirst({ where: { workspaceId: session.id, ...OPEN } });
  if (job) throw new ToolError(`${job.id} has not finished. Wait for its result or stop it, then call this again.`);
}

export const isAwaiting = ({ journal }: SessionContext, prefix: string): boolean =>
  awaitedIn(journal.run).some(({ id }) => id.startsWith(`${prefix}_`));

export function requireNoPush(context: SessionContext): void {
  if (isAwaiting(context, "psh"))
    throw new ToolError("Your push is under way. Wait for its result, then call this again.");
}

/** Queues a Job, and has the Session await it. */
export async function askRunner(context: SessionContext, action: Action, isLong = false): Promise<ToolResult> {
  requireNoPush(context);
  const isNew = (await findWorkspace(context)) === null;
  const workspace = await ensureWorkspace(context);
  await requireRunner(context, workspace);
  // Only a fork's pull request has a commit and no branch.
  if (workspace.base && !workspace.branch) context.journal.expose(outside("fork"));
  const base = isNew ? undefined : await catchUp(context, workspace);
  const id = createId("job");
  return {
    text: isLong ? runningOn({ id, text: "" }) : `${id} is under way.`,
    awaits: { id, background: isLong },
    async commit({ db }) {
      if (base)
        await db.workspace.update({ where: { id: workspace.id }, data: { base, tree: null, epoch: { increment: 1 } } });
      await db.job.createMany({ data: { id, workspaceId: workspace.id, action, isLong } });
    },
  };
}

export const runningOn = ({ id, text }: Pick<Job, "id" | "text">): string =>
  `It is running as ${id}, and its result will come to you as a message. Meanwhile you can do other work, or use check_command or stop_command.${text && `\nIts output so far:\n${text.slice(-2000)}`}`;

/** A Session that is reopened with no changes in hand starts from what people have pushed since. */
async function catchUp(context: SessionContext, workspace: Workspace): Promise<string | undefined> {
  const hasBegun = context.journal.run.some((step) => "awaits" in step && step.awaits?.id.startsWith("job_"));
  if (hasBegun || workspace.patch.length > 0 || workspace.unsaved) return;
  const latest = await latestCommit(context, workspace);
  return latest === workspace.base ? undefined : latest;
}

async function requireRunner({ services, thread }: SessionContext, { base, folder, runner }: Workspace): Promise<void> {
  const runners = await listRunners(services.store.db);
  if (folder) {
    if (runners.some((each) => each.name === runner && isOnline(each))) return;
    throw new ToolError(`The Runner ${runner}, which has the folder ${folder}, is offline.`);
  }
  const known = [LOCAL, ...runners.filter(({ hash }) => hash)];
  if (known.some((each) => serves(services.live.policy, each, thread.place, base !== null))) return;
  throw new ToolError(
    `No Runner may serve ${thread.place.name}. An admin can add one with \`heddle runner add\`, or change \`runners\` in the policy.`,
  );
}
