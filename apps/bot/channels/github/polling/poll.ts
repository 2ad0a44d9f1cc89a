import type { IncomingEvent } from "../../../../../core/events/event.ts";
import type { Connection } from "../connection.ts";
import { isKind } from "../errors.ts";
import { loadCursor, saveCursor } from "./cursor.ts";
import type { Poll } from "./feed.ts";
import { commitResults, pushes, workflowRuns } from "./poll-commits.ts";
import { discussions } from "./poll-discussions.ts";
import { comments, issueEvents, issues, pulls, reviewComments } from "./poll-items.ts";
import { releases } from "./poll-releases.ts";

const BATCH = 100;

/** Later ones use what earlier ones found, and this order settles Events of the same second. */
const SOURCES: Record<string, (poll: Poll) => Promise<IncomingEvent[]>> = {
  pushes,
  issues,
  "pull requests": pulls,
  comments,
  "review comments": reviewComments,
  "issue events": issueEvents,
  discussions,
  "workflow runs": workflowRuns,
  "checks and statuses": commitResults,
  releases,
};

/** A source that fails is told to `warn`. It keeps its place, and the others go on. */
export async function pollRepository(
  { api, host, identity }: Connection,
  { place, memory, signal }: Pick<Poll, "place" | "memory" | "signal">,
  warn: (error: unknown, source: string) => void,
): Promise<void> {
  const repository = String(place.address.repository);
  const before = await loadCursor(host, repository);
  const drafts = { cursor: structuredClone(before), memory: new Map(memory), items: new Map(), pushers: new Map() };
  const poll = { ...drafts, client: api.of(place), log: host.log, slug: await identity.slug(), place, signal };

  const events: IncomingEvent[] = [];
  for (const [name, source] of Object.entries(SOURCES)) {
    try {
      events.push(...(await source(poll)));
    } catch (error) {
      warn(error, `the ${name}`);
      if (isKind(error, "unreachable")) break;
    }
  }

  events.sort((a, b) => a.sentAt.getTime() - b.sentAt.getTime());
  for (let start = 0; start < events.length && !signal.aborted; start += BATCH) {
    await host.receive(events.slice(start, start + BATCH));
  }
  signal.throwIfAborted();
  if (JSON.stringify(poll.cursor) !== JSON.stringify(before)) await saveCursor(host, repository, poll.cursor);
  memory.clear();
  for (const [path, known] of poll.memory) memory.set(path, known);
}
