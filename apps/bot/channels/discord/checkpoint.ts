import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";

const PREFIX = "checkpoint:";

const schema = z.object({
  /** Nothing from before this is ever a request: Heddle was not there yet, or has since been restored. */
  beganAt: z.number(),
  /** All that was said until then is stored. */
  heardAt: z.number(),
  /** The Gateway's session, with the number of the last dispatch that is stored. */
  sessionId: z.string().optional(),
  resumeURL: z.string().optional(),
  sequence: z.number().optional(),
  intents: z.number().optional(),
});

/** Where the next process takes up listening. */
export type Checkpoint = z.infer<typeof schema>;

export const saveCheckpoint = (host: ChannelHost, botId: string, checkpoint: Checkpoint): Promise<void> =>
  host.save(PREFIX + botId, checkpoint);

export async function ensureCheckpoint(host: ChannelHost, botId: string, beganAt: number): Promise<Checkpoint> {
  const saved = schema.safeParse(await host.load(PREFIX + botId)).data;
  if (saved) return saved;
  const first = { beganAt, heardAt: beganAt };
  await saveCheckpoint(host, botId, first);
  return first;
}

export async function restartCheckpoints(host: ChannelHost, keys: string[], now: Date): Promise<void> {
  for (const key of keys) if (key.startsWith(PREFIX)) await host.save(key, { beganAt: +now, heardAt: +now });
}
