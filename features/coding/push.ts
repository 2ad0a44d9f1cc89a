import type { Tx } from "../../core/database/store.ts";
import { inertText } from "../../core/links/inert.ts";
import { underLinkRule } from "../../core/links/rule.ts";
import { personOf } from "../../core/people/accounts.ts";
import { branchesOf } from "../../core/services.ts";
import { subscribersOf } from "../../core/sessions/sessions.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import type { Workspace } from "../runners/index.ts";
import { forgeOf } from "./workspace.ts";

/** The paths that a checkpoint changes. */
export const changedPaths = ({ patch }: Pick<Workspace, "patch">): string[] =>
  Array.from(
    Buffer.from(patch)
      .toString()
      .matchAll(/^diff --git "?a\/(.+?)"? "?b\/\1"?$/gm),
    ([, path = ""]) => path,
  );

async function requirePushable(context: SessionContext, pullThreadId: string): Promise<void> {
  const { db } = context.services.store;
  const thread = await getThread(db, pullThreadId);
  const name = threadName(thread);
  const pull = await forgeOf(context)?.pull(thread.place, thread.number ?? 0);
  if (pull?.state !== "open")
    throw new ToolError(`${name} is ${pull?.state}, so nothing was pushed. A further change must be asked for afresh.`);
  if (pull.head.isFork) {
    throw new ToolError(
      `${name} comes from a fork, to which a GitHub App cannot push. Put your changes in your report as a diff, for its author to apply.`,
    );
  }
  const owner = (await subscribersOf(db, thread)).find(({ owns }) => owns)?.session;
  if (owner && owner.id !== context.session.id)
    throw new ToolError(`Another Session (${owner.id}) is at work on ${name}, and alone may push to it until it ends.`);
}

/** Throws a `ToolError` unless there is a change that can be pushed, and gives the commit and branch that it is for. */
export async function requireChange(
  context: SessionContext,
  { base, branch, patch, unsaved, pullThreadId }: Workspace,
) {
  if (pullThreadId) await requirePushable(context, pullThreadId);
  if (unsaved) throw new ToolError(`Your latest changes could not be checkpointed, so nothing was pushed. ${unsaved}`);
  if (!base || !branch || patch.length === 0) throw new ToolError("You have changed no file since your last push.");
  if (context.services.live.policy.shadow)
    throw new ToolError("Heddle is in shadow mode, so nothing is pushed. Report what you would have pushed.");
  return { base, branch };
}

/**
 * Pushes the checkpoint as one commit. Done again after a crash, it makes the same commit and finds it there.
 * `commit` has the Workspace go on from it.
 */
export async function pushWork(context: SessionContext, workspace: Workspace, message: string) {
  const { services, session, thread } = context;
  const { id, patch, savedAt } = workspace;
  const { base, branch } = await requireChange(context, workspace);

  const accounts = session.requester ? (await personOf(services.store.db, session.requester)).accounts : [];
  const coAuthor = accounts.find((account) => account.startsWith(`${thread.place.channel}:`));
  const setting = { place: thread.place, threadIds: () => [thread.id] };
  const checked = await underLinkRule(services, setting, (isAllowed) => inertText(services.redact(message), isAllowed));
  const push = { branch, parent: base, patch, message: checked, date: savedAt };
  const pushed = await branchesOf(services, thread.place).push(push, coAuthor);
  if ("moved" in pushed) {
    throw new ToolError(
      `Someone has moved ${branch}, so nothing was pushed. Your changes are kept: call sync_branch, test again, then push.`,
    );
  }
  const { sha } = pushed;
  return {
    sha,
    async commit(tx: Tx) {
      const data = { base: sha, pushed: sha, patch: new Uint8Array(), epoch: { increment: 1 } };
      await tx.db.workspace.update({ where: { id }, data });
    },
  };
}

/** The Session that last pushed to a pull request is the one that follows it. */
export async function followPull({ db, wake }: Tx, sessionId: string, threadId: string): Promise<void> {
  await db.workspace.updateMany({ where: { pullThreadId: threadId, id: { not: sessionId } }, data: { pushed: null } });
  await db.workspace.update({ where: { id: sessionId }, data: { pullThreadId: threadId } });
  const own = { mayOwn: true };
  await db.subscription.upsert({
    where: { sessionId_threadId: { sessionId, threadId } },
    create: { sessionId, threadId, ...own },
    update: own,
  });
  wake("coder", sessionId);
}
