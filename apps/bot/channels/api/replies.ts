import { z } from "zod";
import type { Db } from "../../../../core/database/client.ts";
import type { Effect } from "../../../../core/effects/effect.ts";
import { isStatus } from "../../../../core/effects/effects.ts";

export const replySchema = z.object({
  id: z.string(),
  eventId: z.string().describe("The Event that it answers."),
  position: z.int().nullable().describe("Its id in the stream. Null outside API Threads."),
  kind: z.enum(["message", "status", "file", "review"]),
  text: z.string().describe("Markdown, or a file's content."),
  name: z.string().optional().describe("Of a file."),
  failed: z.boolean().describe("It says that the work failed, was refused or was stopped."),
  slot: z.string().nullable().describe("Replies of one slot are versions of one message: show the latest."),
  removed: z.boolean().describe("The message of its slot is taken down. It is a `status` with no text."),
  buttons: z.array(z.object({ label: z.string(), command: z.string().describe("Send it as a message to press it.") })),
  createdAt: z.date(),
});

export type Reply = z.infer<typeof replySchema>;

type Row = Pick<Effect, "id" | "eventId" | "slot" | "createdAt"> & {
  position: number | null;
  content: Effect["content"] & { kind: "message" | "file" | "review" | "removal" };
};

const toReply = ({ content, ...row }: Row): Reply => ({
  ...row,
  kind: content.kind === "removal" || isStatus(row) ? "status" : content.kind,
  text: content.kind === "removal" ? "" : content.text,
  removed: content.kind === "removal",
  name: content.kind === "file" ? content.name : undefined,
  failed: content.kind === "message" && content.failed === true,
  buttons: (content.kind === "message" && content.buttons) || [],
});

/** What has arrived in a Thread of any Channel and is still there, newest first. */
export async function latestReplies(db: Db, threadId: string, limit: number, before?: string): Promise<Reply[]> {
  const rows = await db.$queryRaw<Row[]>`
    SELECT id, "eventId", slot, "createdAt", content, position
    FROM "Effect" AS effect LEFT JOIN "ApiDelivery" ON "effectId" = id
    WHERE effect."threadId" = ${threadId} AND content->>'kind' IN ('message', 'file', 'review')
      AND (state = 'sent' OR position IS NOT NULL)
      AND NOT EXISTS (SELECT FROM "Effect" WHERE "threadId" = ${threadId} AND slot = effect.slot AND seq > effect.seq
        AND content->>'kind' = 'removal' AND state = 'sent')
      AND (${before}::text IS NULL OR seq < (SELECT seq FROM "Effect" WHERE id = ${before}))
    ORDER BY seq DESC LIMIT ${limit}`;
  return rows.map(toReply);
}

export const STREAM_BATCH = 100;

export async function repliesAfter(db: Db, threadId: string, position: number): Promise<Reply[]> {
  const rows = await db.$queryRaw<Row[]>`
    SELECT id, "eventId", slot, "createdAt", content, position
    FROM "ApiDelivery" AS delivery JOIN "Effect" ON "effectId" = id
    WHERE delivery."threadId" = ${threadId} AND position > ${position} ORDER BY position LIMIT ${STREAM_BATCH}`;
  return rows.map(toReply);
}
