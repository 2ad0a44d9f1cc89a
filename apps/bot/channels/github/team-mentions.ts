import type { Nodes } from "mdast";
import { leaves, replaceWithin } from "../../../../core/markdown/within.ts";

/** The at sign of `@org/team`, however it or the rest is escaped. */
const TEAM_SIGN = /(?<![a-z\d])(?:@|&#0*64;|&#x0*40;|&commat;)(?=[\w-]*[/\\&])/gi;
const ANY_SIGN = /(?<![a-z\d])(?:@|&#0*64;|&#x0*40;|&commat;)(?=[\w&\\])/gi;
/** A text that names more people notifies none of them. */
const MAX_NAMES = 10;
const ZERO_WIDTH_SPACE = "\u200B";

const wordsOutsideLinks = (tree: Nodes) =>
  Array.from(leaves(tree, ["link"]), (node) => (node.type === "text" || node.type === "html" ? node.value : "")).join(
    "",
  );

/** Notifies no team, and no crowd. */
export function withoutTeamMentions(markdown: string): string {
  const hushed = (signs: RegExp) =>
    replaceWithin(markdown, signs, wordsOutsideLinks, (sign) => sign + ZERO_WIDTH_SPACE);
  if ((markdown.match(ANY_SIGN)?.length ?? 0) <= MAX_NAMES) return hushed(TEAM_SIGN);
  const quiet = hushed(ANY_SIGN);
  const names = new Set(quiet.toLowerCase().match(/\u200B[\w&#;\\-]+/g));
  return names.size > MAX_NAMES ? quiet : hushed(TEAM_SIGN);
}
