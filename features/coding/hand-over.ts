import { isUtf8 } from "node:buffer";
import { createEffect, say } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { codeBlock, codeSpan, oneLine, paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { fromNow, SECOND_MS } from "../../core/time.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { weigh } from "../../workers/gate/weigh.ts";
import { contextOf, withThread } from "../../workers/session/worker.ts";
import type { Workspace } from "../runners/index.ts";
import { pullTools } from "./pulls.ts";
import { changedPaths, markPushed, pushCheckpoint, pushOf, requireChange } from "./push.ts";
import { commandsRun } from "./record.ts";
import { hasChange } from "./workspace.ts";

/** Answers `take over` with the branch and the notes. What cannot be pushed goes as a patch. May return when to try again. */
export async function handOver(services: Services, lease: Lease, workspace: Workspace, eventId: string) {
  const earlier = await pushOf(services, workspace);
  // One that has left may yet arrive. One that has not never will.
  if (earlier?.dueAt && earlier.state !== "pending") return fromNow(SECOND_MS);
  const { db } = services.store;
  const { id, base, patch, tip } = workspace;
  const arrived = earlier?.sent.find((each) => each.id !== workspace.pushed)?.id;
  const sent = arrived && earlier?.content.kind === "push" ? earlier.content : undefined;
  const branch = sent?.branch ?? workspace.branch;
  const context = await contextOf(services, lease, await withThread(db, id));
  const event = await db.event.findUniqueOrThrow({ where: { id: eventId } });
  const thread = await getThread(db, event.threadId ?? context.thread.id);
  const push = arrived ?? (hasChange(workspace) ? await pushUnfinished(context, workspace) : undefined);
  // An unpushed merge is a patch for the commit that it merges.
  const isMerging = tip && !push;
  const hasBranch = branch && !isMerging && (push ?? workspace.pushed ?? workspace.pullThreadId);
  const isPatch = patch.length > 0 && !push;
  // A message holds only text, and Latin-1 gives each byte a character of its own.
  const isText = isUtf8(patch);
  const text = Buffer.from(patch).toString(isText ? "utf8" : "latin1");

  const thoughts = context.journal.steps.flatMap((step) => (step.kind === "answer" && step.answer.text.trim()) || []);
  const notes = thoughts.slice(-3).map((each) => `- ${oneLine(each, 500)}`);
  const paths = changedPaths(workspace).slice(0, 30).map(codeSpan);
  const quoted = `'${branch?.replaceAll("'", "'\\''")}'`;
  const words = paragraphs(
    `It is yours. Push to ${branch ? codeSpan(branch) : "the pull request"}, then say \`${channelOf(services, thread.place).mention()} hand back\` for me to go on.`,
    codeBlock(
      hasBranch
        ? `git fetch origin\ngit switch ${quoted}`
        : `git fetch origin ${base}\ngit switch ${branch && !isMerging ? `-c ${quoted}` : "--detach"} ${base}`,
      "sh",
    ),
    isPatch && "I could not push my latest changes, so they follow as a patch for `git apply`.",
    isPatch && !isText && "Not all of it is UTF-8, so first run it through `iconv -f UTF-8 -t ISO-8859-1`.",
    isMerging && `That gives the files of an unfinished merge of ${base} into ${tip}.`,
    `**My task:** ${oneLine(context.session.brief, 600)}`,
    paths.length > 0 && `**Unfinished changes:** ${paths.join(", ")}`,
    await commandsRun(db, workspace),
    notes.length > 0 && `**My latest notes:**\n\n${notes.join("\n")}`,
  );

  await lease.transaction(async (tx) => {
    const origin = { thread, eventId, requester: event.actor, exposure: context.session.exposure };
    if (push) await markPushed(tx, id, push, sent?.branch);
    await tx.db.workspace.update({ where: { id }, data: { takeEventId: null } });
    await say(tx, origin, services.redact(words));
    if (isPatch) await createEffect(tx, origin, { kind: "file", name: "unfinished.patch", text });
  });
}

/** Only where the Session could have pushed with no Approval. */
async function pushUnfinished(context: SessionContext, workspace: Workspace) {
  const message = "Unfinished work, handed over";
  const tool = pullTools.find(({ name }) => name === "push_changes");
  try {
    const isAllowed = tool && (await weigh(context, tool, { message, confidence: 1 })).verdict.do === "allow";
    if (!isAllowed) return;
    await requireChange(context, { ...workspace, unsaved: null });
    const commit = { message, date: workspace.savedAt, requester: context.session.requester };
    return (await pushCheckpoint(context.services, context.thread.place, workspace, commit)).id;
  } catch (error) {
    if (!(error instanceof ToolError || error instanceof OutsideError)) throw error;
  }
}
