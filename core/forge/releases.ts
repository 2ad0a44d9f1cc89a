import type { Writer } from "../events/writers.ts";
import type { Place } from "../places/places.ts";
import type { Item } from "./forge.ts";

/** A draft has no `publishedAt`, and its tag need not exist yet. */
export type Release = {
  tag: string;
  title: string;
  text: string;
  writer: Writer;
  url: string;
  /** Where publishing it makes its tag, if that is new. */
  branch: string;
  isPrerelease: boolean;
  publishedAt?: Date;
};

export interface Releases {
  /** The latest 300, newest first. It includes drafts, which only those who can write there may see. */
  releases(place: Place): Promise<Release[]>;
  /** The latest 100, by the date of their commits. */
  tags(place: Place): Promise<string[]>;
  /** The pull request that each of these commits was merged with, if any. */
  pullsOf(place: Place, shas: string[]): Promise<Map<string, Item>>;
}

/** People write "2.3" for v2.3.0. */
export const versionOf = (tag: string): string => tag.replace(/^v(?=\d)/i, "").replace(/(?:\.0)+$/, "");
