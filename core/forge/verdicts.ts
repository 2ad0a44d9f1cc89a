import type { Writer } from "../events/writers.ts";
import type { Place } from "../places/places.ts";

type Verdict = { state: string; sha?: string; url: string; reviewer: Writer["actor"] };

export interface Verdicts {
  /** A pull request's reviews that stand, oldest first. */
  verdicts(place: Place, number: number): Promise<Verdict[]>;
}
