import { hasWidened } from "../../core/audience/audience.ts";
import { anId, NOTHING } from "../../core/events/commands.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { within } from "../../core/services.ts";
import { LIVE, type Session, stopSessionFrom } from "../../core/sessions/sessions.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../feature/admitted.ts";
import { type Command, mention, mutedNotice } from "../feature/command.ts";
import { isReadableIn, showStanding, standingOf } from "../progress/standing.ts";
import { stopRouter } from "../router/turns.ts";

const IDLE = "I have nothing under way here.";

/** Those asked for in this Thread or its review threads. A Session that only listens here belongs to another Thread. */
async function sessionsHere({ tx, thread }: Admitted, id?: string): Promise<Session[]> {
  const awaited = await tx.db.reportRequest.findMany({ where: { threadId: thread.id } });
  const begunFromHere = awaited.map(({ sessionId, eventId }) => ({ id: sessionId, eventId }));
  const here = { placeId: thread.placeId, OR: [{ id: thread.id }, { number: thread.number, parentId: thread.id }] };
  return tx.db.session.findMany({
    where: { id, OR: [{ thread: here }, ...begunFromHere], parentId: null, state: { in: LIVE } },
    orderBy: { createdAt: "asc" },
  });
}

const isTheirs = ({ person, trust }: Admitted, { requester, steerers }: Session) =>
  trust === "admin" || [requester, ...steerers].some((actor) => person.accounts.includes(actor ?? ""));

async function stopSessions(admitted: Admitted, id?: string): Promise<boolean> {
  const { tx, thread, event } = admitted;
  const sessions = await sessionsHere(admitted, id);
  if (event.details.pressed && !sessions.every((session) => isTheirs(admitted, session))) {
    throw new Refusal(
      "forbidden",
      `That button is for whoever asked, or an admin. \`${mention(admitted)} stop\` stops all my work here.`,
    );
  }
  for (const session of sessions) await stopSessionFrom(tx, session, event.actorName, thread.id);
  return sessions.length > 0;
}

/** Sessions go first, as one that is ending may be waking the Router; and again after, as a Turn may just have started one. */
async function stopAll(admitted: Admitted): Promise<boolean> {
  const stopped = await stopSessions(admitted);
  const dropped = await stopRouter(admitted.tx, admitted.services, admitted.thread.id);
  return (await stopSessions(admitted)) || dropped || stopped;
}

const setMuted = ({ tx }: Admitted, ids: (string | null)[], muted: boolean) =>
  tx.db.thread.updateMany({ where: { id: { in: ids.filter((id) => id !== null) } }, data: { muted } });

export const threadCommands: Record<string, Command> = {
  status: {
    help: "{status}: what I am doing here",
    async run(admitted) {
      const { place } = admitted.thread;
      const briefOf = (session: Session) =>
        session.placeId === place.id && hasWidened(session, place)
          ? "it began when fewer people could read this."
          : oneLine(session.brief, 200);
      const sessions = await sessionsHere(admitted);
      const services = within(admitted.services, admitted.tx);
      const tasks = [];
      for (const session of sessions) {
        const isReadable = await isReadableIn(services, session, admitted.thread);
        const standing = showStanding(await standingOf(services, session), isReadable);
        tasks.push(paragraphs(`**Since ${showTime(session.createdAt)}:** ${briefOf(session)}`, standing));
      }
      const ending = tasks.length > 0 ? `\`${mention(admitted)} stop\` stops my work here.` : IDLE;
      const text = paragraphs(...tasks, ending, admitted.muted && mutedNotice(admitted));
      return { text, exposure: exposureOfAll(sessions) };
    },
  },

  stop: {
    follows: [NOTHING, anId("ses")],
    help: "{stop}: stop my work here",
    async run(admitted, id) {
      if (id)
        return (await stopSessions(admitted, id))
          ? "Stopped."
          : `That is not under way here. \`${mention(admitted)} status\` shows what is.`;
      return (await stopAll(admitted)) ? "Stopped." : IDLE;
    },
  },

  mute: {
    help: "{mute}: stop my work here and stay quiet, until {unmute}",
    async run(admitted) {
      await setMuted(admitted, [admitted.thread.id], true);
      await stopAll(admitted);
      return mutedNotice(admitted);
    },
  },

  unmute: {
    async run(admitted) {
      await setMuted(admitted, [admitted.thread.parentId, admitted.thread.id], false);
      return "I am listening here again.";
    },
  },
};
