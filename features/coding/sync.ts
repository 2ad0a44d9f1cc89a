import { z } from "zod";
import type { Forge } from "../../core/forge/forge.ts";
import { createId } from "../../core/ids.ts";
import { branchesOf } from "../../core/services.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { findBranch } from "../../workers/tools/branches.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { noteCommit } from "../../workers/tools/reading.ts";
import type { Move, Workspace } from "../runners/index.ts";
import { workingBranch } from "./branch-names.ts";
import { inSandbox } from "./commands.ts";
import {
  askRunner,
  branchHead,
  ensureWorkspace,
  inRepository,
  isAfterJobs,
  isAwaiting,
  latestCommit,
  requireQuiet,
} from "./workspace.ts";

/** Where they must be signed, each takes a request, and GitHub allows 80 in a minute. */
const MAX_PICKS = 50;

export const branchName = z.string().trim().min(1).max(255);

export const syncBranch = tool({
  name: "sync_branch",
  doing: "Bringing in commits",
  ...inSandbox({
    merge: branchName
      .optional()
      .describe("A branch to merge in, such as the pull request's base, to bring it up to date."),
    new_branch_from: branchName
      .optional()
      .describe("Leave this branch for a new one, whose pull request goes into the branch named."),
    pick: z
      .array(z.coerce.string<string>().trim())
      .max(MAX_PICKS)
      .optional()
      .describe('Pull requests ("#12") or commits to cherry-pick, oldest first. They keep their authors.'),
  }),
  isUsable: inRepository,
  mustWait: isAfterJobs,
  description:
    "Brings commits into your checkout, keeps your changes, and shows any conflicts. With no argument it brings only what others have pushed to your own branch. It pushes nothing.",
  async run({ merge, new_branch_from: from, pick = [] }, context) {
    const { services, thread } = context;
    if (isAwaiting(context, "pul")) throw new ToolError("Your pull request is still being opened.");
    const workspace = await ensureWorkspace(context);
    await requireQuiet(context);
    const { tip, base } = workspace;
    const willMerge = merge ?? tip;
    if (willMerge && pick.length + workspace.picks.length > 0)
      throw new ToolError("A merge and a cherry-pick cannot go in one push. Push the one, then ask for the other.");
    if (tip && from) throw new ToolError("You have a merge in hand. Push it before you leave this branch.");

    const start = from ? await findBranch(services, thread.place, from) : undefined;
    const onto = start?.sha ?? (await latestCommit(context, workspace)) ?? "";
    const merged = merge ? await toMerge(context, workspace, onto, merge) : undefined;
    const picks = await toPick(context, workspace, pick);
    if (!start && !merged && picks.length === 0 && onto === (tip ?? base)) {
      if (merge) return `Your branch has all of ${merge} already.`;
      const isPushed = await branchHead(context, workspace);
      return isPushed
        ? "Nothing new has been pushed to your branch. To bring in its base, give `merge`."
        : "Nothing new has been pushed.";
    }

    const move: Move = {
      ...(start && newBranch(context, start.name)),
      tip: (merged ?? tip) ? onto : null,
      picks: [...workspace.picks, ...picks],
    };
    const what = { onto, tip: tip ?? undefined, merge: merged, picks: picks.length > 0 ? picks : undefined };
    return askRunner(context, { do: "sync", ...what, move });
  },
});

/** It no longer follows the pull request that it was on. */
const newBranch = ({ thread }: SessionContext, baseBranch: string): Move => ({
  baseBranch,
  branch: workingBranch(thread, createId("job")),
  pushed: null,
  pullThreadId: null,
});

async function has(context: SessionContext, head: string, sha: string): Promise<boolean> {
  const { forge, place } = await openPlace(context);
  return (await forge.repository(place).commits(sha, { since: head, limit: 1 })).length === 0;
}

/** Undefined where there is nothing to merge. */
async function toMerge(context: SessionContext, { tip, base }: Workspace, onto: string, name: string) {
  const { sha } = await findBranch(context.services, context.thread.place, name);
  const inHand = tip && base;
  if (sha === inHand || (await has(context, onto, sha))) return;
  if (inHand && !(await has(context, sha, inHand)))
    throw new ToolError("You have another merge in hand. Push it first.");
  return sha;
}

async function toPick(context: SessionContext, workspace: Workspace, named: string[]): Promise<string[]> {
  const { forge, place } = await openPlace(context);
  const found: string[] = [];
  for (const each of named) found.push(...(await commitsNamed(context, forge, each)));
  const picks = [...new Set(found)].filter((sha) => !workspace.picks.includes(sha));
  if (named.length > 0 && picks.length === 0)
    throw new ToolError("That has no commit that you have not picked already.");
  if (picks.length + workspace.picks.length > MAX_PICKS)
    throw new ToolError(
      `One push takes at most ${MAX_PICKS} picked commits, and that makes ${picks.length + workspace.picks.length}. Name fewer by their shas, push, and go on.`,
    );
  for (const sha of picks) await noteCommit(context, place, sha);
  return picks;
}

async function commitsNamed({ services, thread: { place } }: SessionContext, forge: Forge, name: string) {
  const number = /^(?:#|pull\/|(?=\d{1,6}$))(\d+)$/.exec(name)?.[1];
  if (number) return branchesOf(services, place).commitsOf(Number(number));
  if (/^[\da-f]{7,40}$/i.test(name)) return [await forge.repository(place).resolve(name.toLowerCase())];
  throw new ToolError(
    `${JSON.stringify(name.slice(0, 100))} is neither a pull request, such as "#12", nor a commit's sha.`,
  );
}
