import { z } from "zod";
import { exportAudit } from "../../../core/audit/export.ts";
import { deriveKeys, fingerprintOf } from "../../../core/audit/keys.ts";
import { searchAudit } from "../../../core/audit/search.ts";
import { verifyAudit } from "../../../core/audit/verify.ts";
import { action, query, type StoreCall } from "../../../workers/feature/operation.ts";

const filter = z.object({
  kind: z.enum(["tool_call", "effect", "decision", "setting"]).optional(),
  q: z.string().trim().max(200).optional(),
  before: z.coerce.number().int().min(1).optional(),
});

async function* linesOf(batches: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const batch of batches) yield* batch.trimEnd().split("\n");
}

export const audit = {
  list: query({ input: filter }, async ({ services, secret }, { kind, q, before }) => ({
    ...(await searchAudit(services.store.db, { kind, words: q, before }, 50)),
    root: fingerprintOf(deriveKeys(secret).root.key),
    isFiltered: Boolean(kind ?? q),
  })),

  /** Checks the record as `heddle audit verify` would check its export. */
  verify: action({ needs: "admin" }, async ({ services, secret }) => {
    const verdict = await verifyAudit(linesOf(await exportAudit(services.store, deriveKeys(secret))));
    if (!verdict.ok) return { ok: false as const, message: verdict.message };
    const otherRoots = verdict.roots.filter((root) => root !== fingerprintOf(deriveKeys(secret).root.key));
    return { ok: true as const, entries: verdict.entries, hash: verdict.hash, otherRoots };
  }),
  export: query(
    {
      api: { route: "GET /audit/export", scope: "read", summary: "Export the audit record as JSON lines" },
      returns: "application/jsonl",
    },
    ({ services, secret }: StoreCall) => exportAudit(services.store, deriveKeys(secret)),
  ),
};
