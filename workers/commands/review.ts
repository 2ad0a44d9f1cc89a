import type { Db } from "../../core/database/client.ts";
import { createEffect, react } from "../../core/effects/effects.ts";
import { settleFinding } from "../../core/findings/findings.ts";
import { findingIn } from "../../core/findings/marks.ts";
import { startSession, stopSession } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../admission/admitted.ts";
import { lockFindings } from "../review/check.ts";
import { DESCRIBER } from "../review/describe.ts";
import { showStanding } from "../review/standing.ts";
import { liveReviews, REVIEW_BRIEF, startReview } from "../review/start.ts";
import { type Handler, mention, mutedNotice } from "./command.ts";

async function pullOf(admitted: Admitted): Promise<Thread> {
  const { tx, thread, event } = admitted;
  const id = thread.kind === "repository" ? await pullHeadedBy(tx.db, thread, event.details.sha) : thread.parentId;
  const pull = id ? await getThread(tx.db, id) : thread;
  if (pull.kind === "pull") return pull;
  throw new Refusal("not_found", `I review pull requests. Write \`${mention(admitted)} ${event.command}\` on one.`);
}

/** GitHub's "Re-run all checks" names only a commit. */
async function pullHeadedBy(db: Db, { placeId }: Thread, sha = "") {
  const where = { kind: "revision" as const, thread: { placeId }, details: { path: ["sha"], equals: sha } };
  return (await db.event.findFirst({ where, orderBy: { seq: "desc" } }))?.threadId;
}

const starting =
  (name: string, brief: string): Handler =>
  async (admitted) => {
    const { services, tx, thread, event, trust } = admitted;
    if (admitted.muted) return mutedNotice(admitted);
    const pull = await pullOf(admitted);
    const role = services.live.roles.get(name);
    if (!role) return `There is no Role "${name}".`;
    await react(tx, thread, event);
    const session = {
      eventId: event.id,
      requester: event.actor,
      trust,
      role,
      brief,
      thread: pull,
      eventIds: [event.id],
    };
    await (name === DESCRIBER ? startSession(tx, { ...session, mayOwn: false }) : startReview(tx, session));
  };

async function setPaused(admitted: Admitted, reviewsPaused: boolean): Promise<void> {
  const { services, tx } = admitted;
  const { id } = await pullOf(admitted);
  const live = reviewsPaused ? await liveReviews(tx, id, services.live.roles.values()) : [];
  for (const session of live) if (!session.requester) await stopSession(tx, session, "Reviews were paused.");
  await tx.db.thread.update({ where: { id }, data: { reviewsPaused } });
}

/** The finding that began this review thread. */
async function findingHere({ tx, thread }: Admitted): Promise<string | undefined> {
  const first = await tx.db.event.findFirst({
    where: { threadId: thread.id, actorKind: "self", text: { startsWith: "<!-- finding:" } },
    orderBy: [{ sentAt: "asc" }, { seq: "asc" }],
  });
  return first ? findingIn(first.text) : undefined;
}

export const reviewCommands = {
  review: starting("reviewer", REVIEW_BRIEF),
  "review full": starting("reviewer", "Review all of this pull request."),
  describe: starting(DESCRIBER, "Describe this pull request."),

  async pause(admitted) {
    await setPaused(admitted, true);
    const name = mention(admitted);
    return `I will review no more pushes here until \`${name} resume\`. \`${name} review\` still works.`;
  },

  async resume(admitted) {
    await setPaused(admitted, false);
    return `Reviews of pushes are no longer paused. \`${mention(admitted)} review\` reviews what is there now.`;
  },

  async dismiss(admitted, given) {
    const { services, tx, event } = admitted;
    const pull = await pullOf(admitted);
    const id = given?.toLowerCase() ?? (await findingHere(admitted));
    if (!id) return `Write \`${mention(admitted)} dismiss\` in reply to one of my findings.`;
    const origin = { thread: pull, eventId: event.id, requester: event.actor };
    await lockFindings(tx, origin);
    const finding = await tx.db.finding.findFirst({ where: { id, threadId: pull.id } });
    if (!finding) return "This pull request has no such finding.";
    if (!(await settleFinding(tx.db, id, "dismissed", event.actor))) return `That finding is already ${finding.fate}.`;
    await createEffect(tx, origin, { kind: "fate", findingId: id, text: `Dismissed by ${event.actorName}.` });
    await showStanding(tx, services, origin);
    return "Dismissed. I will not raise it again here.";
  },
} satisfies Record<string, Handler>;
