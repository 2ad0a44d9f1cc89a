import type { Nodes } from "mdast";
import { parseMarkdown } from "./parse.ts";

export const MAX_QUOTE_LENGTH = 600;
const MIN_QUOTE_LENGTH = 4;
const MAX_SEARCHED_LENGTH = 20_000;

const QUOTATION = /"[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»|「[^「」]*」|(?<![\p{L}\p{N}])['‘][^'‘’]*['’](?![\p{L}\p{N}])/gu;
const HTML_QUOTATION = /<(?:blockquote|q)[\s>]/i;

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

/** Its letters and digits, so that a copy may differ in case, spacing and markup. */
export const lettersAndDigits = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function inline(node: Nodes): string {
  if (node.type === "inlineCode") return `\`${node.value}\``;
  if (node.type === "text") return node.value;
  if (node.type === "delete") return "";
  return "children" in node ? node.children.map(inline).join("") : " ";
}

function ownParagraphs(node: Nodes): string[] {
  if (node.type === "paragraph" || node.type === "heading") return [inline(node).replace(/\s+/g, " ").trim()];
  return "children" in node && node.type !== "blockquote" ? node.children.flatMap(ownParagraphs) : [];
}

/** What its author wrote in a message: no block quote, forwarded text, code block or hidden comment. */
export function ownWords(markdown: string): string[] {
  const [before = ""] = markdown.slice(0, MAX_SEARCHED_LENGTH).split(HTML_QUOTATION);
  return ownParagraphs(parseMarkdown(before)).filter(Boolean);
}

/** No sentence ends inside quotation marks, so what is quoted never parts from whoever is said to have said it. */
function sentencesOf(paragraph: string): string[] {
  const masked = paragraph.replace(QUOTATION, (quotation) => "X".repeat(quotation.length));
  return Array.from(segmenter.segment(masked), ({ index, segment }) =>
    paragraph.slice(index, index + segment.length).trim(),
  );
}

/**
 * The author's whole sentences in which `quote` occurs, so that "deploy on Fridays" cannot be cut from
 * "Never deploy on Fridays". Undefined where it is not among their own words.
 */
export function findQuote(markdown: string, quote: string): string | undefined {
  const wanted = lettersAndDigits(ownWords(quote).join(" "));
  const paragraphs = ownWords(markdown);
  const quotations = paragraphs.flatMap((paragraph) => paragraph.match(QUOTATION) ?? []);
  if (wanted.length < MIN_QUOTE_LENGTH || quotations.some((each) => lettersAndDigits(each).includes(wanted))) return;

  const sentences = paragraphs.flatMap(sentencesOf);
  const start = sentences.map(lettersAndDigits).join("").indexOf(wanted);
  if (start < 0) return;
  let at = 0;
  const covering = sentences.filter((sentence) => {
    const from = at;
    at += lettersAndDigits(sentence).length;
    return from < start + wanted.length && at > start;
  });
  const found = covering.join(" ");
  return found.length <= MAX_QUOTE_LENGTH ? found : undefined;
}
