import { z } from "zod";
import type { ChannelHost } from "../../../../../core/channels/channel.ts";

const schema = z.object({
  /** Nothing from before this time is news. Like every time here, it is in milliseconds by GitHub's clock. */
  from: z.number(),
  /** The time of the newest row that has been stored, for each list. */
  newest: z.record(z.string(), z.number()).default({}),
  /** Of the open pull requests, by number. Absent until they have been listed once. */
  heads: z.record(z.string(), z.string()).optional(),
  /** Recent commits, whose checks and statuses are asked for. Oldest first. */
  watched: z.array(z.object({ sha: z.string(), at: z.number(), branch: z.string().optional() })).default([]),
});
const saved = z.object({ json: z.string() });

/** How far a repository has been read. */
export type Cursor = z.infer<typeof schema>;

const PREFIX = "cursor:";

const keyOf = (repository: string) => PREFIX + repository;

export const loadCursor = async (host: ChannelHost, repository: string): Promise<Cursor> =>
  schema.parse(JSON.parse(saved.parse(await host.load(keyOf(repository))).json));

export const saveCursor = (host: ChannelHost, repository: string, cursor: Cursor): Promise<void> =>
  host.save(keyOf(repository), { json: JSON.stringify(cursor) });

export const beginCursor = (host: ChannelHost, repository: string, from: number): Promise<void> =>
  saveCursor(host, repository, schema.parse({ from }));

export async function restartCursors(host: ChannelHost, keys: string[], now: Date): Promise<void> {
  for (const key of keys) if (key.startsWith(PREFIX)) await beginCursor(host, key.slice(PREFIX.length), now.getTime());
}
