import type { Writer } from "../events/writers.ts";
import type { IncomingPlace, Place } from "../places/places.ts";
import type { IncomingThread } from "../threads/threads.ts";
import { type Checks } from "./checks.ts";
import { type Choices } from "./choices.ts";
import { type Releases } from "./releases.ts";
import type { ChangedFile, Repository } from "./repository.ts";
import { type Search } from "./search.ts";
import { type Verdicts } from "./verdicts.ts";

/** Issues, pull requests and checks. It checks no Audience: callers do. Failures are `OutsideError`s. */
export interface Forge extends Checks, Choices, Verdicts, Releases, Search {
  /** The repository as it is now, by `owner/name`; undefined where Heddle is not installed. */
  describe(name: string): Promise<IncomingPlace | undefined>;
  /** The same of many, less those that Heddle has left. */
  describeAll(places: Place[]): Promise<IncomingPlace[]>;
  /** Whether one of this Forge's people can read the repository. */
  canRead(actor: string, place: Place): Promise<boolean>;
  labels(place: Place): Promise<{ name: string; description: string }[]>;
  repository(place: Place): Repository;
  item(place: Place, number: number): Promise<Item>;
  /** Comments, reviews and review comments, oldest first. */
  remarks(place: Place, number: number): Promise<Remark[]>;
  /** Of a pull request, oldest first. */
  reviewThreads(place: Place, pull: Item): Promise<ReviewThread[]>;
  pull(place: Place, number: number): Promise<Pull>;
  /** Fewer than the pull request's `fileCount` when the service lists no more. */
  changedFiles(place: Place, number: number): Promise<ChangedFile[]>;
}

/** An issue, a pull request or a discussion. */
export type Item = {
  kind: "issue" | "pull" | "discussion";
  number: number;
  title: string;
  body: string;
  state: "open" | "closed" | "merged";
  author: string;
  writer: Writer;
  labels: string[];
  url: string;
  updatedAt: Date;
  thread: IncomingThread;
};

export type Pull = Item & {
  draft: boolean;
  base: { ref: string; sha: string };
  head: { ref: string; sha: string; isFork: boolean };
  fileCount: number;
};

export type Remark = {
  author: string;
  writer: Writer;
  text: string;
  url: string;
  sentAt: Date;
  path?: string;
  line?: number;
  /** In a discussion: the link of the comment that begins its chain. */
  replyTo?: string;
  /** Of Heddle's own comment on a finding. */
  findingId?: string;
  thumbs?: { up: number; down: number };
};

/** `id` is its first comment's. An outdated one's `line` is of the code as it was, which ends `hunk`. */
export type ReviewThread = {
  id: string;
  path: string;
  line?: number;
  startLine?: number;
  hunk: string;
  isOutdated: boolean;
  isResolved: boolean;
  remarks: Remark[];
  thread: IncomingThread;
};
