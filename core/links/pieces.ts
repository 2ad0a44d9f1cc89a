import { splitMarkdown } from "../markdown/split.ts";
import type { Pausable } from "../pausable.ts";
import { allInert, askOfLinks, type IsAllowed, inertMarkdown } from "./inert.ts";

// Joining and cutting Markdown can turn code to prose, or part of a word to an address. What comes of checked text is
// therefore checked again, against the links that it had.

function linkedIn(pieces: string[]): IsAllowed {
  const live = new Set<string>();
  for (const piece of pieces) askOfLinks(piece, ({ href }) => Boolean(live.add(href)));
  return ({ href }) => live.has(href);
}

export const joinChecked = (pieces: string[]): string => inertMarkdown(pieces.join("\n\n"), linkedIn(pieces));

export function* splitChecked(markdown: string, fits: (part: string) => boolean): Pausable<string[]> {
  if (fits(markdown)) return [markdown];
  const isAllowed = linkedIn([markdown]);
  yield;
  const parts: string[][] = [];
  for (const part of yield* splitMarkdown(markdown, fits)) {
    const checked = inertMarkdown(part, isAllowed);
    parts.push(checked === part || fits(checked) ? [checked] : yield* splitMarkdown(allInert(part), fits));
    yield;
  }
  return parts.flat();
}
