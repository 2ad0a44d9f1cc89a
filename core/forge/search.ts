import type { Place } from "../places/places.ts";
import type { Span } from "../time.ts";
import type { Item } from "./forge.ts";

export const ORDERS = ["updated", "stalest", "newest", "oldest", "comments", "reactions"] as const;

/** All that is given must hold. People are named by login, and null asks for those with none. */
export type ItemQuery = {
  kinds: Item["kind"][];
  words?: string;
  state?: Item["state"];
  author?: string;
  assignee?: string | null;
  mentions?: string;
  labels?: string[] | null;
  withoutLabels?: string[];
  milestone?: string | null;
  when?: Partial<Span> & { of: "created" | "updated" | "closed" };
  /** The rest are for pull requests. A review may be asked of a team too, as `owner/slug`. */
  reviewer?: string;
  reviewedBy?: string;
  draft?: boolean;
  ci?: Found["ci"];
  review?: Found["review"] | "none";
  /** Default: `updated`. */
  order?: (typeof ORDERS)[number];
  skip?: number;
  limit: number;
};

/** An Item, with how it stands. */
export type Found = Item & {
  createdAt: Date;
  comments: number;
  reactions: number;
  assignees: string[];
  milestone?: string;
  draft?: boolean;
  ci?: "passing" | "failing" | "pending";
  review?: "approved" | "changes_requested" | "required";
  /** Those whose review is awaited. A team is not named, since not everyone may know of it. */
  reviewers: string[];
  hasConflicts?: boolean;
  lines?: { added: number; removed: number };
  /** Of a discussion. */
  category?: string;
  isAnswered?: boolean;
};

export interface Search {
  /** Never from a repository but these, whatever the words say. Only the first 1,000 can be reached. */
  findItems(places: Place[], query: ItemQuery): Promise<{ items: Found[]; total: number }>;
}
