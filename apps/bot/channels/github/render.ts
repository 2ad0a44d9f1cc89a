import { splitMarkdown } from "../../../../core/markdown/split.ts";
import { withoutTeamPings } from "./mention.ts";

/** GitHub takes 65,536 characters. The rest is room for a marker and a notice. */
const MAX_TEXT_LENGTH = 65_300;

/** Bodies that GitHub takes, and at least one. */
export function renderParts(markdown: string): [string, ...string[]] {
  const [first = "", ...rest] = splitMarkdown(withoutTeamPings(markdown), (part) => part.length <= MAX_TEXT_LENGTH);
  return [first, ...rest];
}

/** For a message that is edited in place, and so must stay one comment. */
export function renderOne(markdown: string): string {
  const [first, ...rest] = renderParts(markdown);
  return rest.length > 0 ? `${first}\n\n_Shortened to fit in one comment._` : first;
}
