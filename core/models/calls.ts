import { createId } from "../ids.ts";
import type { Services } from "../services.ts";
import { type Answer, ModelError, type ModelRequest, type Usage } from "./model.ts";

const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

export type Called = { answer: Answer; tokens: number; durationMs: number };

/** The one way to a model: secrets are kept out of the prompt, and the call is recorded however it ends. */
export async function callModel(
  { models, store, log, redact }: Services,
  cause: { journalId: string; eventId: string },
  request: ModelRequest,
): Promise<Called> {
  const { tier } = request;
  const { model } = models.limits(tier);
  const began = Date.now();

  async function record(usage: Usage, error?: string) {
    const call = { id: createId("modelCall"), ...cause, tier, model, ...usage, durationMs: Date.now() - began, error };
    await store.db.modelCall.createMany({ data: call });
    log.info(call, "Called a model");
    return call;
  }

  const messages = request.messages.map((message) => ({ ...message, text: redact(message.text) }));
  const { answer, usage } = await models.complete({ ...request, messages }).catch(async (error: unknown) => {
    await record(NO_USAGE, error instanceof ModelError ? error.kind : "interrupted");
    throw error;
  });
  const { durationMs } = await record(usage);
  return { answer, tokens: usage.inputTokens + usage.outputTokens, durationMs };
}
