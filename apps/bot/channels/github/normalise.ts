import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { Address, IncomingPlace } from "../../../../core/places/places.ts";
import { checkSuite, push, status, workflowRun } from "./normalise-commits.ts";
import {
  discussion,
  discussionComment,
  issueComment,
  issues,
  pullRequest,
  pullReview,
  pullReviewComment,
} from "./normalise-items.ts";
import { runPressed, suitePressed } from "./normalise-presses.ts";
import { mergeGroup } from "./normalise-queue.ts";
import { release } from "./normalise-releases.ts";
import { id, repository, text, time, user } from "./payloads.ts";
import { actorOf, CHANNEL, placeOf } from "./threads.ts";

export type Delivery = { id: string; name: string; payload: unknown };

export type Normalised = {
  /** Never empty, so that every delivery has a receipt. */
  events: IncomingEvent[];
  joined?: IncomingPlace[];
  left?: Address[];
  /** Why a payload could not be read. */
  fault?: unknown;
};

/** What every webhook from a repository tells. */
export type Origin = {
  slug: string;
  action: string;
  /** The webhook's id, which a redelivery keeps. */
  delivery?: string;
  place: IncomingPlace;
  /** The fields of an Event that the sender caused just now. */
  base: Pick<IncomingEvent, "channel" | "actor" | "sentAt">;
};

const READERS = new Map<string, (payload: unknown, origin: Origin) => IncomingEvent[]>([
  ["issues", issues],
  ["issue_comment", issueComment],
  ["discussion", discussion],
  ["discussion_comment", discussionComment],
  ["pull_request", pullRequest],
  ["pull_request_review", pullReview],
  ["pull_request_review_comment", pullReviewComment],
  ["push", push],
  ["release", release],
  ["workflow_run", workflowRun],
  ["check_run", runPressed],
  ["check_suite", (payload, origin) => (origin.action === "rerequested" ? suitePressed : checkSuite)(payload, origin)],
  ["status", status],
  ["merge_group", mergeGroup],
]);

const envelope = z.object({ action: text, sender: user }).catch({ action: "", sender: { login: "ghost" } });
const fromRepository = z.object({ repository, installation: z.object({ id }).nullish() });
const fromInstallation = z.object({
  installation: z.object({ id, updated_at: time.nullish() }),
  repositories: z.array(repository).nullish(),
  repositories_added: z.array(repository).nullish(),
  repositories_removed: z.array(z.object({ id })).nullish(),
});

/** Never throws: what it does not know or cannot read becomes an Event of no Thread. */
export function normalise({ id, name, payload }: Delivery, slug: string): Normalised {
  const { action, sender } = envelope.parse(payload);
  const base = { channel: CHANNEL, actor: actorOf(sender, slug), sentAt: new Date() };
  const text = `GitHub sent ${action ? `${name}.${action}` : name}.`;
  const other: IncomingEvent = { ...base, key: `${CHANNEL}:delivery:${id}`, kind: "other", text };
  try {
    if (name === "installation" || name === "installation_repositories") {
      return { events: [{ ...other, kind: "installation" }], ...installationChange(payload, action) };
    }
    if (name === "repository") {
      const place = placeIn(payload);
      const left = [{ repository: place.address.repository ?? null }];
      return { events: [other], ...(action === "deleted" ? { left } : { joined: [place] }) };
    }
    const events = READERS.get(name)?.(payload, { slug, action, delivery: id, place: placeIn(payload), base }) ?? [];
    return { events: events.length > 0 ? events : [other] };
  } catch (fault) {
    return { events: [other], fault };
  }
}

function placeIn(payload: unknown): IncomingPlace {
  const { repository, installation } = fromRepository.parse(payload);
  return placeOf(repository, installation?.id);
}

function installationChange(payload: unknown, action: string): Pick<Normalised, "joined" | "left"> {
  const { installation, repositories, repositories_added, repositories_removed } = fromInstallation.parse(payload);
  if (action === "deleted") return { left: [{ installation: installation.id }] };
  // These short accounts of a repository have no time of their own.
  const updated_at = installation.updated_at ?? new Date();
  return {
    joined: (repositories ?? repositories_added)?.map((added) => placeOf({ ...added, updated_at }, installation.id)),
    left: repositories_removed?.map((removed) => ({ installation: installation.id, repository: removed.id })),
  };
}
