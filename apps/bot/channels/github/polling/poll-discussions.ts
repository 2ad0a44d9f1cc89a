import { z } from "zod";
import type { IncomingEvent } from "../../../../../core/events/event.ts";
import { digest } from "../digest.ts";
import { readDiscussion } from "../discussions.ts";
import { ignoring } from "../errors.ts";
import { nodes } from "../graph-shapes.ts";
import { commentEvents, itemEvents } from "../normalise-items.ts";
import { time } from "../payloads.ts";
import { type Poll, SETTLING_MS, sinceOf } from "./feed.ts";
import { replay } from "./versions.ts";

const LIST = "discussions";
const MAX_DISCUSSIONS = 100;
const MAX_CHAINS = 300;
const LATEST = `query ($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
  discussions(first: ${MAX_DISCUSSIONS}, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number updatedAt } } } }`;

const latest = z.object({
  repository: z.object({ discussions: nodes(z.object({ number: z.int(), updatedAt: time })) }),
});

/** They have no REST list, and so no conditional request. GraphQL's quota is its own. */
export async function discussions(poll: Poll): Promise<IncomingEvent[]> {
  const { client, cursor, memory, signal } = poll;
  if (!(await client.holds({ discussions: "read" }))) return [];
  const now = Date.now();
  const since = sinceOf(cursor, cursor.newest[LIST] ?? 0, now);
  const { repository } = await client.query(LATEST, client.repository, latest, { signal });
  const recent = repository.discussions.filter(({ updatedAt }) => Number(updatedAt) >= since);
  const events: IncomingEvent[] = [];
  for (const row of recent)
    if (!memory.get(LIST)?.seen.has(digest(row))) events.push(...(await newsOf(poll, row.number, since)));
  const settled = recent.filter(({ updatedAt }) => Number(updatedAt) < now - SETTLING_MS);
  memory.set(LIST, { seen: new Set(settled.map((row) => digest(row))) });
  if (recent[0]) cursor.newest[LIST] = Number(recent[0].updatedAt);
  return events;
}

async function newsOf(poll: Poll, number: number, since: number): Promise<IncomingEvent[]> {
  const found = await readDiscussion(poll.client, number, MAX_CHAINS).catch(ignoring("not_found"));
  if (!found) return [];
  const { item, comments } = found;
  const changed = comments.filter(({ updated_at }) => Number(updated_at) >= since);
  return [
    ...(await replay(poll, [item], {
      since,
      action: "opened",
      tell: (row, changes, origin) => itemEvents(row, { changes }, origin),
    })),
    ...(await replay(poll, changed, {
      since,
      action: "created",
      tell: (row, changes, origin) => commentEvents(item, row, changes, origin),
    })),
  ];
}
