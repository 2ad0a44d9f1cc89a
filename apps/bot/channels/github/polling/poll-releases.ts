import type { z } from "zod";
import type { IncomingEvent } from "../../../../../core/events/event.ts";
import { releaseData, releaseEvents } from "../normalise-releases.ts";
import { type Feed, follow, originOf, type Poll } from "./feed.ts";

export function releases(poll: Poll): Promise<IncomingEvent[]> {
  const feed: Feed<z.infer<typeof releaseData>> = {
    path: "/releases",
    schema: releaseData.array(),
    changedAt: (row) => row.published_at ?? new Date(0),
  };
  return follow(poll, feed, (rows) =>
    rows.flatMap((row) => releaseEvents(row, originOf(poll, "published", row.author, feed.changedAt(row)))),
  );
}
