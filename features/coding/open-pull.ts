import { z } from "zod";
import type { Tx } from "../../core/database/store.ts";
import type { EffectContent } from "../../core/effects/effect.ts";
import { say } from "../../core/effects/effects.ts";
import type { Pull } from "../../core/forge/forge.ts";
import { asRecord } from "../../core/forge/review-marks.ts";
import { FOOTNOTE, pin } from "../../core/journals/pins.ts";
import { branchesOf } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { isOnPull } from "../../core/threads/threads.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { confidence, openPlace, threadIn } from "../../workers/tools/context.ts";
import type { Workspace } from "../runners/index.ts";
import { branchFor } from "./branch-names.ts";
import { awaitEffect, openedItem, sentEffect } from "./effects.ts";
import { askPush, followPull, markPushed, type Outgoing } from "./push.ts";
import { commandsRun } from "./record.ts";
import { requireShown, showChanges } from "./show-changes.ts";
import { requireTemplate } from "./templates.ts";
import { branchHead, ensureWorkspace, hasChange, isAfterJobs, mayPush, quietWorkspace } from "./workspace.ts";

export const words = (max: number) => z.string().trim().min(1).max(max);

const pullArgs = z.object({
  title: words(200).describe("Also the commit's message, and the branch's name."),
  body: words(30_000).describe(
    "What was wrong, and what you changed. Where the repository has a template, that, filled in.",
  ),
  verified: words(5000).describe("What you ran, and what it showed."),
  not_verified: words(5000).describe("What you did not or could not check."),
  confidence,
});

type PullArgs = z.infer<typeof pullArgs>;

const FOLLOWED = "Do not wait for CI or reviews, which will bring you back after your report.";

/** The fork's pull request that this Workspace began on, unless it has left that for another base. */
async function replacedBy(context: SessionContext, { baseBranch }: Workspace): Promise<Pull | undefined> {
  const { number } = context.thread;
  if (baseBranch || !number || !isOnPull(context.thread)) return;
  const { forge, place } = await openPlace(context);
  const pull = await forge.pull(place, number);
  return pull.head.isFork ? pull : undefined;
}

/** What ties it to the Thread that it comes of. */
function tie({ thread: { kind, number } }: SessionContext, body: string, replaced?: Pull): string | undefined {
  if (replaced) return `This carries on the work of @${replaced.author}, and keeps their commits. Closes #${number}.`;
  if (!number || new RegExp(`#${number}\\b`).test(body)) return;
  return kind === "issue" ? `Closes #${number}.` : `Asked for in #${number}.`;
}

/** All that would be pushed and opened, so that an Approval shows just that. */
async function planPull(context: SessionContext, args: PullArgs) {
  const { services, thread } = context;
  const workspace = await quietWorkspace(context);
  const { branch, baseBranch, pullThreadId } = workspace;
  if (pullThreadId && branch) {
    throw new ToolError(
      "You are working on a pull request already. Use push_changes, or for another first call sync_branch with new_branch_from.",
    );
  }
  const replaced = await replacedBy(context, workspace);
  if (replaced?.state === "merged")
    throw new ToolError(`#${replaced.number} is merged. Call sync_branch with new_branch_from.`);
  // The first Job on a fork's files is what exposes the work to them.
  if (!branch && !(await hasWorked(context))) throw new ToolError("Read and test the fork's code first.");
  await requireTemplate(context, args.body);

  const branches = branchesOf(services, thread.place);
  const title = services.redact(args.title);
  // A person who took the work over may have made its branch, and so may a push whose pull request was refused.
  const at = branch ? await branchHead(context, workspace) : undefined;
  const unusual = baseBranch && baseBranch !== (await branches.defaultBranch()) ? baseBranch : null;
  const head =
    (at && branch) || branchFor(title, { number: thread.number, base: unusual }, [...(await branches.list()).keys()]);
  const text = paragraphs(
    args.body,
    tie(context, args.body, replaced),
    `### Verified\n\n${args.verified}`,
    asRecord(await commandsRun(services.store.db, workspace)),
    `### Not verified\n\n${args.not_verified}`,
  );
  const base = baseBranch ?? replaced?.base.ref ?? (await branches.defaultBranch());
  const outgoing: Outgoing = { ...workspace, branch: head, pullThreadId: null, isReplacement: !branch };
  return {
    content: { kind: "pull", title, text: services.redact(text), head, base } as const,
    outgoing,
    replaced,
    /** With no change in hand, what is on its branch is the pull request, whoever pushed it. */
    pushed: hasChange(workspace) || workspace.unsaved ? undefined : at,
  };
}

