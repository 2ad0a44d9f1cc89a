import { type Audio, ModelError } from "../models/model.ts";
import type { Services } from "../services.ts";
import { type Cause, metered } from "./calls.ts";

/** A voice note takes at least 2,000 bytes a second, which is about ten tokens heard and four written. */
const BYTES_PER_TOKEN = { input: 200, output: 500 };

/** Within budgets and on record, as any call of a model is. */
export async function transcribe(services: Services, cause: Cause, audio: Audio, signal: AbortSignal): Promise<string> {
  const { transcriber } = services.models;
  if (!transcriber)
    throw new ModelError(
      "unconfigured",
      "no model for voice notes is set up yet",
      "Set HEDDLE_TRANSCRIPTION_BASE_URL.",
    );
  const most = {
    inputTokens: Math.ceil(audio.content.length / BYTES_PER_TOKEN.input),
    cachedTokens: 0,
    outputTokens: Math.ceil(audio.content.length / BYTES_PER_TOKEN.output),
  };
  const call = { tier: "transcription", model: transcriber.model, most, signal };
  const { result } = await metered(services, cause, call, async () => {
    const { text, usage = most } = await transcriber.transcribe(audio, signal);
    return { text, usage };
  });
  return result.text;
}
