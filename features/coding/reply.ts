import { z } from "zod";
import type { EffectContent } from "../../core/effects/effect.ts";
import { type Item } from "../../core/forge/forge.ts";
import type { Place } from "../../core/places/places.ts";
import { paragraphs } from "../../core/text.ts";
import { getThread, storedThread } from "../../core/threads/threads.ts";
import { matchesName } from "../../policies/patterns.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type Act, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, number, openPlace, ownPull, repo } from "../../workers/tools/context.ts";
import { pushOf } from "./push.ts";
import { findWorkspace, hasChange, isAfterJobs, requireQuiet } from "./workspace.ts";

const args = z
  .object({
    thread: z.coerce.string<string>().describe("Its id, as your prompt or read_issue gives it."),
    text: z.string().trim().max(20_000).optional().describe("What you changed, or why you did not."),
    resolve: z.boolean().default(false).describe("Only where what it asks for is done."),
    number: number.optional().describe("The pull request. Default: this one."),
    repo,
    confidence,
  })
  .refine(({ text, resolve }) => text || resolve, "Give `text`, `resolve` or both.");

type Args = z.infer<typeof args>;

/** A reviewer takes a reply to be about the code that they can see. */
async function requirePushed(context: SessionContext, pull: Item): Promise<void> {
  const workspace = await findWorkspace(context);
  // What any other Role has in its sandbox was never meant for the pull request.
  if (!workspace?.pullThreadId || !matchesName(context.role.tools, ["push_changes"])) return;
  if ((await getThread(context.services.store.db, workspace.pullThreadId)).key !== pull.thread.key) return;
  await requireQuiet(context);
  if (!workspace.unsaved && (!hasChange(workspace) || (await pushOf(context.services, workspace))?.state === "sent"))
    return;
  throw new ToolError(
    "You have changes that have not reached the pull request, so nothing was posted. Push or undo them, and then reply. If they cannot be pushed, say so in your report instead.",
  );
}

async function threadOf(given: Args, context: SessionContext) {
  const { forge, place } = await openPlace(context, given.repo);
  const number = given.number ?? ownPull(context, place);
  if (!number) throw new ToolError("Give the pull request's `number`.");
  const pull = await forge.item(place, number);
  if (pull.kind !== "pull") throw new ToolError(`#${number} is no pull request, and has no review threads.`);
  await requirePushed(context, pull);
  const threads = await forge.reviewThreads(place, pull);
  // The id of any of its comments will do, as a link to one ends in that.
  const id = given.thread.match(/\d+$/)?.[0];
  const found = threads.find((each) => each.id === id || each.remarks.some(({ url }) => url.match(/\d+$/)?.[0] === id));
  if (found) return found;
  const open = threads.flatMap((each) => (each.isResolved ? [] : each.id));
  throw new ToolError(`#${number} has no review thread ${given.thread}. Unresolved: ${open.join(", ") || "none"}.`);
}

/** Its own pull request's threads are on the page where its report goes. Resolving one can let a merge through. */
function weighed({ text, resolve, number }: Args, place: Place, context: SessionContext): Act {
  const own = ownPull(context, place);
  const isOwnThread = own !== null && (number ?? own) === own;
  if (text && !isOwnThread) return "words";
  return resolve ? { choice: `Resolve a review thread of ${place.name}#${number ?? own}`, isOwnThread } : "free";
}

export const replyToReview = tool({
  name: "reply_to_review",
  doing: "Answering the review",
  radius: "write",
  description: "Replies in one review thread of a pull request, resolves it, or both. Push your changes first.",
  args,
  async mustWait(context) {
    const workspace = await findWorkspace(context);
    return (
      workspace !== null &&
      ((await isAfterJobs(context)) || Boolean((await pushOf(context.services, workspace))?.dueAt))
    );
  },
  target: async (given, context) => (await openPlace(context, given.repo)).place,
  async show(given, _, context) {
    const act = given.text ? `Reply in${given.resolve ? ", and resolve," : ""}` : "Resolve";
    return paragraphs(`${act} the review thread ${(await threadOf(given, context)).thread.url}`, given.text);
  },
  whenExposed: weighed,
  async run(given, context) {
    const { text, resolve } = given;
    const thread = await storedThread(context.services.store.db, (await threadOf(given, context)).thread);
    const content: EffectContent = text
      ? { kind: "message", text, resolves: resolve || undefined }
      : { kind: "resolve" };
    return awaitedWrite(context, thread, content);
  },
});
