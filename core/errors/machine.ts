import { statfs } from "node:fs/promises";

/** A fault of the machine or the store, which says nothing against the work that met it. */
export type MachineFault = {
  /** Names no path or host, so anyone may read it. */
  reason: string;
  /** It lasts until someone mends it, whereas a lost connection or a time-out may well not come again. */
  isShortage: boolean;
};

/** PostgreSQL's own code for it. */
export const CONNECTION_FAILURE = "08006";

export const FULL_DISK = "The disk is full";

/** By Node's, PostgreSQL's and Prisma's codes. */
const FAULTS: [codes: RegExp, reason: string, isShortage: boolean][] = [
  [/^(?:ENOSPC|EDQUOT)$/, FULL_DISK, true],
  [/^53100$/, "The database's disk is full", true],
  [/^(?:ENOMEM|EMFILE|ENFILE)$/, "The machine is out of memory or of open files", true],
  [/^53300$/, "The database has too many connections", true],
  [/^53\d{3}$/, "The database is out of memory or of another resource", true],
  [/^(?:EROFS|EIO)$/, "The disk cannot be written", true],
  [/^580[03]0$/, "The database cannot use its disk", true],
  [/^25006$/, "The database is read-only", true],
  [/^(?:0800\d|57P0\d)$/, "The database does not answer", false],
  [/^(?:57014|55P03|25P0[34]|40001|40P01|P2024)$/, "The database takes too long", false],
];

type Coded = { code?: unknown; originalCode?: unknown; cause?: unknown; meta?: { driverAdapterError?: unknown } };

export function machineFaultOf(error: unknown): MachineFault | undefined {
  if (typeof error !== "object" || error === null) return;
  const { code, originalCode = code, cause, meta } = error as Coded;
  const [, reason, isShortage = false] = FAULTS.find(([codes]) => codes.test(String(originalCode))) ?? [];
  return reason ? { reason, isShortage } : machineFaultOf(meta?.driverAdapterError ?? cause);
}

/** PostgreSQL takes its log's space in pieces of this size, and stops if it cannot have one. */
const LEAST_FREE_BYTES = 16 * 2 ** 20;

/** Some file systems count no blocks or no files. */
export const isDiskFull = (folder: string): Promise<boolean> =>
  statfs(folder).then(
    ({ blocks, bavail, bsize, files, ffree }) =>
      (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree === 0),
    () => false,
  );
