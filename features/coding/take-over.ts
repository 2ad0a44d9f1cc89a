import { ownEvent } from "../../core/events/event.ts";
import { giveToSession } from "../../core/events/inbox.ts";
import { insertEvent } from "../../core/events/intake.ts";
import { idsOf } from "../../core/ids.ts";
import { tellOfStop } from "../../core/sessions/reports.ts";
import { steerSession, stopSession } from "../../core/sessions/sessions.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Admitted, authorityOf } from "../../workers/feature/admitted.ts";
import { type Command, mention, mutedNotice } from "../../workers/feature/command.ts";
import { kindOf } from "../../workers/feature/kind.ts";
import { NOT_SCRATCH } from "./scratch.ts";

const HANDED_BACK =
  "A person took your work over, and has now handed it back. Call sync_branch, see what they changed with git log, and finish the task.";

/** The latest coding in this Thread or on its pull request. */
async function codingHere({ tx: { db }, thread }: Admitted, isTaken: boolean) {
  const subscriptions = { some: { threadId: { in: [thread.id, thread.parentId ?? thread.id] } } };
  const sessions = await db.session.findMany({ where: { placeId: thread.placeId, parentId: null, subscriptions } });
  const workspace = await db.workspace.findFirst({
    where: { id: { in: idsOf(sessions) }, ...NOT_SCRATCH, takenBy: isTaken ? { not: null } : undefined },
    orderBy: { createdAt: "desc" },
    omit: { patch: true },
  });
  const session = sessions.find(({ id }) => id === workspace?.id);
  if (workspace && session) return { workspace, session };
  throw new Refusal(
    "not_found",
    isTaken ? "Nobody has taken over my work here." : "I have no checkout of a repository here to hand over.",
  );
}

export const takeOverCommands: Record<string, Command> = {
  "take over": {
    help: { repository: "{take over}: get my branch and notes, and work on them until {hand back}" },
    async run(admitted) {
      const { services, tx, event } = admitted;
      const { workspace, session } = await codingHere(admitted, false);
      if (workspace.takenBy)
        return `${workspace.takenBy} has it already. \`${mention(admitted)} hand back\` returns it to me.`;
      await stopSession(tx, session, `Taken over by ${event.actorName}.`);
      await tellOfStop(tx, session.id, admitted.thread.id);
      const id = (await kindOf(services, session).leaveWork?.(tx, services, session)) ?? session.id;
      await tx.db.workspace.update({ where: { id }, data: { takenBy: event.actorName, takeEventId: event.id } });
      tx.wake("coder", id);
    },
  },

  "hand back": {
    async run(admitted) {
      const { tx, thread, event } = admitted;
      if (admitted.muted) return mutedNotice(admitted);
      const { workspace, session } = await codingHere(admitted, true);
      const { id } = session;
      if (workspace.takeEventId) return "I am still handing it over. Say that again once I have.";
      await tx.db.workspace.update({ where: { id }, data: { takenBy: null, rounds: 0 } });
      await steerSession(tx, id, authorityOf(admitted));
      const said = ownEvent(thread.place.channel, { key: `${event.id}:hand-back`, kind: "other", text: HANDED_BACK });
      const notice = await insertEvent(tx.db, said, undefined, "own-message");
      for (const eventId of notice ? [event.id, notice] : []) await giveToSession(tx, id, { eventId, kind: "request" });
      return "I have it again, and will go on from what you pushed.";
    },
  },
};
