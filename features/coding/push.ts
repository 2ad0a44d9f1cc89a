import { isUtf8 } from "node:buffer";
import type { Write } from "../../core/channels/channel.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Effect, EffectContent, Sent } from "../../core/effects/effect.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Push } from "../../core/forge/branches.ts";
import { personOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import { branchesOf, type Services } from "../../core/services.ts";
import { subscribersOf } from "../../core/sessions/sessions.ts";
import { getThread, type Thread, threadName } from "../../core/threads/threads.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { CONFLICT_MARK, type Workspace } from "../runners/index.ts";
import { awaitEffect } from "./effects.ts";
import { forgeOf, hasChange } from "./workspace.ts";

export const patchText = (patch: Uint8Array = new Uint8Array()): string => Buffer.from(patch).toString();

/** A Workspace as it is to be pushed. `isReplacement`: it brings a fork's commits to a branch of the repository. */
export type Outgoing = Workspace & { isReplacement?: boolean };

/** Each file's part of a patch. */
export const filesOf = (patch: string): string[] => patch.split(/(?<=\n)(?=diff --git )/);

/** The paths that a checkpoint changes. */
export function changedPaths({ patch }: Pick<Workspace, "patch">): string[] {
  const headers = patchText(patch).matchAll(/^diff --git "?a\/(.+?)"? "?b\/\1"?$/gm);
  return Array.from(headers, ([, path = ""]) => path);
}

async function requirePushable(context: SessionContext, pullThreadId: string): Promise<void> {
  const { db } = context.services.store;
  const thread = await getThread(db, pullThreadId);
  const name = threadName(thread);
  const pull = await forgeOf(context)?.pull(thread.place, thread.number ?? 0);
  if (pull?.state !== "open")
    throw new ToolError(
      `${name} is ${pull?.state}, so nothing was pushed. Your changes are kept: for a new pull request, call sync_branch with new_branch_from.`,
    );
  if (pull.head.isFork) {
    throw new ToolError(
      `${name} comes from a fork, to which a GitHub App cannot push. Your changes are kept. If you were asked to finish it, open_pull_request opens one in its place, with its author's commits. Otherwise put them in your report as a diff.`,
    );
  }
  const owner = (await subscribersOf(db, thread)).find(({ owns }) => owns)?.session;
  if (owner && owner.id !== context.session.id)
    throw new ToolError(`Another Session (${owner.id}) is at work on ${name}, and alone may push to it until it ends.`);
}

function requireSettled({ patch }: Workspace): void {
  const mark = new RegExp(CONFLICT_MARK.replace("^", "^\\+"), "m");
  const marked = filesOf(patchText(patch)).filter((diff) => mark.test(diff));
  if (marked.length === 0) return;
  throw new ToolError(
    `Conflict markers are left in ${changedPaths({ patch: Buffer.from(marked.join("")) })
      .slice(0, 20)
      .join(
        ", ",
      )}, so nothing was pushed. Settle them, and push again. Once the rest is settled, your next edit or command has a lockfile made again.`,
  );
}

/** A command that reads a file of another encoding as UTF-8, and writes it back, leaves U+FFFD for what it could not read. */
function requireUnspoilt({ patch }: Workspace): void {
  const spoilt = filesOf(Buffer.from(patch).toString("latin1"))
    .filter((diff) => /\n\+[^\n]*\xef\xbf\xbd/.test(diff))
    .map((diff) => Buffer.from(diff, "latin1"))
    .filter((diff) => !isUtf8(diff));
  if (spoilt.length === 0) return;
  const paths = changedPaths({ patch: Buffer.concat(spoilt) }).slice(0, 20);
  throw new ToolError(
    `Nothing was pushed, since U+FFFD has been written into text that is not UTF-8: ${paths.join(", ")}. Restore it with git, and change it with edit_file, which keeps its bytes.`,
  );
}

/** Throws a `ToolError` unless there is a change that can be pushed, and gives the commit and branch that it is for. */
export async function requireChange(context: SessionContext, workspace: Outgoing) {
  const { base, branch, isReplacement, unsaved, pullThreadId } = workspace;
  if (pullThreadId) await requirePushable(context, pullThreadId);
  if (unsaved) throw new ToolError(`Your latest changes could not be checkpointed, so nothing was pushed. ${unsaved}`);
  if (!base || !branch || !(hasChange(workspace) || isReplacement))
    throw new ToolError("You have changed no file since your last push.");
  requireSettled(workspace);
  requireUnspoilt(workspace);
  if (context.services.live.policy.shadow)
    throw new ToolError("Heddle is in shadow mode, so nothing is pushed. Report what you would have pushed.");
  return { base, branch };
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

/** Pushes the checkpoint, and gives the hash of its last commit. Done again, it finds that there. */
export async function pushCheckpoint(
  services: Services,
  place: Place,
  { base, branch, patch, tip, picks, baseBranch: into }: Workspace,
  { requester, ...commit }: Pick<Push, "message" | "date"> & { requester?: string | null },
): Promise<Sent> {
  const accounts = requester ? (await personOf(services.store.db, requester)).accounts : [];
  const coAuthor = accounts.find((account) => account.startsWith(`${place.channel}:`));
  const push = { branch: branch ?? "", parent: base ?? "", patch, tip, picks, into, ...commit };
  const pushed = await branchesOf(services, place).push(push, coAuthor);
  if ("sha" in pushed) return { id: pushed.sha, isUnsigned: pushed.isUnsigned };
  throw new OutsideError(
    "invalid",
    `Someone has moved ${branch}, so nothing was pushed. Your changes are kept: call sync_branch, test again, then push.`,
  );
}

/** Has the Workspace go on from what it pushed. */
export const markPushed = ({ db }: Tx, id: string, sha: string, branch?: string) =>
  db.workspace.update({
    where: { id },
    data: {
      base: sha,
      pushed: sha,
      patch: new Uint8Array(),
      tip: null,
      picks: [],
      epoch: { increment: 1 },
      ...(branch && { branch, pullThreadId: null }),
    },
  });

/** Stores the push as an Effect, which the Session awaits. */
export async function askPush(context: SessionContext, workspace: Outgoing, message: string, opens?: EffectContent) {
  const { base: parent, branch } = await requireChange(context, workspace);
  const title = context.services.redact(message);
  const push = { kind: "push", title, parent, tree: workspace.tree, branch: opens && branch, opens } as const;
  return awaitEffect(context, "psh", context.thread.place, push);
}

/** By its journal, since a Session that was stopped may have been reopened. */
async function hasEnded({ store: { db } }: Services, { id, journalId }: Effect): Promise<boolean> {
  const [last] = await db.read<{ kind: string }>`
    SELECT data->>'kind' AS kind FROM "Step"
    WHERE "journalId" = ${journalId} AND (data->>'kind' = 'end' OR data->'awaits'->>'id' = ${`psh_${id}`})
    ORDER BY index DESC LIMIT 1`;
  return last?.kind === "end";
}

/** The latest push of this very checkpoint, asked for by its Session or by the Run that left it. */
export async function pushOf({ store: { db } }: Services, { id, base, tree }: Workspace) {
  const runs = await db.run.findMany({ where: { heirId: id }, select: { id: true } });
  const pushes = (await db.effect.findMany({
    where: { journalId: { in: [id, ...runs.map((run) => run.id)] }, content: { path: ["kind"], equals: "push" } },
    orderBy: { seq: "desc" },
  })) as Effect[];
  return pushes.find(({ content }) => content.kind === "push" && content.parent === base && content.tree === tree);
}

export const pushWrite = (services: Services, effect: Effect, { place }: Thread): Write => ({
  recovery: "repeat",
  async send() {
    const { title: message, parent, tree, branch } = effect.content as EffectContent & { kind: "push" };
    const fate = effect.state === "pending" ? "it was not made" : "it was not tried again. It may have arrived";
    if (await hasEnded(services, effect)) throw new OutsideError("invalid", `Its work was stopped, so ${fate}.`);
    // Delivery holds back only what has never left.
    if (services.live.policy.shadow) throw new OutsideError("invalid", `Heddle is in shadow mode, so ${fate}.`);
    const workspace = await services.store.db.workspace.findUnique({ where: { id: effect.journalId ?? "" } });
    if (workspace?.base !== parent || workspace.tree !== tree)
      throw new OutsideError("invalid", "Your files have changed since you asked for this push, so it was not made.");
    const commit = { message, date: effect.createdAt, requester: effect.madeBy.actor };
    return pushCheckpoint(services, place, { ...workspace, branch: branch ?? workspace.branch }, commit);
  },
});
