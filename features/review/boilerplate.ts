import { posix } from "node:path";
import type { Sources } from "./change.ts";

const PROCESS_HEADING =
  /conduct|licen[cs]|\bCLA\b|\bDCO\b|certificate|\bsign|legal|issue|\bbugs?\b|report|feature request|question|help\b|communi|contact|thank|welcome|contents|getting started|set ?up|setting up|install|prerequisite|environment|running|building|fork|clon|branch|commit|pull request|\bPRs?\b|submit|releas|translat|governance|ways to|first/i;
const CODE_HEADING = /style|convention|standard|design|architecture|checklist|writing|coding|rules/i;
const PROCESS_TEXT =
  /thanks? (?:you )?for|welcome|code of conduct|licen[cs]e agreement|\bCLA\b|signed-off-by|good first issue|\bfork (?:the|this)|git (?:clone|checkout|push)|(?:open|file|create) an issue|mailing list|discord|stack ?overflow/i;
/** A fenced block, a heading or a paragraph. */
const BLOCK = /^```.*?^```|^#{1,6} [^\n]*|(?:^(?!```|#{1,6} )[^\n]+\n?)+/gms;
const NOWHERE = Number.POSITIVE_INFINITY;

/** What a guide for contributors says of the code, without how to join, set up and send a patch. */
function aboutCode(lines: string[]): string[] {
  const blocks = lines.join("\n").match(BLOCK) ?? [];
  const kept: string[] = [];
  let heading = "";
  let skippedDepth = NOWHERE;
  for (const [index, block] of blocks.entries()) {
    const depth = /^#+(?= )/.exec(block)?.[0].length;
    if (depth) {
      heading = block;
      const isCode = CODE_HEADING.test(block) && !/commit/i.test(block);
      if (isCode || depth <= skippedDepth) skippedDepth = NOWHERE;
      const isTitle = index === 0 && depth === 1;
      if (!isCode && !isTitle && PROCESS_HEADING.test(block)) skippedDepth = Math.min(skippedDepth, depth);
    } else if (skippedDepth === NOWHERE) {
      const items = block.trim().split(/\n(?=[-*] |\d+\. )/);
      const rest = items.filter((item) => !PROCESS_TEXT.test(item));
      if (rest.length === 0) continue;
      kept.push(heading, ...rest);
      heading = "";
    }
  }
  return kept.filter(Boolean);
}

/** For a reviewer. Whoever writes a change needs the rest too. */
export const withoutBoilerplate =
  (sources: Sources): Sources =>
  async (path) =>
    posix.basename(path) === "CONTRIBUTING.md" ? aboutCode(await sources(path)) : sources(path);
