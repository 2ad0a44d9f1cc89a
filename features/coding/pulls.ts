import { z } from "zod";
import type { Tx } from "../../core/database/store.ts";
import type { EffectContent } from "../../core/effects/effect.ts";
import { branchesOf } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, number, openPlace, threadIn } from "../../workers/tools/context.ts";
import { noteWriters } from "../../workers/tools/reading.ts";
import type { Workspace } from "../runners/index.ts";
import { awaitEffect, openedItem, sentEffect } from "./effects.ts";
import { askPush, followPull, markPushed } from "./push.ts";
import { commandsRun } from "./record.ts";
import { requireShown, showChanges } from "./show-changes.ts";
import { branchHead, ensureWorkspace, inRepository, isAwaiting, requireNoPush, requireQuiet } from "./workspace.ts";

const words = (max: number) => z.string().trim().min(1).max(max);

const mayPush = (context: SessionContext) => inRepository(context) && !context.session.parentId;

const pullArgs = z.object({
  title: words(200).describe("Also the commit's message."),
  body: words(30_000).describe("What was wrong, and what you changed."),
  verified: words(5000).describe("What you ran, and what it showed."),
  not_verified: words(5000).describe("What you did not or could not check."),
  confidence,
});

const FOLLOWED = "Report now: red CI and reviews will bring you back.";

async function pullBody(context: SessionContext, workspace: Workspace, args: z.infer<typeof pullArgs>) {
  const { services, thread } = context;
  if (workspace.pullThreadId) throw new ToolError("You are working on a pull request already. Use push_changes.");
  return paragraphs(
    args.body,
    thread.kind === "issue" && !new RegExp(`#${thread.number}\\b`).test(args.body) && `Closes #${thread.number}.`,
    `### Verified\n\n${args.verified}`,
    await commandsRun(services.store.db, workspace),
    `### Not verified\n\n${args.not_verified}`,
  );
}

async function onPull(context: SessionContext) {
  const workspace = await quietWorkspace(context);
  if (!workspace.pullThreadId) throw new ToolError("You have no pull request yet. Use open_pull_request.");
  return workspace;
}

async function quietWorkspace(context: SessionContext): Promise<Workspace> {
  if (isAwaiting(context, "pul")) throw new ToolError("Your pull request is still being opened.");
  requireNoPush(context);
  await requireQuiet(context);
  return ensureWorkspace(context);
}

/** With no change in hand, what is on its branch is the pull request, whoever pushed it. */
async function pushedAlready(context: SessionContext, workspace: Workspace) {
  return workspace.patch.length === 0 && !workspace.unsaved ? branchHead(context, workspace) : undefined;
}

async function mergeable(context: SessionContext, { number, sha }: { number: number; sha: string }) {
  const { forge, place } = await openPlace(context);
  const pull = await forge.pull(place, number);
  if (pull.state !== "open") throw new ToolError(`#${number} is ${pull.state}.`);
  if (pull.draft) throw new ToolError(`#${number} is a draft. A person must mark it ready for review first.`);
  if (pull.head.sha !== sha) throw new ToolError(`The head of #${number} is ${pull.head.sha}, so nothing was merged.`);
  return pull;
}

export const pullTools = [
  tool({
    name: "open_pull_request",
    radius: "write",
    isUsable: mayPush,
    description:
      "Commits every change in your checkout to a new branch, and opens a draft pull request. It lists the commands run since your last edit, and adds `Closes #N` for this Thread's issue. If your body names that issue it adds none, so write `Fixes #N`, or `Part of #N` to keep it open. With low confidence nothing is pushed until a person approves: a gap in testing belongs in not_verified instead.",
    args: pullArgs,
    requireShown,
    async show(args, place, context) {
      const workspace = await quietWorkspace(context);
      return paragraphs(
        `Open a draft pull request in ${place.name}\nTitle: ${args.title}`,
        await pullBody(context, workspace, args),
        (await pushedAlready(context, workspace))
          ? `It is of what has been pushed to ${workspace.branch} already.`
          : await showChanges(context, workspace),
      );
    },
    async run(args, context) {
      const { services, thread } = context;
      const { title } = args;
      const workspace = await quietWorkspace(context);
      const text = await pullBody(context, workspace, args);
      const base = await branchesOf(services, thread.place).defaultBranch();
      const head = workspace.branch ?? "";
      const content = { kind: "pull", title: services.redact(title), text: services.redact(text), head, base } as const;
      const pushed = await pushedAlready(context, workspace);
      return pushed ? openPull(context, content, pushed) : askPush(context, workspace, title, content);
    },
  }),

  tool({
    name: "push_changes",
    radius: "write",
    isUsable: mayPush,
    description: "Commits every change in your checkout, and pushes it to the pull request that you are working on.",
    args: z.object({ message: words(5000).describe("The commit's."), confidence }),
    requireShown,
    show: async ({ message }, place, context) =>
      paragraphs(`Push to ${place.name}`, message, await showChanges(context, await onPull(context))),
    run: async ({ message }, context) => askPush(context, await onPull(context), message),
  }),

  tool({
    name: "merge_pull_request",
    radius: "irreversible",
    alwaysAsks: true,
    isUsable: mayPush,
    description: "Merges a pull request, when you are asked to. A person must approve it each time.",
    args: z.object({
      number,
      sha: z.string().describe("Its head commit, in full."),
      method: z.enum(["merge", "squash", "rebase"]).default("squash"),
    }),
    async show(args, place, context) {
      const pull = await mergeable(context, args);
      const { title, base } = pull;
      // Its card stays in the Thread, where later work reads the title.
      await noteWriters(context, [pull]);
      return `Merge ${place.name}#${args.number} into ${base.ref} (${args.method})\nTitle: ${title}\nHead: ${args.sha}`;
    },
    async run({ number, sha, method }, context) {
      return awaitedWrite(context, await threadIn(context, { number }), { kind: "merge", sha, method }, "merged");
    },
  }),
];

export async function pushOutcome(context: SessionContext, awaited: string): Promise<ToolResult | undefined> {
  const effect = await sentEffect(context, awaited);
  if (effect?.content.kind !== "push") return;
  const { sentId: sha, content } = effect;
  const { id, branch, pullThreadId } = await ensureWorkspace(context);
  const next = content.opens
    ? await openPull(context, content.opens, sha)
    : { text: `Pushed ${sha} to ${branch}. ${FOLLOWED}`, commit: (tx: Tx) => followPull(tx, id, pullThreadId ?? "") };
  return { ...next, commit: async (tx) => [await markPushed(tx, id, sha), await next.commit(tx)] };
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
  return { text: `Opened ${thread.url}. ${FOLLOWED}`, commit: (tx) => followPull(tx, context.session.id, thread.id) };
}
