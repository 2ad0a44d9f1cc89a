import type { Writer } from "../events/writers.ts";
import type { Place } from "../places/places.ts";

/** What a Session may wait for, besides a merge and CI. */
export interface Happenings {
  /** A pull request's reviews that stand, oldest first. */
  verdicts(place: Place, number: number): Promise<Verdict[]>;
  /** The latest releases that are no drafts, newest first. */
  published(place: Place): Promise<Published[]>;
}

export type Verdict = { state: string; sha?: string; url: string; reviewer: Writer["actor"] };

export type Published = { tag: string; url: string; at: Date; isPrerelease: boolean };
