import { z } from "zod";
import { hashOf } from "../hash.ts";

/** Stands before the first entry. */
export const NO_HASH = "0".repeat(64);

const key = z.string().regex(/^[\w-]{43}$/);
const hash = z.string().regex(/^[\da-f]{64}$/);
const signature = z.string().regex(/^[\w-]{86}$/);

const entry = z.strictObject({
  type: z.literal("entry"),
  seq: z.int(),
  at: z.string(),
  // Kept as it was read, since every field of it is hashed.
  record: z.custom<{ role?: { name: string } }>((record) => typeof record === "object" && record !== null),
  previous: hash,
  key,
  hash,
  signature,
});

/** An export is a header, the keys, the entries and an end, each a line of JSON. */
export const lineSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("heddle-audit"), format: z.literal(1) }),
  z.strictObject({ type: z.literal("key"), key, signer: z.string(), root: key, certificate: signature }),
  entry,
  z.strictObject({ type: z.literal("end"), count: z.int(), hash, at: z.string(), root: key, signature }),
]);

export type Line = z.infer<typeof lineSchema>;

export type Entry = z.infer<typeof entry>;

export const hashOfEntry = ({ seq, at, record, previous, key }: Omit<Entry, "type" | "hash" | "signature">): string =>
  hashOf({ seq, at, record, previous, key });
