import { raiseAlert } from "../alerts/alerts.ts";
import type { Db } from "../database/client.ts";
import type { Store } from "../database/store.ts";
import type { Log } from "../logs/log.ts";
import { inBackground, repeat, rest } from "../time.ts";
import type { AuditRecord } from "./audit.ts";
import { hashOfEntry, NO_HASH } from "./format.ts";
import { fingerprintOf, type Keys, STATEMENTS, signerOf } from "./keys.ts";

/** Signing holds up the process, so a batch is small. */
const BATCH = 200;
const SEAL_EVERY_MS = 1000;

/** Moves all that is recorded so far into the chain. Any number of processes may do so at once. */
export async function seal(store: Store, keys: Keys, signal?: AbortSignal): Promise<void> {
  const newest = await store.db.unsealedAudit.findFirst({ orderBy: { id: "desc" }, select: { id: true } });
  let sealed = BATCH;
  while (newest && sealed === BATCH && !signal?.aborted) {
    sealed = await store.transaction(({ db }) => sealBatch(db, keys, newest.id));
  }
}

async function sealBatch(db: Db, keys: Keys, lastId: bigint): Promise<number> {
  await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('AuditEntry'))`;
  const rows = await db.unsealedAudit.findMany({ where: { id: { lte: lastId } }, orderBy: { id: "asc" }, take: BATCH });
  const head = await db.auditEntry.findFirst({ orderBy: { seq: "desc" } });
  let previous = head?.hash ?? NO_HASH;
  const entries = rows.map(({ at, entry }, index) => {
    const record = entry as AuditRecord;
    const own = keys.of(signerOf(record));
    const fields = { seq: Number(head?.seq ?? 0) + index + 1, at: at.toISOString(), record, previous, key: own.key };
    const hash = hashOfEntry(fields);
    previous = hash;
    return { ...fields, hash, signature: own.sign(STATEMENTS.entry(hash)) };
  });
  const signers = new Set(entries.map(({ record }) => signerOf(record)));
  await db.auditKey.createMany({ data: [...signers].map((signer) => keys.of(signer).certified), skipDuplicates: true });
  await db.auditEntry.createMany({ data: entries });
  await db.unsealedAudit.deleteMany({ where: { id: { in: rows.map(({ id }) => id) } } });
  return rows.length;
}

/** A lost secret must not end the record, so it goes on under the new root, and admins are told. */
async function ensureRoot(store: Store, keys: Keys, log: Log): Promise<void> {
  await store.transaction(async (tx) => {
    const { count } = await tx.db.auditKey.createMany({ data: keys.of(signerOf({})).certified, skipDuplicates: true });
    if (count === 0 || (await tx.db.auditKey.count({ where: { root: { not: keys.root.key } } })) === 0) return;
    await raiseAlert(tx, log, {
      key: `audit-root:${keys.root.key}`,
      title: "A server signs the audit record with a new root key",
      evidence:
        `Its fingerprint is ${fingerprintOf(keys.root.key)}. The secret in the data folder was lost or changed, ` +
        "or another machine has its own. Give every machine the same HEDDLE_SECRET_KEY.",
    });
  });
}

/** Returns a function that stops it. */
export async function startSealing(store: Store, keys: Keys, log: Log): Promise<() => Promise<void>> {
  await ensureRoot(store, keys, log);
  const failed = (err: unknown) => log.warn({ err }, "Could not seal the audit record, and will try again");
  return inBackground(async (signal) => {
    await rest(SEAL_EVERY_MS, signal);
    await repeat(SEAL_EVERY_MS, signal, () => seal(store, keys, signal).catch(failed));
  });
}
