import { z } from "zod";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { requestReport } from "../../core/sessions/reports.ts";
import { startSession } from "../../core/sessions/start.ts";
import { isChat, type Thread } from "../../core/threads/threads.ts";
import { DeniedError, ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { handOver } from "../../workers/feature/feature.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { confidence, number, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { awaitEffect, openedItem } from "./effects.ts";

// A pull request is read by the repository's people, so the Session that writes it must never have seen the chat.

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
    repo,
    confidence,
  }),
  target: async (args, context) => (await openPlace(context, args.repo)).place,
  show: ({ title, brief, number }, place) =>
    `${number ? `Start coding on ${place.name}#${number}` : `Open an issue in ${place.name}, and start coding on it`}
Your replies to this work will reach it too, and may show there. Nothing else of this chat will.
Title: ${title}\n\n${brief}`,
  async run({ title, brief, number, repo: name }, context) {
    const { place } = await openPlace(context, name);
    await authorityIn(context, place);
    if (number) return begin(context, await threadIn(context, { repo: name, number }), brief);
    return awaitEffect(context, "cod", place, { kind: "issue", title, text: brief, labels: [] });
  },
});

export async function codingOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const opened = await openedItem(context, id);
  return opened?.content.kind === "issue" ? begin(context, opened.thread, opened.content.text) : undefined;
}

async function authorityIn({ services, session: { requester, eventId } }: SessionContext, place: Place) {
  const trust = requester ? await trustOf(services, requester, place) : "stranger";
  if (requester && trust !== "stranger") return { requester, eventId, trust };
  throw new DeniedError(
    `Coding in ${place.name} takes write access. The asker can link an account that has it, by saying "link" in a DM.`,
  );
}

async function begin(context: SessionContext, thread: Thread, brief: string): Promise<ToolResult> {
  const { role, thread: chat } = context;
  if (thread.muted) throw new ToolError(`Heddle is muted in ${thread.url}.`);
  const authority = await authorityIn(context, thread.place);
  const { requester, eventId } = authority;
  return {
    text: `The work has begun in ${thread.url}, and will report here. Say so in one line, which ends your part.`,
    async commit(tx) {
      const comesOf = context.session.id;
      const id = await startSession(tx, { ...authority, comesOf, kind: "work", role, brief, thread, mayOwn: true });
      await tx.db.relay.createMany({ data: { id, threadId: chat.id, requester } });
      await requestReport(tx.db, { sessionId: id, threadId: chat.id, eventId, requester });
      await handOver(tx, context.services, comesOf, id);
    },
  };
}
