import { z } from "zod";
import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { say } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { addExposure, exposureOf } from "../../core/events/exposure.ts";
import { giveToSession } from "../../core/events/inbox.ts";
import { insertEvent } from "../../core/events/intake.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { forgeNames } from "../../core/services.ts";
import { requestReport } from "../../core/sessions/reports.ts";
import { isLive, steerSession, stopSessionFrom, subscribe } from "../../core/sessions/sessions.ts";
import { threadName } from "../../core/threads/threads.ts";
import { DeniedError, ToolError } from "../agent/tool.ts";
import { offeredRights } from "../feature/feature.ts";
import { kindOf } from "../feature/kind.ts";
import { END, type Listed, type RouterContext, routerTool } from "../feature/router-tool.ts";
import { promiseReport } from "../session/others.ts";
import { mayChoose } from "./exposed.ts";
import { isFolded, sessionCards, visibleSessions } from "./sessions.ts";

/** Whether this person was told that their replies would reach the Session. They do from that Thread, and from their DMs. */
async function isRelayed({ services, thread, person }: RouterContext, id: string): Promise<boolean> {
  const accounts = person?.accounts ?? [];
  const threadId = accounts.includes(thread.place.owner ?? "") ? undefined : thread.id;
  return (await services.store.db.relay.count({ where: { id, threadId, requester: { in: accounts } } })) > 0;
}

/** A reply's own words, as an Event of no Thread: not what it quotes, nor its files. Returns its id. */
async function relayCopy(db: Db, sessionId: string, { id, channel, actor, actorName, text, sentAt }: Event) {
  const key = `relay:${sessionId}:${id}`;
  const author = { id: actor, name: actorName, kind: "person" } as const;
  const copy = { key, channel, kind: "message", actor: author, text, sentAt } as const;
  const stored = await insertEvent(db, copy, undefined, "history");
  return stored ?? (await db.event.findUniqueOrThrow({ where: { key } })).id;
}

const sessionArgs = z.object({ session: z.string().describe("Its id.") });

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
  if (trust === "stranger") {
    const offer = forgeNames(services).includes(place.channel) && (await offeredRights(services, context.origin));
    const fix = offer || 'The asker can say "link" in a DM to link an account that is.';
    throw new DeniedError(`Only people who are trusted in ${whereIs(session)} may steer that Session. ${fix}`);
  }
  return { session, request, steerer: { ...authority, requester, trust } };
}

export const readSessionTool = routerTool({
  name: "read_session",
  isUsable: (context) => context.sessions.some((session) => isFolded(context, session)),
  description:
    "Gives a listed Session's task, progress and result, where its card lacks them. Only when asked about it.",
  args: sessionArgs,
  run: async ({ session: id }, context) => (await sessionCards(context, (await listed(context, id)).session)).join(),
});

export const feedSessionTool = routerTool({
  name: "feed_session",
  isUsable: ({ sessions }) => sessions.length > 0,
  description:
    "Passes on a message that adds to, corrects, answers or continues a listed Session's task. Reopens one that has ended. Ends your turn.",
  args: sessionArgs,
  async run({ session: id }, context) {
    const { services, thread, items, origin } = context;
    const { session, steerer, request } = await steerable(context, id);
    const mayHear = await mayRead(services, session, audienceOf(thread.place));
    if (!mayHear && !(await isRelayed(context, id))) {
      throw new DeniedError(
        `That Session reports to people who cannot read this Thread. Ask them to write in ${whereIs(session)}, or to have an admin join the two in a space.`,
      );
    }
    const { isFinal, noun = "Session" } = kindOf(services, session);
    if (isFinal && !isLive(session)) throw new ToolError(`A finished ${noun} cannot be reopened. Start a new Session.`);
    return {
      text: "Passed on.",
      next: END,
      async commit(tx) {
        await steerSession(tx, id, steerer);
        // What was read here chose where these words go.
        await addExposure(tx.db, id, await exposureOf(tx.db, context.journal.id));
        for (const { event } of items) {
          const eventId = mayHear ? event.id : await relayCopy(tx.db, id, event);
          await giveToSession(tx, id, { eventId, kind: "follow_up" });
        }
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
});

export const reportHereTool = routerTool({
  name: "report_here",
  isUsable: ({ sessions, thread }) => sessions.some((each) => isLive(each) && each.threadId !== thread.id),
  description: "Has a listed Session that works elsewhere report here too when it ends. You then reply.",
  args: sessionArgs,
  async run({ session: id }, context) {
    const { session, request } = await listed(context, id);
    if (!isLive(session)) throw new ToolError("It has just ended, and has reported in its own Thread.");
    if (session.threadId === context.thread.id) return "It reports here already.";
    return { text: "It will report here.", commit: (tx) => promiseReport(tx, context.services, request) };
  },
});

export const stopSessionTool = routerTool({
  name: "stop_session",
  isUsable: ({ sessions }) => sessions.some(isLive),
  description: "Stops a listed Session at once, when asked to drop its task. You then reply, or start another.",
  args: sessionArgs,
  async run({ session: id }, context) {
    const { session } = await steerable(context, id);
    const isHere = session.threadId === context.thread.id;
    if (!isHere && !(await mayChoose(context, () => `Stop the ${session.role}'s work in ${whereIs(session)}`)))
      throw new DeniedError(`That was not clearly asked for. The asker can say \`stop\` in ${whereIs(session)}.`);
    const by = context.items[0]?.event.actorName ?? "request";
    return { text: "Stopped.", commit: (tx) => stopSessionFrom(tx, session, by, context.thread.id) };
  },
});
