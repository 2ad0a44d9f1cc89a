import type { OpenAI } from "openai";
import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../config/settings.ts";
import { createClient } from "./apis/client.ts";
import { explain } from "./failure.ts";
import { inCatalogue } from "./figures/catalogue.ts";
import { type Embedder, ModelError } from "./model.ts";
import { apiKey, baseUrl, besideFast, type TierSettings } from "./settings.ts";

export const settingsSchema = z
  .object({
    HEDDLE_EMBEDDING_MODEL: z
      .string()
      .describe(
        "The embedding model, which turns on recall's search by meaning. After a change, everything is embedded again in the background. That waits while half of `budgets.total` is spent.",
      ),
    HEDDLE_EMBEDDING_BASE_URL: baseUrl.describe(
      "A separate server for embeddings, which is never sent the fast tier's key. Default: the fast tier's server.",
    ),
    HEDDLE_EMBEDDING_API_KEY: apiKey.describe(
      "The key for embeddings. Default: the fast tier's key, on that tier's server.",
    ),
    HEDDLE_EMBEDDING_SCOPE: z
      .enum(["handled", "everything"], "must be handled or everything")
      .describe(
        "`handled` embeds what Heddle acted on and wrote. `everything` adds chatter and Artifacts. Default: `handled`.",
      ),
  })
  .partial();

const reply = z.object({
  data: z.array(z.object({ index: z.number().optional(), embedding: z.array(z.number()).min(1) })),
  usage: z.object({ prompt_tokens: z.int().nullish() }).nullish(),
});

export function createEmbedder(env: Environment, fast?: TierSettings): Embedder | undefined {
  const given = parseSettings(settingsSchema, env);
  const { HEDDLE_EMBEDDING_MODEL: model, HEDDLE_EMBEDDING_BASE_URL: url, HEDDLE_EMBEDDING_API_KEY: key } = given;
  const [first] = Object.keys(given);
  if (!first) return;
  if (!model) throw new SettingError(`${first} is set, but no embedding model is: set HEDDLE_EMBEDDING_MODEL.`);
  if (!fast) throw new SettingError(`${first} needs a model that answers: set HEDDLE_STRONG_MODEL too.`);
  const server = besideFast(fast, "HEDDLE_EMBEDDING_", url, key);
  if (!server) {
    const provider = fast.plugin ? "a plugin's provider" : fast.preset.title;
    throw new SettingError(`${first} needs HEDDLE_EMBEDDING_BASE_URL, as ${provider} makes no embeddings.`);
  }
  const settings = { ...server, model };
  let client: Promise<OpenAI> | undefined;

  return {
    model,
    price: () => inCatalogue(settings, model).price,
    embedsEverything: given.HEDDLE_EMBEDDING_SCOPE === "everything",
    async embed(input, signal) {
      client ??= createClient(settings);
      try {
        // The SDK would ask for base64, which many servers ignore.
        const body = await (await client).embeddings.create({ model, input, encoding_format: "float" }, { signal });
        const { data, usage } = reply.refine((sent) => sent.data.length === input.length).parse(body);
        const vectors = data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => unit(embedding));
        return { vectors, tokens: usage?.prompt_tokens ?? undefined };
      } catch (error) {
        signal.throwIfAborted();
        const { kind, message, detail } = explain(error, settings);
        if (kind !== "invalid") throw new ModelError(kind, message, detail);
        throw new ModelError(kind, message, detail.replace("can call tools", "makes embeddings"));
      }
    },
  };
}

/** Rounded, as PostgreSQL refuses a number too small for a `real`. */
function unit(vector: number[]): number[] {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => Math.round((value / length) * 1e7) / 1e7);
}
