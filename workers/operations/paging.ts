import { z } from "zod";
import { filter, wholeNumber } from "../feature/input.ts";

export const pageQuery = z.object({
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

export const PAGE_SIZE = 50;

const NO_PAGE = "that is not a page of this list";

/** The last row of the page before: its time in milliseconds, and its id or number. */
export const cursor = filter(
  z
    .string()
    .regex(/^\d{1,14}-\w{1,18}$/, NO_PAGE)
    .transform((given) => ({ at: new Date(Number.parseInt(given, 10)), id: given.slice(given.indexOf("-") + 1) })),
);

export const seqCursor = filter(
  z
    .string()
    .regex(/^\d{1,18}$/, NO_PAGE)
    .transform(BigInt),
);

export const cursorAt = (at: Date, id: string | bigint): string => `${at.getTime()}-${id}`;

/** The arguments for one page, newest first. The row too many tells whether there is another. */
export const newestFirst = (before: z.output<typeof cursor>, column = "createdAt") => ({
  older: before ? { [column]: { lte: before.at }, NOT: { [column]: before.at, id: { gte: before.id } } } : {},
  paging: { orderBy: [{ [column]: "desc" as const }, { id: "desc" as const }], take: PAGE_SIZE + 1 },
});

export function pageBy<Row>(found: Row[], cursorOf: (row: Row) => string) {
  const rows = found.slice(0, PAGE_SIZE);
  const last = found.length > PAGE_SIZE ? rows.at(-1) : undefined;
  return { rows, next: last ? cursorOf(last) : null };
}

const MORE_AT_ONCE = 100;
const MAX_MORE = 2000;

/** For a page of short lists that have no pages of their own: how many rows each shows beyond its usual number. */
export const more = filter(wholeNumber.max(MAX_MORE));

/** `more` shows the next rows, unless as many are shown as ever are. */
export type Cut = { shown: number; more?: number };

/** A list's first rows. `cut` is there if it has others, and a page must then say so. */
export async function firstRows<Row>(usual: number, more = 0, read: (limit: number) => Promise<Row[]> | Row[]) {
  const shown = usual + more;
  const rows = await read(shown + 1);
  const cut: Cut = { shown, more: more + MORE_AT_ONCE > MAX_MORE ? undefined : more + MORE_AT_ONCE };
  return { rows: rows.slice(0, shown), cut: rows.length > shown ? cut : undefined };
}

export const byCreation = ({ createdAt, id }: { createdAt: Date; id: string }): string => cursorAt(createdAt, id);
