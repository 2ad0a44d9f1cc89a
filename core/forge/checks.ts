import type { Place } from "../places/places.ts";

/** A repository's CI. */
export interface Checks {
  /** The latest attempt of each. */
  checks(place: Place, ref: string): Promise<Check[]>;
  /** Whether a workflow of this commit has jobs to come. One that waits for another, or for a person, is no check yet. */
  hasJobsToCome(place: Place, sha: string): Promise<boolean>;
  /** The attempts that later ones have replaced, by the id of the latest, newest first. */
  earlierAttempts(place: Place, ref: string, latest: Check[]): Promise<Map<string, Check[]>>;
  /** The job's log, or the check's own output where it has none, and the commit that it ran on. */
  checkLog(place: Place, checkId: string): Promise<CheckLog>;
  /** What it takes to run these checks again. One that cannot be yet is refused as `invalid`. */
  planRerun(place: Place, checks: Check[]): Promise<Rerun[]>;
}

/**
 * `state` is the conclusion once there is one, and the status before. A check with an `id` has a log, and is one of a
 * `group` that ran together: a workflow's run, or another service's suite.
 */
export type Check = { id?: string; group?: string; name: string; state: string; summary: string; url?: string };

/** `isOfAnyone`: its run was set off by something that anyone may have written, such as a comment. */
export type CheckLog = { text: string; sha: string; isOfAnyone: boolean };

/** One `job` of a workflow's run or else all that failed, as of that attempt; or another service's suite. */
export type Rerun = { name: string } & (
  | { run: string; attempt: number; job?: string }
  | { suite: string; url?: string }
);

export const isRed = (state: string): boolean => ["failure", "timed_out", "error", "startup_failure"].includes(state);
