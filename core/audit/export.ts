import { Refusal } from "../../policies/refusal.ts";
import type { Db } from "../database/client.ts";
import type { Store } from "../database/store.ts";
import { type Entry, type Line, NO_HASH } from "./format.ts";
import { type Keys, STATEMENTS } from "./keys.ts";
import { seal } from "./seal.ts";

const BATCH = 1000;

const write = (lines: Line[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** Seals what is waiting, and gives the whole record as JSON lines, a batch at a time. */
export async function exportAudit(store: Store, keys: Keys): Promise<AsyncGenerator<string>> {
  // Sealing under a stray secret would put its root into the chain for good.
  const isKnown = (await store.db.auditKey.count({ where: { root: keys.root.key } })) > 0;
  const fix = "Use the server's HEDDLE_SECRET_KEY or HEDDLE_HOME.";
  if (!isKnown) throw new Refusal("forbidden", `No server has used this secret. ${fix}`);
  await seal(store, keys);
  return batches(store.db, keys);
}

async function* batches(db: Db, { root }: Keys): AsyncGenerator<string> {
  const head = await db.auditEntry.findFirst({ orderBy: { seq: "desc" } });
  const end = { count: Number(head?.seq ?? 0), hash: head?.hash ?? NO_HASH, at: new Date().toISOString() };
  const keys = await db.auditKey.findMany({ orderBy: [{ root: "asc" }, { signer: "asc" }] });
  yield write([{ type: "heddle-audit", format: 1 }, ...keys.map((key) => ({ type: "key" as const, ...key }))]);
  for (let after = 0; after < end.count; after += BATCH) {
    const where = { seq: { gt: after, lte: Math.min(after + BATCH, end.count) } };
    const rows = await db.auditEntry.findMany({ where, orderBy: { seq: "asc" } });
    yield write(
      rows.map(({ seq, at, record, ...proof }) => ({
        type: "entry",
        seq: Number(seq),
        at: at.toISOString(),
        record: record as Entry["record"],
        ...proof,
      })),
    );
  }
  yield write([{ type: "end", ...end, root: root.key, signature: root.sign(STATEMENTS.end(end)) }]);
}
