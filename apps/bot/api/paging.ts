import { z } from "zod";
import { wholeNumber } from "./route.ts";

export const pageQuery = z.strictObject({
  limit: wholeNumber.min(1).max(200).default(50),
  before: z.string().optional().describe("The `next` of the page before."),
});

type PageQuery = z.infer<typeof pageQuery>;

export const next = z.string().nullable().describe("Pass it as `before` for older ones. Null when there are none.");

/** Asks for one row more than a page, which tells whether there is another. */
export const pageArgs = ({ limit, before }: PageQuery): { take: number; cursor?: { id: string }; skip?: number } => ({
  take: limit + 1,
  ...(before ? { cursor: { id: before }, skip: 1 } : {}),
});

export function pageOf<Row extends { id: string }>(rows: Row[], { limit }: PageQuery) {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}

export const NEWEST_FIRST = [{ createdAt: "desc" as const }, { id: "desc" as const }];
