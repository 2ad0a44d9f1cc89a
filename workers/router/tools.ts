import { z } from "zod";
import { type Origin, say } from "../../core/effects/effects.ts";
import { giveToSession, type InboxItem } from "../../core/events/inbox.ts";
import type { Person } from "../../core/people/accounts.ts";
import { trustOf } from "../../core/people/trust.ts";
import { audienceOf, mayRead } from "../../core/places/audience.ts";
import { namesOf } from "../../core/places/place.ts";
import { storedRepoFile } from "../../core/policy/repo-files.ts";
import type { Services } from "../../core/services.ts";
import {
  type Authority,
  isLive,
  startSession,
  steerSession,
  stopSessionFrom,
  subscribe,
} from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { judge } from "../../policies/grants.ts";
import { DeniedError, type Tool, ToolError, toolsFor } from "../agent/tool.ts";
import { isReviewer, startReview } from "../review/start.ts";
import { visibleSessions } from "./sessions.ts";

export type RouterContext = {
  services: Services;
  thread: Thread;
  items: InboxItem[];
  origin: Origin;
  authority: Authority;
  /** Absent when nobody asked. */
  person?: Person;
};

const tool = toolsFor<RouterContext>();
const END = { do: "end" } as const;

/** Steering takes the same standing in the Session's own Place as starting it there would. */
async function steerable(context: RouterContext, id: string) {
  const { services, thread, authority } = context;
  const { requester } = authority;
  const session = (await visibleSessions(context)).find((each) => each.id === id);
  if (!session || !requester) throw new DeniedError(`${id} is not one of the listed Sessions.`);
  const { place } = session.thread;
  const trust = place.id === thread.placeId ? authority.trust : await trustOf(services, requester, place);
  if (trust === "stranger")
    throw new DeniedError(`Only people who are trusted in ${place.name} may steer that Session.`);
  return { session, steerer: { ...authority, requester, trust } };
}

export const routerTools = [
  tool({
    name: "start_session",
    description: "Hands the request to a new Session, which sees this Thread and reports here. Ends your turn.",
    args: z.object({ role: z.string(), brief: z.string().min(1).describe("What to do, and what to report.") }),
    async run({ role: name, brief }, { services: { live, store }, thread, items, authority }) {
      const role = live.roles.get(name);
      if (!role) throw new ToolError(`There is no Role "${name}". There are: ${[...live.roles.keys()].join(", ")}.`);
      const session = { ...authority, role, brief, thread, eventIds: items.map(({ eventId }) => eventId) };
      if (!isReviewer(role)) {
        const mayOwn = authority.requester !== null && authority.trust !== "stranger" && thread.kind !== "chat";
        return { text: "Started.", next: END, commit: (tx) => startSession(tx, { ...session, mayOwn }) };
      }
      if (authority.trust === "stranger") throw new DeniedError("Only a maintainer can ask for a review.");
      const pull = thread.parentId ? await getThread(store.db, thread.parentId) : thread;
      if (pull.kind !== "pull") throw new ToolError(`The Role "${name}" works only in a pull request's own Thread.`);
      return { text: "Started.", next: END, commit: (tx) => startReview(tx, { ...session, thread: pull }) };
    },
  }),

  tool({
    name: "feed_session",
    description: "Passes the message to a listed Session, and reopens one that has ended. Ends your turn.",
    args: z.object({ session: z.string().describe("Its id.") }),
    async run({ session: id }, context) {
      const { services, thread, items, origin } = context;
      const { session, steerer } = await steerable(context, id);
      if (!(await mayRead(services, session, audienceOf(thread.place)))) {
        throw new DeniedError(
          `That Session reports to people who cannot read this Thread. Ask them to write in ${threadName(session.thread)}.`,
        );
      }
      if (isReviewer(services.live.roles.get(session.role)) && !isLive(session)) {
        throw new ToolError("A finished review cannot be reopened. Start a new Session.");
      }
      return {
        text: "Passed on.",
        next: END,
        async commit(tx) {
          await steerSession(tx, id, steerer);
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
      const by = context.items[0]?.event.actorName ?? "request";
      return { text: "Stopped.", commit: (tx) => stopSessionFrom(tx, session, by, context.thread.id) };
    },
  }),

  tool({
    name: "stay_silent",
    description: "Ends your turn with no reply.",
    args: z.object({}),
    run: () => ({ text: "Nothing was said.", next: END }),
  }),
];

/** The Router cannot wait for an Approval, so it has only the tools that the gate allows outright. */
export function routerToolsFor({ services, thread, person, authority }: RouterContext): Tool<RouterContext>[] {
  const place = namesOf(thread.place);
  const standing = !person ? "unasked" : authority.trust === "stranger" ? "strangers" : "writers";
  const call = { radius: "reply", role: "router", standing, confidence: 1, isWider: false } as const;
  const where = { place, from: place, actor: person?.accounts ?? [], repoFiles: [storedRepoFile(thread.place)] };
  return routerTools.filter(
    ({ name }) => judge(services.live.policy, { tool: name, ...call, ...where }).do === "allow",
  );
}
