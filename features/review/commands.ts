import type { Db } from "../../core/database/client.ts";
import { createEffect, react } from "../../core/effects/effects.ts";
import { anId, NOTHING } from "../../core/events/commands.ts";
import { exposureOfReviews } from "../../core/events/writers.ts";
import { findingIn } from "../../core/forge/review-marks.ts";
import { stopSession } from "../../core/sessions/sessions.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Admitted, authorityOf } from "../../workers/feature/admitted.ts";
import { type Command, type Handler, mention, mutedNotice } from "../../workers/feature/command.ts";
import { startRole } from "../../workers/feature/kind.ts";
import { aNamed, idNamed, withWords } from "../../workers/feature/naming.ts";
import { lockFindings } from "./check.ts";
import { DESCRIBER } from "./describe.ts";
import { findingsOf, isOpen, settleFinding } from "./findings/findings.ts";
import { located } from "./render.ts";
import { liveReviews, REVIEW_BRIEF } from "./start.ts";
import { showStatus } from "./status.ts";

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
    const { services, tx, thread, event } = admitted;
    if (admitted.muted) return mutedNotice(admitted);
    const pull = await pullOf(admitted);
    const role = services.live.roles.get(name);
    if (!role) return `I cannot do that, as the Role "${name}" has been removed. An admin can add it in the console.`;
    await react(tx, thread, event);
    await startRole(tx, services, { ...authorityOf(admitted), role, brief, thread: pull, eventIds: [event.id] });
  };

async function setPaused(admitted: Admitted, reviewsPaused: boolean): Promise<void> {
  const { tx } = admitted;
  const { id } = await pullOf(admitted);
  const live = reviewsPaused ? await liveReviews(tx, id) : [];
  for (const session of live) if (!session.requester) await stopSession(tx, session, "Reviews were paused.");
  await tx.db.thread.update({ where: { id }, data: { reviewsPaused } });
}

async function findingNamed(admitted: Admitted, pull: Thread, given = "finding"): Promise<string> {
  const { db } = admitted.tx;
  const exposure = await exposureOfReviews(db, pull.key);
  const all = (await findingsOf(db, pull.id)).map((each) => ({
    ...each,
    words: each.title,
    line: located(each),
    exposure,
    isOpen: isOpen(each),
  }));
  // The title of one that is settled must not come to mean another, whose title holds it.
  const meant = withWords(all, given.slice("finding".length));
  const isSettled = given.includes(":") && meant.length > 0 && !meant.some((each) => each.isOpen);
  const open = async () => (isSettled ? meant : all.filter((each) => each.isOpen));
  return idNamed(admitted, given, { noun: "finding", prefix: "fnd_", open });
}

/** The finding that began this review thread. */
async function findingHere({ tx, thread }: Admitted): Promise<string | undefined> {
  const first = await tx.db.event.findFirst({
    where: { threadId: thread.id, actorKind: "self", text: { startsWith: "<!-- finding:" } },
    orderBy: [{ sentAt: "asc" }, { seq: "asc" }],
  });
  return first ? findingIn(first.text) : undefined;
}

export const reviewCommands: Record<string, Command> = {
  review: {
    help: { repository: "{review}: review what is new in this pull request, or all of it with {review full}" },
    run: starting("reviewer", REVIEW_BRIEF),
  },

  "review full": { run: starting("reviewer", "Review all of this pull request.") },

  describe: {
    help: { repository: "{describe}: add a description to this pull request, below its author's words" },
    run: starting(DESCRIBER, "Describe this pull request."),
  },

  pause: {
    help: { repository: "{pause}: review no more pushes here, until {resume}" },
    async run(admitted) {
      await setPaused(admitted, true);
      const name = mention(admitted);
      return `I will review no more pushes here until \`${name} resume\`. \`${name} review\` still works.`;
    },
  },

  resume: {
    async run(admitted) {
      await setPaused(admitted, false);
      return `Reviews of pushes are no longer paused. \`${mention(admitted)} review\` reviews what is there now.`;
    },
  },

  dismiss: {
    follows: [NOTHING, anId("fnd"), aNamed("finding")],
    help: { repository: "{dismiss}: in reply to a finding, set it aside for good" },
    async run(admitted, given) {
      const { services, tx, event } = admitted;
      const pull = await pullOf(admitted);
      const id = (!given && (await findingHere(admitted))) || (await findingNamed(admitted, pull, given));
      const origin = { thread: pull, eventId: event.id, requester: event.actor };
      await lockFindings(tx, origin);
      const finding = await tx.db.finding.findFirst({ where: { id, threadId: pull.id } });
      if (!finding)
        return `This pull request has no such finding. Write \`${mention(admitted)} dismiss\` in reply to the one you mean.`;
      if (!(await settleFinding(tx.db, id, "dismissed", event.actor)))
        return `That finding is already ${finding.fate}.`;
      await createEffect(tx, origin, { kind: "fate", findingId: id, text: `Dismissed by ${event.actorName}.` });
      await showStatus(tx, services, origin);
      return "Dismissed. I will not raise it again here.";
    },
  },
};
