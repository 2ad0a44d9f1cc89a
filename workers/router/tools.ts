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
import { requestReport } from "../../core/threads/reports.ts";
import { isChat, type Thread } from "../../core/threads/thread.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { judge } from "../../policies/grants.ts";
import { Refusal } from "../../policies/refusal.ts";
import { DeniedError, type Tool, ToolError } from "../agent/tool.ts";
import { isRelayed, relayCopy } from "../coder/from-chat.ts";
import { prepareReview } from "../commands/review-pull.ts";
import { routerMemoryTools } from "../memory/tools.ts";
import { isReviewer, startReview } from "../review/start.ts";
import { promiseReport } from "./report.ts";
import { usableRoles } from "./roles.ts";
import { type Listed, visibleSessions } from "./sessions.ts";
import { hasRoomForStranger } from "./stranger-limit.ts";

export type RouterContext = {
  services: Services;
  thread: Thread;
  items: InboxItem[];
  origin: Origin;
  authority: Authority;
  /** Absent when nobody asked. */
  person?: Person;
  sessions: Listed[];
  hasMemories: boolean;
};

/** Every tool costs every quick answer, so one with `isUsable` is offered only where that holds. */
export type RouterTool<Args = unknown> = Tool<RouterContext, Args> & {
  isUsable?(context: RouterContext): boolean;
  argsIn?(context: RouterContext): z.ZodType<Args>;
};

const tool = <Args>(definition: RouterTool<Args>): RouterTool => definition;
const END = { do: "end" } as const;

async function listed(context: RouterContext, id: string) {
  const { requester, eventId } = context.authority;
  const session = (await visibleSessions(context)).find((each) => each.id === id);
  if (!session || !requester) throw new DeniedError(`${id} is not one of the listed Sessions.`);
  return { session, request: { sessionId: id, threadId: context.thread.id, eventId, requester } };
}

const whereIs = ({ isVeiled, thread }: Listed) => (isVeiled ? "the Thread where it began" : threadName(thread));

/** Steering takes the same standing in the Session's own Place as starting it there would. */
async function steerable(context: RouterContext, id: string) {
  const { services, thread, authority } = context;
  const { session, request } = await listed(context, id);
  const { requester } = request;
  const { place } = session.thread;
  const trust = place.id === thread.placeId ? authority.trust : await trustOf(services, requester, place);
  if (trust === "stranger")
    throw new DeniedError(
      `Only people who are trusted in ${whereIs(session)} may steer that Session. The asker can say "link" in a DM to link an account that is.`,
    );
  return { session, request, steerer: { ...authority, requester, trust } };
}

const startArgs = z.object({ role: z.string(), brief: z.string().min(1).describe("What to do, and what to report.") });

const roleNames = ({ services, thread }: RouterContext) => usableRoles(services, thread).map(({ name }) => name);

