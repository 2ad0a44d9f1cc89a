import type { Remote } from "./git-cache.ts";

/** The files of `parent` and `patch`, as commits on a branch. Made again, it finds them there, so it is safe to repeat. */
export type Push = {
  branch: string;
  parent: string;
  patch: Uint8Array;
  message: string;
  date: Date;
  /** Makes it a merge. This is the branch's head, and `parent` is what is merged into it. */
  tip?: string | null;
  /** Commits that it copies first, each with its author and message. */
  picks?: string[];
  /** The branch that it is bound for, whose rules it must meet too. */
  into?: string | null;
};

/**
 * `moved` says that the branch is not where the commit would follow on, and so was left alone.
 * `isUnsigned`: the service was asked to sign it, and has not.
 */
export type Pushed = { sha: string; isUnsigned?: true } | { moved: true };

/** What coding takes of one repository. Failures are `OutsideError`s. */
export interface Branches {
  defaultBranch(): Promise<string>;
  /** The head of each, by its name. */
  list(): Promise<Map<string, string>>;
  /** Whether a commit is in the history of one of them. The service also gives out those of forks. */
  contain(sha: string): Promise<boolean>;
  /** Those that make a pull request's change, oldest first: as they were merged, if they were, and without merges. */
  commitsOf(pull: number): Promise<string[]>;
  /** What `head` has changed since it parted from `base`, as a patch. Both are full shas. */
  diff(base: string, head: string): Promise<string>;
  /** Its token can only read, and only this repository. */
  remote(): Promise<Remote>;
  /** Commits as Heddle, with one of the Channel's own people as co-author. It never forces, and refuses the default branch. */
  push(push: Push, coAuthor?: string): Promise<Pushed>;
}
