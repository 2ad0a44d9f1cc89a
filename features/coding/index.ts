import { paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { checkOut } from "./check-out.ts";
import { commandTools, jobOutcome } from "./commands.ts";
import { fileTools } from "./files.ts";
import { codingOutcome, startCoding } from "./from-chat.ts";
import { wakeCoder } from "./news.ts";
import { pullNudgeWorker } from "./nudge.ts";
import { openCoding, tellOfNoRunner } from "./open.ts";
import { pullOutcome, pushOutcome } from "./open-pull.ts";
import { catchUpOnThreads, openThreads } from "./open-threads.ts";
import { pullTools } from "./pulls.ts";
import { pushWrite } from "./push.ts";
import { replyToReview } from "./reply.ts";
import { syncBranch } from "./sync.ts";
import { takeOverCommands } from "./take-over.ts";
import { coderWorker } from "./worker.ts";

export { UNHANDLED } from "./news.ts";
export { pullTools } from "./pulls.ts";
export { changedPaths, followPull } from "./push.ts";
export { NOT_SCRATCH } from "./scratch.ts";
export { ensureWorkspace, findWorkspace, latestCommit } from "./workspace.ts";

/** Changes code in a sandbox, opens pull requests, and follows them through CI and review. */
export const coding: Feature = {
  roles: "features/coding/roles",
  tools: [...fileTools, syncBranch, ...commandTools, checkOut, ...pullTools, replyToReview, startCoding],
  commands: takeOverCommands,
  workers: [coderWorker, pullNudgeWorker],
  outcomes: { job: jobOutcome, psh: pushOutcome, pul: pullOutcome, cod: codingOutcome },
  writes: { push: pushWrite },
  hasPushedTo: async (db, pullThreadId) => (await db.workspace.count({ where: { pullThreadId } })) > 0,
  tellRouter: tellOfNoRunner,
  tellSession: async (context) => paragraphs(await openCoding(context), await openThreads(context)),
  catchUp: catchUpOnThreads,
  onEvent: ({ tx, thread, event }) => wakeCoder(tx, thread, event.details.sha),
  async onSessionEnd(tx, { id, kind, parentId, threadId }) {
    if (await tx.db.workspace.count({ where: { id, pullThreadId: { not: null } } })) tx.wake("pull-nudge", id);
    if (kind === "review" && !parentId) await wakeCoder(tx, await getThread(tx.db, threadId));
  },
};