export const routerTools: RouterTool[] = [
  tool({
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
      const session = { ...authority, role, brief, thread, eventIds: items.map(({ eventId }) => eventId) };
      if (!isReviewer(role)) {
        const mayOwn = authority.requester !== null && authority.trust !== "stranger" && thread.kind !== "chat";
        return {
          text: "Started.",
          next: END,
          async commit(tx) {
            const hasRoom = authority.trust !== "stranger" || (await hasRoomForStranger(tx, live.policy, thread));
            if (hasRoom) await startSession(tx, { ...session, mayOwn });
          },
        };
      }
      if (authority.trust === "stranger") throw new DeniedError("Only a maintainer can ask for a review.");
      const pull = thread.parentId ? await getThread(store.db, thread.parentId) : thread;
      if (pull.kind !== "pull") throw new ToolError(`The Role "${name}" works only in a pull request's own Thread.`);
      return { text: "Started.", next: END, commit: (tx) => startReview(tx, { ...session, thread: pull }) };
    },
  }),

  tool({
    name: "feed_session",
    isUsable: ({ sessions }) => sessions.length > 0,
    description:
      "Passes on a message that adds to, corrects, answers or continues a listed Session's task. Reopens one that has ended. Ends your turn.",
    args: z.object({ session: z.string().describe("Its id.") }),
    async run({ session: id }, context) {
      const { services, thread, items, origin } = context;
      const { session, steerer, request } = await steerable(context, id);
      const mayHear = await mayRead(services, session, audienceOf(thread.place));
      if (!mayHear && !(await isRelayed(services.store.db, id, thread.id, request.requester))) {
        throw new DeniedError(
          `That Session reports to people who cannot read this Thread. Ask them to write in ${whereIs(session)}, or to have an admin join the two in a space.`,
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
          for (const { event } of items)
            await giveToSession(tx, id, {
              eventId: mayHear ? event.id : await relayCopy(tx.db, id, event),
              kind: "follow_up",
            });
          if (session.threadId === thread.id) return;
          if (mayHear) await subscribe(tx.db, id, thread.id, false);
          // A pull request's review threads are read with it, so one report serves both.
          const isBeside = session.threadId === thread.parentId;
          if (!isBeside) await requestReport(tx.db, request);
          const report = isBeside || session.isVeiled ? "there" : "there and here";
          await say(tx, origin, `Passed on to my work in ${whereIs(session)}. I will report ${report}.`);
        },
      };
    },
  }),

  tool({
    name: "report_here",
    isUsable: ({ sessions, thread }) => sessions.some((each) => isLive(each) && each.threadId !== thread.id),
    description: "Has a listed Session that works elsewhere report here too when it ends. You then reply.",
    args: z.object({ session: z.string().describe("Its id.") }),
    async run({ session: id }, context) {
      const { session, request } = await listed(context, id);
      if (!isLive(session)) throw new ToolError("It has just ended, and has reported in its own Thread.");
      if (session.threadId === context.thread.id) return "It reports here already.";
      return { text: "It will report here.", commit: (tx) => promiseReport(tx, context.services, request) };
    },
  }),

  tool({
    name: "review_pull",
    isUsable: ({ services, thread, person, authority }) =>
      isChat(thread) &&
      person !== undefined &&
      authority.trust !== "stranger" &&
      [...services.channels.values()].some(({ forge }) => forge),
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
  }),

  tool({
    name: "stop_session",
    isUsable: ({ sessions }) => sessions.some(isLive),
    description: "Stops a listed Session at once, when asked to drop its task. You then reply, or start another.",
    args: z.object({ session: z.string().describe("Its id.") }),
    async run({ session: id }, context) {
      const { session } = await steerable(context, id);
      const by = context.items[0]?.event.actorName ?? "request";
      return { text: "Stopped.", commit: (tx) => stopSessionFrom(tx, session, by, context.thread.id) };
    },
  }),

  ...routerMemoryTools,

  tool({
    name: "stay_silent",
    description: "Ends your turn with no reply.",
    args: z.object({}),
    run: () => ({ text: "Nothing was said.", next: END }),
  }),
];

/** The Router cannot wait for an Approval, but still hands work out where everything needs one: the Session will ask. */
export function routerToolsFor(context: RouterContext): Tool<RouterContext>[] {
  const { services, thread, person, authority } = context;
  const place = namesOf(thread.place);
  const standing = !person ? "unasked" : authority.trust === "stranger" ? "strangers" : "writers";
  const call = { radius: "reply", role: "router", standing, confidence: 1, isWider: false } as const;
  const where = { place, from: place, actor: person?.accounts ?? [], repoFiles: [storedRepoFile(thread.place)] };
  function isAllowed(tool: string): boolean {
    const verdict = judge(services.live.policy, { tool, ...call, ...where });
    return tool === "stay_silent" || verdict.do === "allow" || (verdict.do === "approve" && tool.endsWith("_session"));
  }
  return routerTools
    .filter((each) => (each.isUsable?.(context) ?? true) && isAllowed(each.name))
    .map((each) => ({ ...each, args: each.argsIn?.(context) ?? each.args }));
}
