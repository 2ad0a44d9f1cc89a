import type { Item } from "../../core/forge/forge.ts";
import type { Found } from "../../core/forge/search.ts";
import { counted, oneLine } from "../../core/text.ts";
import { dayOf, showTime } from "../../core/time.ts";

const REVIEWS = { approved: "approved", changes_requested: "changes requested", required: "needs an approval" };

type Fact = string | false | undefined;

export function headline({ number, kind, state, title, author, labels, updatedAt, url }: Item, more: Fact[] = []) {
  const facts = [
    `${state} ${kind === "pull" ? "pull request" : kind}`,
    `by ${author}`,
    `updated ${showTime(updatedAt)}`,
    ...more,
    labels.length > 0 && `labels: ${labels.join(", ")}`,
  ];
  return `#${number} ${oneLine(title, 200)} (${facts.filter(Boolean).join(", ")}) ${url}`;
}

/** What a maintainer needs, to decide whether it is theirs to act on. */
export function row(found: Found): string {
  const { draft, ci, review, reviewers, lines, assignees, milestone, comments, reactions, category, isAnswered } =
    found;
  const whileOpen = [
    draft && "draft",
    ci && `CI ${ci}`,
    review && REVIEWS[review],
    reviewers.length > 0 && `review asked of ${reviewers.join(" and ")}`,
    found.hasConflicts && "has conflicts",
  ];
  return headline(found, [
    `opened ${dayOf(found.createdAt)}`,
    ...(found.state === "open" ? whileOpen : []),
    lines && `+${lines.added} -${lines.removed}`,
    category && `in ${category}`,
    isAnswered !== undefined && (isAnswered ? "answered" : "unanswered"),
    assignees.length > 0 && `assigned to ${assignees.join(" and ")}`,
    milestone && `milestone ${milestone}`,
    comments > 0 && counted(comments, "comment"),
    reactions > 0 && counted(reactions, "reaction"),
  ]);
}
