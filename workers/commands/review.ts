import { react } from "../../core/effects/effects.ts";
import { getThread } from "../../core/threads/threads.ts";
import { startReview } from "../review/start.ts";
import { type Handler, mention, mutedNotice } from "./command.ts";

const review: Handler = async (admitted) => {
  const { services, tx, thread, event, trust } = admitted;
  if (admitted.muted) return mutedNotice(admitted);
  const pull = thread.parentId ? await getThread(tx.db, thread.parentId) : thread;
  const role = services.live.roles.get("reviewer");
  if (pull.kind !== "pull" || !role) return `I review pull requests. Write \`${mention(admitted)} review\` on one.`;
  await react(tx, thread, event);
  const authority = { eventId: event.id, requester: event.actor, trust };
  await startReview(tx, { ...authority, role, brief: "Review this pull request.", thread: pull, eventIds: [event.id] });
};

export const reviewCommands = { review, "review full": review };
