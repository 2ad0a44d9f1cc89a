import type { Writer } from "../events/writers.ts";
import type { IncomingPlace, Place } from "../places/places.ts";
import type { IncomingThread } from "../threads/threads.ts";
import { type Checks } from "./checks.ts";
import { type Choices } from "./choices.ts";
import { type Happenings } from "./happenings.ts";
import type { ChangedFile, Repository } from "./repository.ts";

/** Issues, pull requests and checks. It checks no Audience: callers do. Failures are `OutsideError`s. */
export interface Forge extends Checks, Choices, Happenings {
  /** The repository as it is now, by `owner/name`; undefined where Heddle is not installed. */
  describe(name: string): Promise<IncomingPlace | undefined>;
  /** Whether one of this Forge's people can read the repository. */
  canRead(actor: string, place: Place): Promise<boolean>;
  labels(place: Place): Promise<{ name: string; description: string }[]>;
  repository(place: Place): Repository;
  /** Most recently updated first, and never from another repository, whatever the words say. */
  findItems(place: Place, query: ItemQuery): Promise<Item[]>;
  item(place: Place, number: number): Promise<Item>;
  /** Comments, reviews and review comments, oldest first. */
  discussion(place: Place, number: number): Promise<Remark[]>;
  /** Of a pull request, oldest first. */
  reviewThreads(place: Place, pull: Item): Promise<ReviewThread[]>;
  pull(place: Place, number: number): Promise<Pull>;
  /** Fewer than the pull request's `fileCount` when the service lists no more. */
  changedFiles(place: Place, number: number): Promise<ChangedFile[]>;
}

export type ItemQuery = {
  words?: string;
  kind?: "issue" | "pull";
  state?: "open" | "closed";
  label?: string;
  author?: string;
  limit: number;
};

/** An issue or a pull request. */
export type Item = {
  kind: "issue" | "pull";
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
