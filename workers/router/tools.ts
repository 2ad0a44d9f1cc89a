import { z } from "zod";
import { type Origin, say } from "../../core/effects/effects.ts";
import { giveToSession, type InboxItem } from "../../core/events/inbox.ts";
import { trustOf } from "../../core/people/trust.ts";
import { audienceReads } from "../../core/places/audience.ts";
import type { Services } from "../../core/services.ts";
import { type Authority, reopenSession, startSession, stopSession, subscribe } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { ToolError, toolsFor } from "../agent/tool.ts";
import { isReviewer, startReview } from "../review/start.ts";
import { visibleSessions } from "./sessions.ts";

export type RouterContext = {
  services: Services;
  thread: Thread;
  items: InboxItem[];
  origin: Origin;
  authority: Authority & { requester: string };
};

const tool = toolsFor<RouterContext>();
const END = { do: "end" } as const;

/** Steering takes the same standing in the Session's own Place as starting it there would. */
async function steerable({ services, thread, authority }: RouterContext, id: string) {
  const session = (await visibleSessions(services.store.db, thread, authority.requester)).find(
    (each) => each.id === id,
  );
  if (!session) throw new ToolError(`${id} is not one of the listed Sessions.`);
  const { place } = session.thread;
  const trust = place.id === thread.placeId ? authority.trust : await trustOf(services, authority.requester, place);
  if (trust === "stranger")
    throw new ToolError(`Only people with write access to ${place.name} may steer that Session.`);
  return { session, trust };
}

export const routerTools = [
  tool({
    name: "start_session",
    description: "Hands the request to a new Session, which sees this Thread and reports here. Ends your turn.",
    args: z.object({ role: z.string(), brief: z.string().min(1).describe("What to do, and what to report.") }),
    async run({ role, brief }, { services: { roles, store }, thread, items, authority }) {
      if (!roles.has(role))
        throw new ToolError(`There is no Role "${role}". There are: ${[...roles.keys()].join(", ")}.`);
      const session = { ...authority, role, brief, thread, eventIds: items.map(({ eventId }) => eventId) };
      if (!isReviewer(roles.get(role))) {
        return { text: "Started.", next: END, commit: (tx) => startSession(tx, { ...session, mayOwn: true }) };
      }
      const pull = thread.parentId ? await getThread(store.db, thread.parentId) : thread;
      if (pull.kind !== "pull") throw new ToolError(`The Role "${role}" works only in a pull request's own Thread.`);
      return { text: "Started.", next: END, commit: (tx) => startReview(tx, { ...session, thread: pull }) };
    },
  }),

  tool({
    name: "feed_session",
    description: "Passes the message to a listed Session, and reopens one that has ended. Ends your turn.",
    args: z.object({ session: z.string().describe("Its id.") }),
    async run({ session: id }, context) {
      const { services, thread, items, origin, authority } = context;
      const { session, trust } = await steerable(context, id);
      if (!(await audienceReads(services.store.db, session, thread.placeId))) {
        throw new ToolError(
          `That Session reports to people who cannot read this Thread. Ask them to write in ${threadName(session.thread)}.`,
        );
      }
      if (isReviewer(services.roles.get(session.role)) && session.state !== "running") {
        throw new ToolError("A finished review cannot be reopened. Start a new Session.");
      }
      return {
        text: "Passed on.",
        next: END,
        async commit(tx) {
          await reopenSession(tx, id, { ...authority, trust });
          for (const { eventId } of items) await giveToSession(tx, id, { eventId, kind: "follow_up" });
          if (session.threadId === thread.id) return;
          await subscribe(tx.db, id, thread.id, false);
          await say(tx, origin, `Passed on to my work in ${threadName(session.thread)}. I will report there.`);
        },
      };
    },
  }),

  tool({
    name: "stop_session",
    description: "Stops a listed Session at once. You then reply, or start another.",
    args: z.object({ session: z.string().describe("Its id.") }),
    async run({ session: id }, context) {
      const { session } = await steerable(context, id);
      const why = `Stopped by ${context.items[0]?.event.actorName}.`;
      return { text: "Stopped.", commit: (tx) => stopSession(tx, session, why) };
    },
  }),

  tool({
    name: "stay_silent",
    description: "Ends your turn with no reply.",
    args: z.object({}),
    run: () => ({ text: "Nothing was said.", next: END }),
  }),
];
