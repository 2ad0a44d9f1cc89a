import type { Remote } from "./git-cache.ts";

/** One commit on top of `parent`. The same values make the same commit, which is why a push is safe to repeat. */
export type Push = { branch: string; parent: string; patch: Uint8Array; message: string; date: Date };

/** `moved` says that the branch is not where the commit would follow on, and so was left alone. */
export type Pushed = { sha: string } | { moved: true };

/** What coding takes of one repository. Failures are `OutsideError`s. */
export interface Branches {
  defaultBranch(): Promise<string>;
  /** Whether a commit is in the history of one of them. The service also gives out those of forks. */
  contain(sha: string): Promise<boolean>;
  /** Its token can only read, and only this repository. */
  remote(): Promise<Remote>;
  /** Commits as Heddle, with one of the Channel's own people as co-author. It never forces, and refuses the default branch. */
  push(push: Push, coAuthor?: string): Promise<Pushed>;
}