const hasWorked = async ({ services, session }: SessionContext) =>
  (await services.store.db.job.count({ where: { workspaceId: session.id } })) > 0;

export const openPullRequest = tool({
  name: "open_pull_request",
  doing: "Opening a pull request",
  radius: "write",
  isUsable: mayPush,
  mustWait: isAfterJobs,
  description:
    "Commits every change in your checkout to a new branch, and opens a draft pull request. On a fork's pull request it opens one in its place, which keeps the author's commits. It lists the checks run since your last edit, and adds `Closes #N` for this Thread's issue. If your body names that issue it adds none, so write `Fixes #N`, or `Part of #N` to keep it open. With low confidence nothing is pushed until a person approves: a gap in testing belongs in not_verified instead.",
  args: pullArgs,
  requireShown,
  async show(args, place, context) {
    const { content, outgoing, replaced, pushed } = await planPull(context, args);
    return paragraphs(
      `Open a draft pull request in ${place.name}, into ${content.base}\nTitle: ${content.title}`,
      content.text,
      replaced && `#${replaced.number} gets a comment that links to it.`,
      pushed ? `It is of what has been pushed to ${content.head} already.` : await showChanges(context, outgoing),
    );
  },
  async run(args, context) {
    const { content, outgoing, pushed } = await planPull(context, args);
    return pushed ? openPull(context, content, pushed) : askPush(context, outgoing, args.title, content);
  },
});

export async function pushOutcome(context: SessionContext, awaited: string): Promise<ToolResult | undefined> {
  const effect = await sentEffect(context, awaited);
  if (effect?.content.kind !== "push") return;
  const { sentId: sha, content } = effect;
  if (effect.sent[0]?.isUnsigned) {
    const service = context.services.titleOf(context.thread.place.channel);
    context.journal.add(pin(FOOTNOTE, `${service} did not sign my commit ${sha.slice(0, 7)}, so it is not verified.`));
  }
  const { id, branch, pullThreadId } = await ensureWorkspace(context);
  const next = content.opens
    ? await openPull(context, content.opens, sha)
    : { text: `Pushed ${sha} to ${branch}. ${FOLLOWED}`, commit: (tx: Tx) => followPull(tx, id, pullThreadId ?? "") };
  return { ...next, commit: async (tx) => [await markPushed(tx, id, sha, content.branch), await next.commit(tx)] };
}

async function openPull(context: SessionContext, content: EffectContent, pushed: string) {
  const { commit, ...opening } = await awaitEffect(context, "pul", context.thread.place, content);
  const where = { id: context.session.id };
  return {
    ...opening,
    commit: async (tx: Tx) => [await tx.db.workspace.update({ where, data: { pushed } }), await commit(tx)],
  };
}

export async function pullOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const thread = (await openedItem(context, id))?.thread;
  if (!thread) return;
  const replaced = await replacedBy(context, await ensureWorkspace(context));
  const origin = replaced && { ...context.origin, thread: await threadIn(context, { number: replaced.number }) };
  return {
    text: `Opened ${thread.url}. ${replaced ? `#${replaced.number} has been told so. ` : ""}${FOLLOWED}`,
    async commit(tx) {
      await followPull(tx, context.session.id, thread.id);
      if (origin)
        await say(
          tx,
          origin,
          `Thank you, @${replaced.author}. This goes on in #${thread.number}, with your commits under your name.`,
        );
    },
  };
}
