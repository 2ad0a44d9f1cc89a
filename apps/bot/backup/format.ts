import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { PassThrough, pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import type { Secret } from "../../../core/config/secret.ts";
import type { Migration } from "../../../core/database/migrate.ts";
import { Refusal } from "../../../policies/refusal.ts";

// A backup is gzipped JSON lines: a head, each table with its rows, and an end. Gzip's checksum covers them all.

export const FORMAT = 1;

const stamp = z.object({ heddleBackup: z.int(), version: z.string() });

const head = stamp.extend({
  takenAt: z.iso.datetime(),
  /** The schema is not stored: these make it again. */
  migrations: z.array(z.string()).min(1),
  /** The text of `secret.key`. */
  secretKey: z.string().optional(),
  secretPrint: z.string().optional(),
  tenant: z.string().optional(),
});

const entry = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()) }),
  /** The next stretch of that table in the text format of COPY. It may end in mid-row. */
  z.object({ rows: z.string() }),
  z.object({ end: z.object({ rows: z.int(), sequences: z.record(z.string(), z.string()) }) }),
]);

export type Head = z.infer<typeof head>;
export type Entry = z.infer<typeof entry>;

/** Tells one secret from another, and gives away neither. */
export const printOf = (secret: Secret): string => secret("backup").toString("hex");

/** Some readers end a line at these two, which JSON leaves bare. */
export const lineOf = (value: Head | Entry): string =>
  `${JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;

async function* valuesOf(path: string): AsyncGenerator<unknown, void> {
  const input = pipeline(createReadStream(path), createGunzip(), new PassThrough(), () => {});
  const lines = createInterface({ input });
  try {
    for await (const line of lines) yield JSON.parse(line);
  } finally {
    lines.on("error", () => {});
    input.destroy();
  }
}

/** All but the head. */
export async function* entriesOf(path: string): AsyncGenerator<Entry, void> {
  const values = valuesOf(path);
  await values.next();
  for await (const value of values) yield entry.parse(value);
}

/** Reads the whole file, and refuses one that this Heddle could not restore. */
export async function checkBackup(path: string, name: string, known: Migration[]): Promise<Head> {
  const refuse = (why: string) => new Refusal("invalid", `${name} ${why} Nothing was changed.`);
  const values = valuesOf(path);
  let found: z.infer<typeof stamp> | undefined;
  try {
    const { value: first } = await values.next();
    found = stamp.parse(first);
    const read = found.heddleBackup === FORMAT ? head.parse(first) : undefined;
    if (!read?.migrations.every((each) => known.some((migration) => migration.name === each)))
      throw refuse(`was made by a newer Heddle (${found.version}). Upgrade this one, then restore it.`);
    let last: Entry | undefined;
    for await (const value of values) last = entry.parse(value);
    if (!last || !("end" in last)) throw new Error("its end is missing");
    return read;
  } catch (error) {
    const { syscall, code, message } = error as NodeJS.ErrnoException;
    if (error instanceof Refusal || syscall) throw error;
    const isGzip = code?.startsWith("Z_") && message !== "incorrect header check";
    throw refuse(found || isGzip ? "is damaged or cut short. Use another backup." : "is not a backup of Heddle's.");
  } finally {
    await values.return();
  }
}
