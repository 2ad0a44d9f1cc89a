import { z } from "zod";
import { redactAll } from "../../../../../core/secrets/redact.ts";
import { oneLine } from "../../../../../core/text.ts";
import { Refusal } from "../../../../../policies/refusal.ts";
import { type Call, query } from "../../operation.ts";

/** A query for every level, which must itself filter by Audience. People paste secrets, so all of it is redacted. */
export const reading = <Schema extends z.ZodType, Result>(
  input: Schema,
  handle: (call: Call, input: z.output<Schema>) => Promise<Result>,
) =>
  query({ needs: "viewer", input }, async (call, given) => redactAll(await handle(call, given), call.services.redact));

/** Redacted before it is cut, since half a secret cannot be recognised. */
export const excerpt = ({ services }: Call, text: string, maxLength = 200): string =>
  oneLine(services.redact(text.slice(0, maxLength + 10_000)), maxLength);

export const byId = z.object({ id: z.string().max(100) });

/** A filter in an address, where an empty one is none. */
export const filter = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === "" ? undefined : value), schema.optional()).optional();

export const words = filter(z.string().trim().max(2000));

/** What a visitor may not read is answered as what does not exist. */
export function found<Row>(row: Row | null | undefined, what: string, id: string): Row {
  if (!row) throw new Refusal("not_found", `There is no ${what} ${id}.`);
  return row;
}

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

export function pageOf<Row>(found: Row[], cursorOf: (row: Row) => string) {
  const rows = found.slice(0, PAGE_SIZE);
  const last = found.length > PAGE_SIZE ? rows.at(-1) : undefined;
  return { rows, next: last ? cursorOf(last) : null };
}

export const byCreation = ({ createdAt, id }: { createdAt: Date; id: string }): string => cursorAt(createdAt, id);

/** The same of Markdown, without its commonest marks. */
export const gistOf = (call: Call, markdown: string, maxLength = 200): string =>
  oneLine(excerpt(call, markdown, maxLength + 200).replace(/<!--.*?-->|\*\*|`+|(?<!\S)#{1,6} /g, ""), maxLength);
