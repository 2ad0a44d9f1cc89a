import type { Nodes } from "mdast";
import { leaves, replaceWithin } from "../../../../core/markdown/within.ts";

/** The at sign of `@org/team`, however it or the rest is escaped. */
const TEAM_SIGN = /(?<![a-z\d])(?:@|&#0*64;|&#x0*40;|&commat;)(?=[\w-]*[/\\&])/gi;
const ZERO_WIDTH_SPACE = "\u200B";

const wordsOutsideLinks = (tree: Nodes) =>
  Array.from(leaves(tree, ["link"]), (node) => (node.type === "text" || node.type === "html" ? node.value : "")).join(
    "",
  );

/** Notifies no team. */
export const withoutTeamMentions = (markdown: string): string =>
  replaceWithin(markdown, TEAM_SIGN, wordsOutsideLinks, (sign) => sign + ZERO_WIDTH_SPACE);
