import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { Origin } from "./normalise.ts";
import { id, time, user } from "./payloads.ts";
import { repositoryThread } from "./threads.ts";

export const releaseData = z.object({
  id,
  tag_name: z.string(),
  html_url: z.string(),
  prerelease: z.boolean(),
  author: user,
  /** A draft has none. */
  published_at: time.nullish(),
});

export const release = (payload: unknown, origin: Origin): IncomingEvent[] =>
  origin.action === "published" ? releaseEvents(z.object({ release: releaseData }).parse(payload).release, origin) : [];

export function releaseEvents(data: z.infer<typeof releaseData>, { place, base }: Origin): IncomingEvent[] {
  const { id, tag_name: tag, html_url: url, prerelease, published_at: sentAt } = data;
  if (!sentAt) return [];
  const text = `Published the ${prerelease ? "pre-release" : "release"} ${tag}.`;
  return [
    { ...base, key: `${place.id}:release:${id}`, kind: "release", thread: repositoryThread(place), text, url, sentAt },
  ];
}
