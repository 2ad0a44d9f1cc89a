import { z } from "zod";
import { pin, pinned } from "../../core/journals/pins.ts";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { requestReport } from "../../core/sessions/reports.ts";
import { startSession } from "../../core/sessions/start.ts";
import { paragraphs } from "../../core/text.ts";
import { isChat, type Thread } from "../../core/threads/threads.ts";
import { DeniedError, ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { handOver } from "../../workers/feature/feature.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { findBranch } from "../../workers/tools/branches.ts";
import { confidence, number, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { workingBranch } from "./branch-names.ts";
import { awaitEffect, openedItem } from "./effects.ts";
import { branchName } from "./sync.ts";

// A pull request is read by the repository's people, so the Session that writes it must never have seen the chat.

type Start = { name: string; sha: string };

export const startCoding = tool({
  name: "start_coding",
  radius: "write",
  needsAsker: true,
  isUsable: ({ thread }) => isChat(thread),
  description:
    "The one way to change a repository's code from here: hands the change to a coder that works there and sees nothing of this chat. It opens an issue with your brief, unless you give the number of an issue or pull request.",
  args: z.object({
    title: z.string().trim().min(1).max(256),
    brief: z.string().trim().min(1).max(20_000).describe("All that it needs, and nothing else from this chat."),
    number: number.optional(),
    base: branchName.optional().describe("The branch that a new pull request is for, if not the default one."),
    repo,
    confidence,
  }),
  target: async (args, context) => (await openPlace(context, args.repo)).place,
  async show({ title, brief, number, base }, place, { services }) {
    const into = base ? `, for the branch ${(await findBranch(services, place, base)).name}` : "";
    return `${number ? `Start coding on ${place.name}#${number}` : `Open an issue in ${place.name}, and start coding on it`}${into}
Your replies to this work will reach it too, and may show there. Nothing else of this chat will.
Title: ${title}\n\n${brief}`;
  },
  async run({ title, brief, number, base, repo: name }, context) {
    const { place } = await openPlace(context, name);
    await authorityIn(context, place);
    const start = base ? await findBranch(context.services, place, base) : undefined;
    if (number) return begin(context, await threadIn(context, { repo: name, number }), brief, start);
    const opening = await awaitEffect(context, "cod", place, { kind: "issue", title, text: brief, labels: [] });
    if (start) context.journal.add(pin(opening.awaits.id, start));
    return opening;
  },
});

export async function codingOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const opened = await openedItem(context, id);
  if (opened?.content.kind !== "issue") return;
  return begin(context, opened.thread, opened.content.text, pinned<Start>(context.journal.steps, id));
}

async function authorityIn({ services, session: { requester, eventId } }: SessionContext, place: Place) {
  const trust = requester ? await trustOf(services, requester, place) : "stranger";
  if (requester && trust !== "stranger") return { requester, eventId, trust };
  throw new DeniedError(
    `Coding in ${place.name} takes write access. The asker can link an account that has it, by saying "link" in a DM.`,
  );
}

async function begin(context: SessionContext, thread: Thread, task: string, start?: Start): Promise<ToolResult> {
  const { role, thread: chat } = context;
  if (thread.muted) throw new ToolError(`Heddle is muted in ${thread.url}.`);
  const authority = await authorityIn(context, thread.place);
  const { requester, eventId } = authority;
  const brief = paragraphs(
    task,
    start && `Your checkout is a new branch from ${start.name}, into which its pull request goes.`,
  );
  return {
    text: `The work has begun in ${thread.url}, and will report here. Say so in one line, which ends your part.`,
    async commit(tx) {
      const comesOf = context.session.id;
      const id = await startSession(tx, { ...authority, comesOf, kind: "work", role, brief, thread, mayOwn: true });
      if (start) {
        const branch = { base: start.sha, baseBranch: start.name, branch: workingBranch(thread, id) };
        await tx.db.workspace.createMany({ data: { id, placeId: thread.placeId, ...branch } });
      }
      await tx.db.relay.createMany({ data: { id, threadId: chat.id, requester } });
      await requestReport(tx.db, { sessionId: id, threadId: chat.id, eventId, requester });
      await handOver(tx, context.services, comesOf, id);
    },
  };
}
