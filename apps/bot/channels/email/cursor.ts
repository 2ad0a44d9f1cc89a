import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import type { Mailbox } from "./settings.ts";

const PREFIX = "cursor:";

const cursorSchema = z.object({
  /** Mail from before Heddle first came is never taken. */
  since: z.number(),
  /** All that had arrived by then is taken, or is in `waiting`. */
  checkedAt: z.number(),
  validity: z.string().default(""),
  uid: z.number().default(0),
  /** UIDs up to `uid` that are still to take. */
  waiting: z
    .string()
    .default("")
    .transform((list) => list.split(" ").filter(Boolean).map(Number)),
});

export type Cursor = z.infer<typeof cursorSchema>;

/** IMAP counts whole seconds. */
function beginning(now: Date) {
  const since = new Date(now).setMilliseconds(0);
  return { since, checkedAt: since };
}

export async function ensureCursor(host: ChannelHost, { address }: Mailbox): Promise<Cursor> {
  const saved = await host.load(PREFIX + address);
  if (saved) return cursorSchema.parse(saved);
  const first = beginning(new Date());
  await host.save(PREFIX + address, first);
  return cursorSchema.parse(first);
}

export const saveCursor = (host: ChannelHost, { address }: Mailbox, cursor: Cursor): Promise<void> =>
  host.save(PREFIX + address, { ...cursor, waiting: cursor.waiting.join(" ") });

export async function restartCursors(host: ChannelHost, keys: string[], now: Date): Promise<void> {
  for (const key of keys.filter((each) => each.startsWith(PREFIX))) await host.save(key, beginning(now));
}
