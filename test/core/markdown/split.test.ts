import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { splitMarkdown } from "../../../core/markdown/split.ts";
import { atOnce } from "../../../core/pausable.ts";
import { documents, FAMILY, HOSTILE, referenceParse } from "./documents.ts";

const within = (limit) => (part) => part.length <= limit;
const split = (text, limit) => atOnce(splitMarkdown(text, within(limit)));
const segmenter = new Intl.Segmenter();

/** Each visible grapheme, with all that encloses it. A table's header, which parts repeat, is left out. */
function seen(node, around = "") {
  const here = `${around}/${node.type}${node.lang ?? node.url ?? node.depth ?? ""}`;
  if (node.type === "table") expect(node.children[0].children[0].children[0].value).toMatch(/^H/);
  if (node.children) return node.children.slice(node.type === "table" ? 1 : 0).flatMap((child) => seen(child, here));
  const graphemes = [...segmenter.segment(node.value ?? node.alt ?? "")].map(({ segment }) => segment);
  return graphemes.filter((grapheme) => grapheme.trim()).map((grapheme) => `${here} ${grapheme}`);
}

test("any document splits into parts that fit, with each grapheme whole, in order and in its own markup", () => {
  fc.assert(
    fc.property(documents, fc.integer({ min: 160, max: 600 }), (text, limit) => {
      const parts = split(text, limit);
      expect(parts.every(within(limit))).toBe(true);
      expect(parts.flatMap((part) => seen(referenceParse(part)))).toEqual(seen(referenceParse(text)));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a jumble of markup splits into parts that fit, with no letter lost", () => {
  const pieces = [..."*_`~[]\\<!#>-&\n\t xyz".split(""), "\n\n", "\n- ", "\n> ", "**", "😀"];
  const letters = (text) => text.replace(/&#x\w+;/g, (code) => referenceParse(code).children[0].children[0].value);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 200, size: "max" }), (jumble) => {
      const text = jumble.join("").replace(/```|~~~/g, "");
      const parts = split(text, 40);
      expect(parts.every((part) => part.length <= 40 && part.isWellFormed())).toBe(true);
      expect(letters(parts.join("")).match(/[xyz😀]/gu)).toEqual(text.match(/[xyz😀]/gu));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["nothing that fits", "*  odd   _style_\n", 20, ["*  odd   _style_\n"]],
  ["between paragraphs", "One two three.\n\nFour. Five six seven.", 25, ["One two three.", "Four. Five six seven."]],
  ["between sentences", "One two three. Four five six.", 22, ["One two three.", "Four five six."]],
  ["before a heading", "One two three.\n\n# Four\n\nFive six.", 26, ["One two three.", "# Four\n\nFive six."]],
  ["before a link", "Read all of [the long page](/p)", 28, ["Read all of", "[the long page](/p)"]],
  ["code, keeping indents", "```py\nif a:\n  b()\n```", 16, ["```py\nif a:\n```", "```py\n  b()\n```"]],
  ["a numbered list", "1. one\n2. two\n3. three", 16, ["1. one\n2. two", "3. three"]],
  ["bold in a quote", "> **one two three four**", 17, ["> **one two**", "> **three four**"]],
  ["a table", "| h |\n| - |\n| a |\n| b |", 20, ["| h |\n| - |\n| a |", "| h |\n| - |\n| b |"]],
  ["between emoji", FAMILY.repeat(3), 30, [FAMILY.repeat(2), FAMILY]],
])("cuts %s", (_name, text, limit, parts) => {
  expect(split(text, limit)).toEqual(parts);
});

test("asks whether a part fits only a few times for each", () => {
  const fits = vi.fn(within(4000));
  const parts = atOnce(splitMarkdown("A sentence with **some** words in it.\n\n".repeat(2000), fits));
  expect(parts.length).toBeLessThan(23);
  expect(fits.mock.calls.length).toBeLessThan(parts.length * 9);
});

test.each(Object.keys(HOSTILE))("delivers the whole of %s", (name) => {
  const parts = split(HOSTILE[name], 4000);
  expect(parts.every(within(4000))).toBe(true);
  expect(parts.length).toBeLessThan(1000);
  expect(parts.at(-1)).toContain("end");
});

test("refuses a limit that nothing fits", () => {
  expect(() => split("word", 0)).toThrow("no room");
});
