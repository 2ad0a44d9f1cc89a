import { z } from "zod";
import { exposureOf } from "../../core/exposure/exposure.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { startSession } from "../../core/sessions/sessions.ts";
import { hasRoomForStranger } from "../../core/sessions/strangers.ts";
import { isChat } from "../../core/threads/thread.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { DeniedError, ToolError } from "../agent/tool.ts";
import { prepareReview } from "../commands/review-pull.ts";
import { isReviewer, startReview } from "../review/start.ts";
import { END, type RouterContext, tool } from "./context.ts";
import { usableRoles } from "./roles.ts";

const startArgs = z.object({ role: z.string(), brief: z.string().min(1).describe("What to do, and what to report.") });

const roleNames = ({ services, thread }: RouterContext) => usableRoles(services, thread).map(({ name }) => name);

export const startSessionTool = tool({
  name: "start_session",
  description: "Hands the request to a new Session, which sees this Thread and reports here. Ends your turn.",
  args: startArgs,
  // The list only guides the model, so that a wrong Role gets an answer that says why.
  argsIn: (context) => startArgs.extend({ role: z.string().meta({ enum: roleNames(context) }) }),
  async run({ role: name, brief }, context) {
    const { services, thread, items, authority } = context;
    const { live, store } = services;
    const role = live.roles.get(name);
    if (!role) throw new ToolError(`There is no Role "${name}". There are: ${roleNames(context).join(", ")}.`);
    const exposure = await exposureOf(store.db, context.journal.id);
    const session = { ...authority, exposure, role, brief, thread, eventIds: items.map(({ eventId }) => eventId) };
    if (!isReviewer(role)) {
      const mayOwn = hasTrustedRequester(authority) && thread.kind !== "chat";
      return {
        text: "Started.",
        next: END,
        async commit(tx) {
          const hasRoom = authority.trust !== "stranger" || (await hasRoomForStranger(tx, live.policy, thread.placeId));
          if (hasRoom) await startSession(tx, { ...session, mayOwn });
        },
      };
    }
    if (authority.trust === "stranger") throw new DeniedError("Only a maintainer can ask for a review.");
    const pull = thread.parentId ? await getThread(store.db, thread.parentId) : thread;
    if (pull.kind !== "pull") throw new ToolError(`The Role "${name}" works only in a pull request's own Thread.`);
    return { text: "Started.", next: END, commit: (tx) => startReview(tx, { ...session, thread: pull }) };
  },
});

export const reviewPullTool = tool({
  name: "review_pull",
  isUsable: ({ services, thread, authority }) =>
    isChat(thread) && hasTrustedRequester(authority) && [...services.channels.values()].some(({ forge }) => forge),
  description: "Reviews a pull request when asked to, and reports here. Ends your turn.",
  args: z.object({ pull: z.string().describe("owner/name#42, or its link.") }),
  async run({ pull }, { services, thread, person, authority: { eventId, requester } }) {
    if (!person || !requester) throw new DeniedError("Nobody asked for a review.");
    const commit = await prepareReview({ services, thread, person, eventId, requester }, pull).catch(
      (error: unknown) => {
        throw error instanceof Refusal ? new DeniedError(error.message) : error;
      },
    );
    return { text: "Started.", next: END, commit };
  },
});
