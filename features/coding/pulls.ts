import { z } from "zod";
import { paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, number, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { noteWriters } from "../../workers/tools/reading.ts";
import { openPullRequest, words } from "./open-pull.ts";
import { askPush } from "./push.ts";
import { requireShown, showChanges } from "./show-changes.ts";
import { isAfterJobs, mayPush, quietWorkspace } from "./workspace.ts";

async function onPull(context: SessionContext) {
  const workspace = await quietWorkspace(context);
  if (!workspace.pullThreadId) throw new ToolError("You have no pull request yet. Use open_pull_request.");
  return workspace;
}

async function mergeable(
  context: SessionContext,
  { number, sha, repo }: { number: number; sha: string; repo?: string },
) {
  const { forge, place } = await openPlace(context, repo);
  const pull = await forge.pull(place, number);
  if (pull.state !== "open") throw new ToolError(`#${number} is ${pull.state}.`);
  if (pull.draft)
    throw new ToolError(`#${number} is a draft. If you were asked to, mark it ready with update_pull_request first.`);
  if (!pull.head.sha.startsWith(sha))
    throw new ToolError(`The head of #${number} is ${pull.head.sha}, so nothing was merged.`);
  return pull;
}

export const pullTools = [
  openPullRequest,

  tool({
    name: "push_changes",
    doing: "Pushing the change",
    radius: "write",
    isUsable: mayPush,
    mustWait: isAfterJobs,
    description: "Commits every change in your checkout, and pushes it to the pull request that you are working on.",
    args: z.object({ message: words(5000).describe("The commit's."), confidence }),
    requireShown,
    show: async ({ message }, place, context) =>
      paragraphs(`Push to ${place.name}`, message, await showChanges(context, await onPull(context))),
    run: async ({ message }, context) => askPush(context, await onPull(context), message),
  }),

  tool({
    name: "merge_pull_request",
    doing: "Merging",
    radius: "irreversible",
    alwaysAsks: true,
    isUsable: ({ session }) => !session.parentId,
    description: "Merges a pull request, when you are asked to. A person must approve it each time.",
    args: z.object({
      number,
      sha: z.string().min(12).describe("Its head commit, as read_issue gives it."),
      method: z.enum(["merge", "squash", "rebase"]).default("squash"),
      repo,
    }),
    target: async (args, context) => (await openPlace(context, args.repo)).place,
    async show(args, place, context) {
      const pull = await mergeable(context, args);
      const { title, base } = pull;
      // Its card stays in the Thread, where later work reads the title.
      await noteWriters(context, [pull]);
      return `Merge ${place.name}#${args.number} into ${base.ref} (${args.method})\nTitle: ${title}\nHead: ${pull.head.sha}`;
    },
    async run(args, context) {
      const { sha } = (await mergeable(context, args)).head;
      return awaitedWrite(
        context,
        await threadIn(context, args),
        { kind: "merge", sha, method: args.method },
        "merged",
      );
    },
  }),
];
