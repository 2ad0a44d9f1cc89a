import { codeBlock, codeSpan, paragraphs } from "../../../../core/text.ts";
import { BUILT_IN_RULES } from "../../../../policies/reasons.ts";
import type { Reply } from "./client.ts";
import { renderMarkdown } from "./markdown.ts";

const MAX_WIDTH = 100;

export const markdownOf = ({ kind, name = "", text }: Reply): string =>
  kind === "file" ? paragraphs(codeSpan(name), codeBlock(text)) : text;

export const render = (markdown: string): string =>
  renderMarkdown(markdown, Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH));

export function whyIgnored(rule: string): string {
  const reason = Object.hasOwn(BUILT_IN_RULES, rule) ? `: ${BUILT_IN_RULES[rule]}` : "";
  return `Heddle ignored that under the rule ${rule}${reason}.`;
}
