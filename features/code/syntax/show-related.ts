import { estimateTokens } from "../../../core/models/tokens.ts";
import { counted, paragraphs } from "../../../core/text.ts";
import { inTurns } from "./candidates.ts";
import { type Excerpt, showExcerpt } from "./excerpt.ts";
import type { Related } from "./related.ts";

const MAX_USES = 6;

const startsIn = ({ file, span: [line] }: Excerpt, other: Excerpt) =>
  file === other.file && other.span[0] <= line && line <= other.span[1];

/** As much as fits of what the reader does not have before them. */
export function showRelated(related: Related[], isSeen: (path: string, line: number) => boolean, maxTokens: number) {
  const unseen = related.map((each) => ({
    ...each,
    excerpts: each.excerpts.filter(({ file, span }) => !isSeen(file.path, span[0])),
  }));
  const altered = unseen.filter((each) => each.as === "altered");
  const called = unseen.filter((each) => each.as === "called").flatMap(({ excerpts }) => excerpts);

  const chosen = new Set<Excerpt>();
  const isShown = (excerpt: Excerpt) => [...chosen].some((other) => startsIn(excerpt, other));
  let room = maxTokens;
  function choose(excerpts: Excerpt[], leaving: number): void {
    for (const excerpt of excerpts) {
      const tokens = estimateTokens(showExcerpt(excerpt));
      if (isShown(excerpt) || room - tokens < leaving) continue;
      chosen.add(excerpt);
      room -= tokens;
    }
  }
  const uses = inTurns(altered.map(({ excerpts }) => excerpts.slice(0, MAX_USES)));
  choose(uses, maxTokens * 0.4);
  choose(called, 0);
  choose(uses, 0);

  const show = (excerpts: Excerpt[]) => excerpts.filter((each) => chosen.has(each)).map(showExcerpt);
  const unused = altered.filter(({ excerpts, isAll }) => isAll && excerpts.length === 0).map(({ name }) => name);
  const definitions = show(called);
  return paragraphs(
    ...altered.map(({ name, path, how, excerpts }) => {
      const shown = show(excerpts);
      const left = excerpts.filter((each) => !isShown(each)).length;
      const heading = `### Uses of ${name}, which ${how} in ${path}`;
      return (
        shown.length + left > 0 &&
        [heading, ...shown, ...(left > 0 ? [`(${counted(left, "use")} not shown)`] : [])].join("\n")
      );
    }),
    unused.length > 0 &&
      `### Changed or gone, and not used beyond what the diff shows\n${[...new Set(unused)].join(", ")}`,
    definitions.length > 0 && ["### Definitions of what it newly calls", ...definitions].join("\n"),
  );
}
