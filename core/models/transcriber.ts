import { type OpenAI, toFile } from "openai";
import { z } from "zod";
import type { Log } from "../logs/log.ts";
import { createClient } from "./apis/client.ts";
import type { Transcriber } from "./model.ts";
import { retry } from "./retry.ts";
import type { TierSettings } from "./settings.ts";

const reply = z.object({
  text: z.string(),
  usage: z.object({ input_tokens: z.int(), output_tokens: z.int() }).optional().catch(undefined),
});

export function createTranscriber(settings: TierSettings, log: Log): Transcriber {
  const { model, timeoutMs } = settings;
  let client: Promise<OpenAI> | undefined;
  return {
    model,
    async transcribe({ name, mimeType, content }, signal) {
      async function once() {
        const file = await toFile(content, name, { type: mimeType });
        const { audio } = await (client ??= createClient(settings));
        const deadline = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
        return reply.parse(await audio.transcriptions.create({ model, file }, { signal: deadline }));
      }
      const { text, usage } = await retry(once, signal, settings, log);
      return {
        text: text.trim(),
        usage: usage && { inputTokens: usage.input_tokens, cachedTokens: 0, outputTokens: usage.output_tokens },
      };
    },
  };
}
