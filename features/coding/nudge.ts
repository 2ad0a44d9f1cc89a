import { nudge } from "../../core/messages/nudge.ts";
import type { Worker } from "../../core/queues/worker.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { originOf } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { DAY_MS } from "../../core/time.ts";

const QUIET_MS = 3 * DAY_MS;

/** Speaks up, once, on a pull request of Heddle's own on which nothing has happened for days. */
export function pullNudgeWorker(services: Services): Worker {
  const { db } = services.store;
  return {
    queue: "pull-nudge",
    concurrency: 2,
    async run(lease) {
      const workspace = await db.workspace.findUnique({ where: { id: lease.id } });
      const session = await db.session.findUnique({ where: { id: lease.id } });
      if (!workspace?.pullThreadId || !workspace.pushed || workspace.takenBy || session?.state !== "done") return;
      const thread = await getThread(db, workspace.pullThreadId);
      const onPull = { thread: { placeId: thread.placeId, number: thread.number } };
      const { _max: latest } = await db.event.aggregate({ where: onPull, _max: { receivedAt: true } });
      const dueAt = new Date(Math.max(Number(session.updatedAt), Number(latest.receivedAt)) + QUIET_MS);
      if (dueAt > new Date()) return dueAt;

      const channel = channelOf(services, thread.place);
      const pull = thread.place.joined ? await channel.forge?.pull(thread.place, thread.number ?? 0) : undefined;
      // Heddle may have been asked to push to somebody else's, which is theirs to chase.
      if (pull?.state !== "open" || pull.writer.actor.kind !== "self") return;
      const next = pull.draft ? "review it and mark it ready" : "review or merge it";
      const text = `This has waited three days or more. Please ${next}, or close it. I will not ask again: mention \`${channel.mention()}\` if it needs a change.`;
      const origin = originOf(session, thread);
      return nudge(services, lease, { about: "pull", dueAt, origin, text, whom: session.requester });
    },
  };
}
