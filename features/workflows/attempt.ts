import { createEffect, say } from "../../core/effects/effects.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import { markRead } from "../../core/events/inbox.ts";
import { strangerAmong } from "../../core/rights/trust.ts";
import { channelOf } from "../../core/services.ts";
import { clip, codeBlock, paragraphs } from "../../core/text.ts";
import { ensureRepositoryThread } from "../../core/threads/threads.ts";
import { isWork } from "../../policies/workflow.ts";
import type { Report } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { ensureWorkspace, latestCommit } from "../coding/index.ts";
import { stagesOfChange } from "./change.ts";
import { runChecks } from "./checks.ts";
import { described, gatesPassed } from "./deliver.ts";
import { Halt, type Run } from "./runs.ts";
import { followUps } from "./stages.ts";

const MAX_DIFF_LENGTH = 6000;
const BARE = {
  title: "A change that passes the checks",
  body: "I read a stranger's words on the way, so whoever takes it up is first shown the diff, for their Approval.",
};

const takeUp = ({ services, thread }: SessionContext) => `\`${channelOf(services, thread.place).mention()} take up\``;

const attemptOf = ({ services, session }: SessionContext) =>
  services.store.db.attempt.findUnique({ where: { id: session.id } });

/** Checks that pass on a commit whose CI is red could not show that it has been mended. Says whether to go on yet. */
export async function reproduce(context: SessionContext, run: Run): Promise<boolean> {
  const writer = run.definition.stages.findLast(isWork);
  if (!run.checks || !writer) throw new Halt("its workflow has no checks");
  if (!(await attemptOf(context))?.sha) return true;
  const job = await runChecks(context, run, "reproduce", writer.role);
  if (!job) return false;
  if (!job.exitCode) throw new Halt("the checks do not show the failure");
  const clean = { patch: new Uint8Array(), tree: null, epoch: { increment: 1 } };
  await context.journal.commit(({ db }) => db.workspace.update({ where: { id: run.id }, data: clean }));
  return true;
}

export async function offer(context: SessionContext, run: Run): Promise<Report> {
  const { services, session, thread, origin } = context;
  const { db } = services.store;
  const stages = await stagesOfChange(db, run);
  const [author] = stages;
  if (!author || !stages.some(({ gate }) => gate === "checks")) throw new Halt("no checks have passed on its change");
  const workspace = await ensureWorkspace(context);
  const sha = (await attemptOf(context))?.sha;
  const { forge, place } = await openPlace(context);
  const isClosed = thread.number && (await forge.item(place, thread.number)).state !== "open";
  if (isClosed || (sha && (await latestCommit(context, workspace)) !== sha)) throw new Halt("people have moved on");

  // A branch's offer is a new issue, which nobody approves, so it holds none of exposed work's words.
  const isBare = !thread.number && (await strangerAmong(services, await exposureOf(db, session.id), place)).length > 0;
  const { title, body } = isBare ? BARE : described(author, thread);
  const diff = clip(Buffer.from(workspace.patch).toString().trimEnd(), MAX_DIFF_LENGTH);
  const text = services.redact(
    paragraphs(
      `I have a fix for ${sha ? `the red CI on ${sha.slice(0, 7)}` : "this"}, and have pushed nothing: **${title}**`,
      body !== title && clip(body, 2000),
      !isBare && paragraphs(gatesPassed(run, stages).join("\n"), codeBlock(diff, "diff")),
      `Say ${takeUp(context)} to have it ${workspace.pullThreadId ? "pushed here" : "as a draft pull request"}.`,
    ),
  );
  return {
    do: "answer",
    text,
    async publish(tx) {
      await tx.db.attempt.update({ where: { id: run.id }, data: { offeredAt: new Date() } });
      if (thread.number) return say(tx, origin, text);
      // A branch has nowhere to comment.
      const repository = await ensureRepositoryThread(tx.db, place);
      const issue = { kind: "issue" as const, title: services.redact(`CI is red: ${title}`), text, labels: [] };
      return createEffect(tx, { ...origin, thread: repository }, issue);
    },
  };
}

/** Only the log hears why. With its files gone, nothing can mistake it for work that someone asked for. */
export async function drop({ services, session, journal }: SessionContext, reason: string): Promise<Report> {
  services.log.info({ sessionId: session.id, reason }, "Dropped an attempt");
  await journal.commit(async ({ db }) => {
    await db.workspace.deleteMany({ where: { id: session.id } });
    // Whoever wrote to it meanwhile is owed an answer, and what is unread goes back to the Router.
    await db.inboxItem.updateMany({ where: { inboxId: session.id, kind: "follow_up" }, data: { readBy: null } });
  });
  return { do: "end" };
}

/** The answer to words that reach an attempt which has ended. No reading of them stands in for the command. */
export async function answerAfterEnd(context: SessionContext): Promise<Report | undefined> {
  const attempt = await attemptOf(context);
  if (!attempt || attempt.takenAt) return;
  const items = await followUps(context);
  await context.journal.commit(({ db }) => markRead(db, items, attempt.id));
  const text = attempt.offeredAt
    ? `I have pushed nothing. Say ${takeUp(context)} if you want that fix, and then ask for any change to it.`
    : "I tried that unasked, and it came to nothing. Ask me to fix it, and I will start afresh.";
  return { do: "answer", text };
}
