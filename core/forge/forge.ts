import type { Writer } from "../events/writers.ts";
import type { IncomingPlace, Place } from "../places/places.ts";
import type { IncomingThread } from "../threads/threads.ts";
import { type Choices } from "./choices.ts";
import type { ChangedFile, Repository } from "./repository.ts";

/** Issues, pull requests and checks. It checks no Audience: callers do. Failures are `OutsideError`s. */
export interface Forge extends Choices {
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
  pull(place: Place, number: number): Promise<Pull>;
  /** Fewer than the pull request's `fileCount` when the service lists no more. */
  changedFiles(place: Place, number: number): Promise<ChangedFile[]>;
  checks(place: Place, ref: string): Promise<Check[]>;
  /** The job's log, or the check's own output where it has none, and the commit that it ran on. */
  checkLog(place: Place, checkId: string): Promise<{ text: string; sha: string }>;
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

/** `state` is the conclusion once there is one, and the status before. `id` is absent where there is no log. */
export type Check = { id?: string; name: string; state: string; summary: string; url?: string };
