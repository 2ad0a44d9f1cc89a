import type { Cause } from "../../core/budgets/calls.ts";
import { BudgetError } from "../../core/budgets/spend.ts";
import type { Embedder } from "../../core/models/model.ts";
import type { Services } from "../../core/services.ts";
import { embed } from "./embedding.ts";
import { PASSAGE_LENGTH } from "./passages.ts";
import { passageIn, type Scope } from "./scope.ts";
import { nearest } from "./vectors.ts";

/** Someone is waiting for a reply. */
const PATIENCE_MS = 2000;
const REST_MS = 30_000;

const failedAt = new WeakMap<Embedder, number>();

/** The ids of Passages, nearest first; or none, since words alone are an answer. It never throws. */
export async function byMeaning(services: Services, scope: Scope, query: string, cause?: Cause): Promise<number[]> {
  const { store, log, models } = services;
  const { embedder } = models;
  if (!embedder || !query.trim() || Date.now() - (failedAt.get(embedder) ?? 0) < REST_MS) return [];
  try {
    const embedded = await store.db.$queryRaw<unknown[]>`
      SELECT id FROM "Passage" AS passage WHERE "embeddedBy" = ${embedder.model} AND ${passageIn(scope)} LIMIT 1`;
    if (embedded.length === 0) return [];
    const texts = [query.slice(0, PASSAGE_LENGTH)];
    const [vector] = await embed(services, embedder, { texts, signal: AbortSignal.timeout(PATIENCE_MS), cause });
    return vector ? await nearest(store, scope, embedder.model, vector) : [];
  } catch (err) {
    // One person's spent budget is no reason to go without for all.
    if (!(err instanceof BudgetError)) failedAt.set(embedder, Date.now());
    log.warn({ err }, "Could not search by meaning, so recall used words alone");
    return [];
  }
}
