import { alertAdmins } from "../../core/alerts/alerts.ts";
import { listSpending } from "../../core/budgets/budgets.ts";
import { type Cause, metered } from "../../core/budgets/calls.ts";
import type { Db } from "../../core/database/client.ts";
import { type Embedder, ModelError } from "../../core/models/model.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import type { Services } from "../../core/services.ts";
import { backoffMs, MINUTE_MS, rest, SECOND_MS } from "../../core/time.ts";
import { ensureVectorIndex, storeVectors } from "./vectors.ts";

/** No Event asked for it, so only the total budget pays. */
const UNCAUSED: Cause = { journalId: "recall", eventId: "", payer: { trust: "admin" } };

type Request = { texts: string[]; signal: AbortSignal; cause?: Cause };

/** Without secrets, within the budgets and on record, as any call of a model. */
export async function embed(services: Services, embedder: Embedder, { texts, signal, cause = UNCAUSED }: Request) {
  const input = texts.map((text) => services.redact(text).toWellFormed());
  const most = { inputTokens: estimateTokens(input.join(" ")), cachedTokens: 0, outputTokens: 0 };
  const call = { tier: "embedding", model: embedder.model, most, signal };
  const { result } = await metered(services, cause, call, async () => {
    const { vectors, tokens } = await embedder.embed(input, signal);
    return { vectors, usage: { ...most, inputTokens: tokens || most.inputTokens } };
  });
  return result.vectors;
}

const BATCH = 32;
const TIMEOUT_MS = 2 * MINUTE_MS;
const FAILURES_BEFORE_ALERT = 5;
/** The rest is kept for answering people, however much there is to embed. */
const MAX_BUDGET_SHARE = 0.5;
const MIN_TEXT_LENGTH = 200;

type Pending = { id: number; text: string };

/** Embeds what is new, then what another model embedded, until the signal aborts. */
export async function keepEmbedded(services: Services, embedder: Embedder, signal: AbortSignal): Promise<void> {
  const { store, log } = services;
  const { model } = embedder;
  let indexed: number | undefined;

  async function embedBatch(): Promise<boolean> {
    const batch = await pendingFor(store.db, embedder);
    if (batch.length === 0 || !(await maySpend(services, model))) return false;
    const vectors = await vectorsOf(batch, (texts) =>
      embed(services, services.models.embedder ?? embedder, {
        texts,
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      }),
    );
    const dimensions = vectors.find(Boolean)?.length;
    if (dimensions && dimensions !== indexed) {
      indexed = dimensions;
      await ensureVectorIndex(store, model, dimensions).catch((err: unknown) =>
        log.warn({ err }, "Could not use pgvector. Have a superuser run CREATE EXTENSION vector, then restart"),
      );
    }
    const embedded = batch.map(({ id }, index) => ({ id, vector: vectors[index] }));
    await storeVectors(store.db, model, embedded);
    return batch.length === BATCH;
  }

  for (let failures = 0; !signal.aborted; ) {
    try {
      const hasMore = await embedBatch();
      failures = 0;
      if (hasMore) continue;
    } catch (err) {
      if (signal.aborted) return;
      log.warn({ err, model }, "Could not embed a batch; it will be tried again");
      if (++failures === FAILURES_BEFORE_ALERT) {
        const title = "The embedding model is failing, so recall goes by words alone";
        const evidence = err instanceof ModelError ? err.detail : String(err);
        await alertAdmins(services, { key: "embedding", title, evidence });
      }
    }
    await rest(failures ? backoffMs(failures) : SECOND_MS, signal);
  }
}

/** Two ranges, as an index cannot find "any other model". */
function pendingFor(db: Db, { model, embedsEverything }: Embedder): Promise<Pending[]> {
  return db.$queryRaw`
    SELECT id, text FROM unnest(${embedsEverything ? [false, true] : [false]}::boolean[]) AS bulk, LATERAL (
      (SELECT id, text FROM "Passage" WHERE "isBulk" = bulk AND "embeddedBy" < ${model}
        ORDER BY "embeddedBy", id LIMIT ${BATCH})
      UNION ALL
      (SELECT id, text FROM "Passage" WHERE "isBulk" = bulk AND "embeddedBy" > ${model}
        ORDER BY "embeddedBy", id LIMIT ${BATCH})
    ) AS pending LIMIT ${BATCH}`;
}

async function maySpend({ store, live }: Services, model: string): Promise<boolean> {
  if ((await store.db.pause.count()) > 0) return false;
  const price = live.policy.models.prices[model];
  if (price?.input === 0 && price.output === 0) return true;
  return (await listSpending(store.db, live.policy)).every(
    ({ budget, ceiling, tokens, usd }) =>
      budget !== "total" ||
      !ceiling ||
      (tokens <= ceiling.tokens * MAX_BUDGET_SHARE && usd <= (ceiling.usd ?? Infinity) * MAX_BUDGET_SHARE),
  );
}

/** One text that the model refuses must not hold up the rest. It is shortened, and at last goes without a vector. */
async function vectorsOf(batch: Pending[], send: (texts: string[]) => Promise<number[][]>) {
  let serverWorks: Promise<unknown> | undefined;
  async function attempt(texts: string[]): Promise<(number[] | undefined)[]> {
    try {
      return await send(texts);
    } catch (error) {
      if (!(error instanceof ModelError && ["invalid", "context_too_long"].includes(error.kind))) throw error;
      // A server that refuses everything is at fault itself, and this throws.
      await (serverWorks ??= send(["hello"]));
      const half = Math.floor(texts.length / 2);
      if (half > 0) return [...(await attempt(texts.slice(0, half))), ...(await attempt(texts.slice(half)))];
      const [text = ""] = texts;
      return text.length > MIN_TEXT_LENGTH ? attempt([text.slice(0, text.length / 2)]) : [undefined];
    }
  }
  return attempt(batch.map(({ text }) => text));
}
