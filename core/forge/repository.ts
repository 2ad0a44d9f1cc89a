/** Files, diffs and search. All but `resolve` take a full commit sha. Failures are `OutsideError`s. */
export interface Repository {
  /** The commit of a branch, a tag, a sha or `pull/N/head`; of the default branch when none is given. */
  resolve(ref?: string): Promise<string>;
  /** Every file's path. */
  files(sha: string): Promise<string[]>;
  /**
   * Undefined when there is no such file. A binary or oversized one is refused as `invalid`.
   * `sha` may also be "HEAD", which reads the default branch with no `resolve` first.
   */
  read(sha: string, path: string): Promise<string | undefined>;
  /** Many files at once, by their paths. One that `read` would refuse or miss is left out. */
  readAll(sha: string, paths: string[]): Promise<Map<string, string>>;
  /** A `path` that no file is in is refused as `invalid`. */
  search(sha: string, query: CodeQuery): Promise<Match[]>;
  /** Newest first. */
  commits(sha: string, query: CommitQuery): Promise<Commit[]>;
  commit(sha: string): Promise<Commit & { files: ChangedFile[] }>;
  permalink(sha: string, path: string, line?: number): string;
}

type CodeQuery = {
  /** A Perl-style regular expression. */
  pattern: string;
  /** Each is a file, a folder or a glob, which may have braces. */
  path?: string;
  exclude?: string;
  ignoreCase?: boolean;
  /** Gives each stretch that matches, in place of its line. */
  isMatchOnly?: boolean;
  limit: number;
};

export type Match = { path: string; line: number; text: string };

/** `since` is a full sha, whose own history is left out. */
export type CommitQuery = { words?: string; path?: string; author?: string; since?: string; limit: number };

export type Commit = { sha: string; author: string; date: Date; message: string; url: string };

export type ChangedFile = {
  path: string;
  previousPath?: string;
  status: "added" | "removed" | "modified" | "renamed";
  /** Its hunks, from the first `@@`. Absent for a binary file, a huge one or a bare rename. */
  patch?: string;
  /** It is text, and has no patch because of its size. */
  isTooLarge?: boolean;
};
