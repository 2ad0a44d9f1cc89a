import type { Item } from "../../../../core/forge/forge.ts";
import type { ItemQuery } from "../../../../core/forge/search.ts";
import type { Place } from "../../../../core/places/places.ts";
import { timestamp } from "./payloads.ts";

const MAX_WORDS_LENGTH = 200;
const KINDS = { issue: "is:issue", pull: "is:pr", discussion: undefined };
const STATUSES = { passing: "success", failing: "failure", pending: "pending" };
const SORTS = {
  updated: "updated-desc",
  stalest: "updated-asc",
  newest: "created-desc",
  oldest: "created-asc",
  comments: "comments-desc",
  reactions: "reactions-desc",
};

/** Within quotation marks nothing is a qualifier or an operator. */
const quoted = (text: string): string => `"${text.replace(/["\\\s]+/g, " ").trim()}"`;

const person = (qualifier: string, login?: string) =>
  login && `${qualifier}:${login.replace(/^(.+)\[bot]$/, "app/$1").replace(/[^\w/-]/g, "")}`;

/** GitHub's ranges include their end. */
function range({ of, since, until }: NonNullable<ItemQuery["when"]>): string {
  return `${of}:${since ? timestamp(since.getTime()) : "*"}..${until ? timestamp(until.getTime() - 1) : "*"}`;
}

/** A query in GitHub's plain syntax, in which several repositories widen a search and all else narrows it. */
export function termsOf(places: Place[], kind: Item["kind"], query: ItemQuery): string {
  const { words = "", state, assignee, labels, milestone, reviewer, draft, ci, review, when } = query;
  const terms = [
    KINDS[kind],
    ...places.map(({ name }) => `repo:${name}`),
    state && `is:${state}`,
    person("author", query.author),
    assignee === null ? "no:assignee" : person("assignee", assignee),
    person("mentions", query.mentions),
    person(reviewer?.includes("/") ? "team-review-requested" : "review-requested", reviewer),
    person("reviewed-by", query.reviewedBy),
    ...(labels === null ? ["no:label"] : (labels ?? []).map((label) => `label:${quoted(label)}`)),
    ...(query.withoutLabels ?? []).map((label) => `-label:${quoted(label)}`),
    milestone === null ? "no:milestone" : milestone && `milestone:${quoted(milestone)}`,
    draft !== undefined && `draft:${draft}`,
    ci && `status:${STATUSES[ci]}`,
    review && `review:${review}`,
    when && range(when),
    `sort:${SORTS[query.order ?? "updated"]}`,
    ...(words.slice(0, MAX_WORDS_LENGTH).match(/[^\s"\\]+/g) ?? []).map(quoted),
  ];
  return terms.filter(Boolean).join(" ");
}
