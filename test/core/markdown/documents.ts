import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

/** mdast's reference parser, as a second opinion. */
export const referenceParse = (text) =>
  fromMarkdown(text, {
    extensions: [gfm()],
    mdastExtensions: [gfmFromMarkdown()],
  });

export const FAMILY = "👨‍👩‍👧‍👦";

const some = (arbitrary, maxLength) => fc.array(arbitrary, { minLength: 1, maxLength, size: "max" });
const joined = (arbitrary, maxLength, glue) => some(arbitrary, maxLength).map((items) => items.join(glue));
const indent = (text, first, rest) => first + text.replaceAll("\n", `\n${rest}`);

const word = fc.constantFrom("loom", "warp.", "snake_case", "a < b", "2 \\* 3", "织布机。", "e\u0301", FAMILY, "🇬🇧🇫🇷");
const words = joined(word, 6, " ");
const phrase = fc.oneof(
  words,
  fc.tuple(fc.constantFrom("*", "**", "~~", "`"), words).map(([mark, text]) => `${mark}x ${text} y${mark}`),
  words.map((text) => `[**x** ${text}](https://example.com/a_b)`),
  fc.constantFrom("![alt](a.png)", "https://example.com/x_y y"),
);
const line = joined(phrase, 4, " ");
const row = fc.tuple(line, words).map((cells) => `| ${cells.join(" | ")} |`);
const leaf = fc.oneof(
  joined(line, 3, "\n"),
  joined(line, 2, "\\\n"),
  words.map((text) => `## ${text}`),
  joined(fc.oneof(words, fc.constantFrom("", "  indented", "```")), 12, "\n").map((code) => `~~~ts\n${code}\n~~~`),
  joined(row, 4, "\n").map((rows) => `| Head | Tail |\n| :- | -: |\n${rows}`),
);
const container = (inner) =>
  fc.oneof(
    joined(inner, 3, "\n\n").map((text) => indent(text, "> ", "> ")),
    fc
      .tuple(fc.constantFrom("- ", "7. "), some(inner, 3))
      .map(([mark, items]) => items.map((item) => indent(item, mark, " ".repeat(mark.length))).join("\n")),
  );

export const documents = joined(fc.oneof(leaf, container(fc.oneof(leaf, container(leaf)))), 4, "\n\n");

const SIZE = 200_000;
const fill = (unit, size = SIZE) => unit.repeat(size / unit.length);

/** Texts that overflow the stack, or take quadratic time or room, in a careless parser or splitter. */
export const HOSTILE = {
  "nested quotes": `${fill(">")} end`,
  "nested lists": `${fill("- ")}end`,
  "nested emphasis": `${fill("*", SIZE / 2)}x${fill("*", SIZE / 2)} end`,
  "nested brackets": `${fill("[", SIZE / 2)}${fill("]", SIZE / 2)} end`,
  "unopened emphasis": `${fill("a* ")}end`,
  "tangled emphasis": `${fill("***a*b**_c_")} end`,
  "one word": `${fill("a")} end`,
  "one grapheme": `a${fill("\u0301")} end`,
  "a comment": `<!-- ${fill("a ")}end`,
  "a huge address": `[x](https://example.com/${fill("a")}) end`,
  "a header that fills a part": `| ${fill("a", 3980)} |\n| - |\n${fill("| row of words |\n")}| end |`,
  "a definition used over and over": `[a]: /${fill("a", 3000)}\n\n${fill("[a] ")}end`,
  "tables of missing cells": `${fill(`${fill("|a", 500)}\n${fill("|-", 500)}\n${fill("a\n", 500)}\n`)}end`,
};
