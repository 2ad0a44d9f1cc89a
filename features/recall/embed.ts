import { type Cause, metered } from "../../core/budgets/calls.ts";
import type { Embedder } from "../../core/models/model.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import type { Services } from "../../core/services.ts";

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
