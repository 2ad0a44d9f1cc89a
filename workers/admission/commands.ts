import { react, say } from "../../core/effects/effects.ts";
import type { Command } from "../../core/events/commands.ts";
import { channelOf } from "../../core/services.ts";
import { stopSession, subscribersOf } from "../../core/sessions/sessions.ts";
import { template } from "../../core/templates.ts";
import { counted, oneLine, paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";
import { describeState } from "../agent/cards.ts";
import { startReview } from "../review/start.ts";
import { stopRouter } from "../router/turns.ts";
import type { Admitted } from "./dispatch.ts";

const helpText = template<"mention">("workers/admission/help.md");

const mention = ({ services, thread }: Admitted) => channelOf(services, thread.place).mention();

/** Listeners from other Places are not this Thread's to see or to stop. */
const sessionsHere = ({ subscribers, thread }: Admitted) =>
  subscribers.map(({ session }) => session).filter(({ placeId }) => placeId === thread.placeId);

async function stopAll(admitted: Admitted): Promise<number> {
  const { tx, thread, event } = admitted;
  const hadRequests = await stopRouter(tx, thread.id);
  // A Turn may have started a Session just before it was stopped.
  const sessions = sessionsHere({ ...admitted, subscribers: await subscribersOf(tx.db, thread) });
  for (const session of sessions) await stopSession(tx, session, `Stopped by ${event.actorName}.`);
  return sessions.length + Number(hadRequests);
}

const setMuted = ({ tx, thread }: Admitted, muted: boolean) =>
  tx.db.thread.update({ where: { id: thread.id }, data: { muted } });

const mutedNotice = (admitted: Admitted) => `I am muted here. \`${mention(admitted)} unmute\` brings me back.`;

async function review(admitted: Admitted): Promise<string | undefined> {
  const { tx, thread, event, trust } = admitted;
  if (thread.muted) return mutedNotice(admitted);
  const pull = thread.parentId ? await getThread(tx.db, thread.parentId) : thread;
  if (pull.kind !== "pull") return `I review pull requests. Write \`${mention(admitted)} review\` on one.`;
  await react(tx, thread, event);
  const authority = { eventId: event.id, requester: event.actor, trust };
  const brief = "Review this pull request.";
  await startReview(tx, { ...authority, role: "reviewer", brief, thread: pull, eventIds: [event.id] });
}

/** Each returns its reply, if it has one. */
const COMMANDS: Record<Command, (admitted: Admitted) => Promise<string | undefined> | string> = {
  help: (admitted) => helpText({ mention: mention(admitted) }),

  status(admitted) {
    const lines = sessionsHere(admitted).map(
      (session) =>
        `- **${session.role}**, ${describeState(session)}, started ${showTime(session.createdAt)}: ${oneLine(session.brief, 200)}`,
    );
    const summary =
      lines.length > 0 ? `I have ${counted(lines.length, "task")} here:` : "I have nothing under way here.";
    return paragraphs(summary, lines.join("\n"), admitted.thread.muted && mutedNotice(admitted));
  },

  stop: async (admitted) => ((await stopAll(admitted)) > 0 ? "Stopped." : "I have nothing under way here."),

  async mute(admitted) {
    await stopAll(admitted);
    await setMuted(admitted, true);
    return mutedNotice(admitted);
  },

  async unmute(admitted) {
    await setMuted(admitted, false);
    return "I am listening here again.";
  },

  review,
  "review full": review,
};

export async function runCommand(admitted: Admitted): Promise<void> {
  const { tx, thread, event } = admitted;
  const reply = await COMMANDS[event.command as Command](admitted);
  // It is to nobody, so that "thanks" after a command costs no model call.
  if (reply) await say(tx, { thread, eventId: event.id, requester: null }, reply);
}
