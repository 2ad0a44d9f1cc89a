import { createRenderer } from "../../../../core/channels/renderer.ts";
import { withLooseAsCode } from "../../../../core/links/loose.ts";
import { splitChecked } from "../../../../core/links/pieces.ts";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";
import { write } from "./markup.ts";

/** Of Discord's 2,000, the rest is for the mention of whom a message is to, or the dots of a draft. */
const MAX_LENGTH = 1975;
/** Longer Markdown is cut without first being rendered whole. */
const MAX_SOURCE_LENGTH = 10_000;

const render = (markdown: string) => write(withLooseAsCode(parseMarkdown(markdown.toWellFormed()))).trim();

const fits = (markdown: string) => markdown.length <= MAX_SOURCE_LENGTH && render(markdown).length <= MAX_LENGTH;

export const renderer = createRenderer(function* (markdown) {
  const parts: string[] = [];
  for (const part of yield* splitChecked(markdown, fits)) {
    parts.push(render(part));
    yield;
  }
  return parts.filter(Boolean);
});
