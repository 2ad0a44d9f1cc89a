import type { ModelErrorKind, Tier } from "../models/model.ts";
import type { Which } from "../models/settings.ts";
import type { Services } from "../services.ts";
import { showTime } from "../time.ts";

/** The failures that the next call will have too, whatever it asks. */
const LASTING: Partial<Record<ModelErrorKind, string>> = {
  authentication: "its key was refused",
  quota: "its quota is used up",
  unknown_model: "its server has no such model",
  unavailable: "its server did not answer",
};

export type LatestCall = { model: string; at: Date; fault?: string };

/** How a server last answered for a tier, unless another model or other settings are in use by now. */
export async function latestCall(
  { store, live, models }: Services,
  tier: Tier,
  server: Which = "first",
): Promise<LatestCall | undefined> {
  const isFallback = server === "fallback";
  const [call] = await store.db.read<{ model: string; at: Date; error: ModelErrorKind | null }>`
    SELECT model, "createdAt" AS at, error FROM "ModelCall"
    WHERE tier = ${tier} AND "isFallback" = ${isFallback} AND reservation IS NULL
      AND (error IS NULL OR error = ANY(${Object.keys(LASTING)}::text[]))
      AND "createdAt" > coalesce(
        (SELECT "updatedAt" FROM "StoredSettings" WHERE name = ${isFallback ? "fallback" : "model"}), '-infinity')
    ORDER BY "createdAt" DESC LIMIT 1`;
  const named = !isFallback && live.policy.models[tier];
  if (!call || !(named ? [named] : models.inUse(live.policy.models)).includes(call.model)) return;
  const { model, at, error } = call;
  if (!error) return { model, at };
  const source = named ? ` The policy names it, under models.${tier}.` : "";
  return { model, at, fault: `The latest call of ${model} failed, on ${showTime(at)}: ${LASTING[error]}.${source}` };
}
