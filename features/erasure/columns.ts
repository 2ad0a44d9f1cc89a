import type { Db } from "../../core/database/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import { json } from "../../core/database/statements.ts";
import type { Erase } from "./words.ts";

/** The columns that can hold what people said, after the one that names a row. A test holds this list to the schema. */
export const WORDED = {
  Event: ["id", "text", "details"],
  Thread: ["id", "title"],
  InboxItem: ["eventId", "note"],
  Step: ["journalId", "data"],
  Session: ["id", "brief", "result"],
  ModelCall: ["id", "error"],
  Effect: ["id", "content", "error"],
  Artifact: ["id", "name", "text"],
  Approval: ["id", "args", "more", "shown"],
  Doubt: ["id", "question", "key", "ruling"],
  Memory: ["id", "topic", "text", "quote"],
  TopicMention: ["eventId", "topic", "key"],
  ReportOrder: ["id", "note"],
  Task: ["id", "title", "brief"],
  Plan: ["id", "title"],
  Stage: ["id", "report", "finding"],
  Schedule: ["id", "text"],
  Review: ["id", "account"],
  Finding: ["id", "title", "body"],
  Job: ["id", "action", "text"],
  Workspace: ["id", "unsaved"],
  Watch: ["sessionId", "nudge"],
  Hold: ["id", "evidence"],
  Alert: ["id", "title", "evidence", "actions"],
} as const;

export type Table = keyof typeof WORDED;

/** The fields of stored JSON that code acts on, and that hold nobody's words. */
const STRUCTURE = new Set(
  `kind do id callId origin state conclusion severity method sha head base buttons replyTo address album mimeType to
  pasted add remove next awaits sent fault at ts request exposure tool hash grant decider until`.split(/\s+/),
);

/** Every text of a JSON value, which is given back itself where nothing changed. In a tool's arguments no field is spared. */
export async function eraseAll<Value>(value: Value, erase: Erase, isArguments = false): Promise<Value> {
  if (typeof value === "string") return (await erase(value)) as Value;
  if (!value || typeof value !== "object") return value;
  const entries: [string, unknown][] = [];
  for (const [key, inner] of Object.entries(value)) {
    const isSpared = !isArguments && STRUCTURE.has(key);
    entries.push([key, isSpared ? inner : await eraseAll(inner, erase, isArguments || key === "args")]);
  }
  if (entries.every(([key, inner]) => inner === value[key as keyof Value])) return value;
  return (Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries)) as Value;
}

type Found = Record<string, unknown>;

const quoted = (name: string) => Prisma.raw(`"${name}"`);

/** Rewrites the words of the rows that meet a condition, and gives the names of those that changed. */
export async function eraseInRows(db: Db, table: Table, where: Prisma.Sql, erase: Erase): Promise<string[]> {
  const [key, ...names] = WORDED[table];
  const columns = Prisma.join(names.map(quoted));
  const rows = await db.$queryRaw<Found[]>`
    SELECT ${quoted(key)} AS "#name", ctid::text AS "#place", xmin::text AS "#version", ${columns}
    FROM ${quoted(table)} WHERE ${where}`;
  const changed: string[] = [];
  for (const { "#name": name, "#place": place, "#version": version, ...row } of rows) {
    const erased = await eraseAll(row, erase);
    if (erased === row) continue;
    const count = await db.$executeRaw`
      UPDATE ${quoted(table)} AS known
      SET (${columns}) = (SELECT ${columns} FROM json_populate_record(known, ${json(erased)}::json))
      WHERE ctid = ${place}::tid AND xmin::text = ${version}`;
    // Someone has written it since, so it is read again.
    if (count === 0) return [...changed, ...(await eraseInRows(db, table, where, erase))];
    changed.push(name as string);
  }
  return changed;
}

export const among = (column: string, values: Iterable<string>): Prisma.Sql =>
  Prisma.sql`${quoted(column)} = ANY(${[...values]}::text[])`;
