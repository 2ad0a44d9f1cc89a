import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { inertMarkdown } from "../../core/links/inert.ts";
import { underLinkRule } from "../../core/links/rule.ts";
import { getPolicyVersion } from "../../core/policy/versions.ts";
import type { Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { type Call, query, type StoreCall } from "../feature/operation.ts";

/** A query for every level, which must itself filter by Audience. */
export const reading = <Schema extends z.ZodType, Result>(
  input: Schema,
  handle: (call: Call, input: z.output<Schema>) => Promise<Result>,
) => query({ needs: "viewer", input }, handle);

export const resultSchema = z
  .object({ label: z.string(), tone: z.enum(["good", "busy", "waiting", "bad", "quiet"]), why: z.string().optional() })
  .describe("What came of it, in the console's words.");

/** Redacted before it is cut, since half a secret cannot be recognised. */
export const excerpt = ({ services }: Call, text: string, maxLength = 200): string =>
  oneLine(services.redact(text.slice(0, maxLength + 10_000)), maxLength);

/** What a caller may not read is answered as what does not exist. */
export function found<Row>(row: Row | null | undefined, what: string, id: string): Row {
  if (!row) throw new Refusal("not_found", `There is no ${what} ${id}.`);
  return row;
}

/** The same of Markdown, without its commonest marks. */
export const gistOf = (call: Call, markdown: string, maxLength = 200): string =>
  oneLine(excerpt(call, markdown, maxLength + 200).replace(/<!--.*?-->|\*\*|`+|(?<!\S)#{1,6} /g, ""), maxLength);

/** The policy in force, for a page that shows or changes a part of it. */
export async function currentPolicy({ store }: StoreCall["services"]) {
  const { version, source } = await getPolicyVersion(store.db);
  return { version, inForce: parsePolicy(source) };
}

export type InThread = { threadId?: string | null };

const hasPolicy = (services: StoreCall["services"]): services is Services => "live" in services;

/** Holds the fields that a model wrote to the rule for links. A command on the store alone shows them as written. */
export async function inert<Row extends InThread>({ services }: StoreCall, row: Row, ...fields: (keyof Row)[]) {
  if (!hasPolicy(services)) return row;
  return underLinkRule<Row>(services, { threadIds: () => (row.threadId ? [row.threadId] : []) }, (isAllowed) => ({
    ...row,
    ...Object.fromEntries(fields.map((name) => [name, row[name] && inertMarkdown(row[name] as string, isAllowed)])),
  }));
}

/** A page of long texts is too much to check without a pause. */
export async function inertRows<Row extends InThread>(call: StoreCall, rows: Row[], ...fields: (keyof Row)[]) {
  const shown: Row[] = [];
  for (const row of rows) shown.push(await inert(call, await setImmediate(row), ...fields));
  return shown;
}

/** The fields of a row that are shown as they are. */
export const pick = <Row, Key extends keyof Row>(row: Row, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, row[key]])) as Pick<Row, Key>;
