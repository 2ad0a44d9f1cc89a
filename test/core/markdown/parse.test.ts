import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMarkdown } from "../../../core/markdown/parse.ts";
import { writeMarkdown } from "../../../core/markdown/write.ts";
import { documents, referenceParse } from "./documents.ts";

const comparable = (tree) =>
  JSON.parse(JSON.stringify(tree, (key, value) => (["position", "spread", "data"].includes(key) ? undefined : value)));

test("gives the tree that mdast's reference parser gives", () => {
  fc.assert(
    fc.property(documents, (text) => {
      expect(comparable(parseMarkdown(text))).toEqual(comparable(referenceParse(text)));
    }),
    { seed: 1, numRuns: 100 },
  );
});

const SAMPLES = [
  "- [x] done\n- [ ] **open**\n- [y] neither",
  "Title\r\n===\r\n\r\n    code\r\n\r\n---",
  "<details>\n<summary>More</summary>\n\nA <b>tag</b> &amp; README.md\n\n</details>",
  "```js title=a.js\nnever closed",
  '[a](<b c> "title") ![an *image*](é.png)',
  "",
  "\\# a \\*b\\* \\_c\\_ \\[d](e) \\<f> &amp;amp; \\![g](h) \\\\\n1\\. i\n\\- j\n\\===\n\\> k",
  "*a*_b_ **_c_** _**d**_ `` `e` `` [f](g\\(h)\n\n# i \\#",
  "| a \\| b | `c \\| d` |\n| :-: | - |\n| | e |",
];

test.each(SAMPLES)("reads %j as the reference parser does", (text) => {
  expect(comparable(parseMarkdown(text))).toEqual(comparable(referenceParse(text)));
});

test("what is written back means the same", () => {
  const meaning = (text) => comparable(referenceParse(text));
  fc.assert(
    fc.property(documents, (text) => {
      expect(meaning(writeMarkdown(parseMarkdown(text)))).toEqual(meaning(text));
    }),
    { seed: 2, numRuns: 100, examples: SAMPLES.map((text) => [text]) },
  );
});

test("resolves references and keeps footnotes as text", () => {
  expect(parseMarkdown("[docs][1][^a]\n\n[1]: /docs\n\n[^a]: Note").children).toMatchObject([
    { children: [{ type: "link", url: "/docs" }, { value: "[^a]" }] },
    { children: [{ value: "[^a]: Note" }] },
  ]);
});

test("tells a loose list from a tight one", () => {
  expect(parseMarkdown("- a\n- b\n\n1. a\n\n2. b").children).toMatchObject([{ spread: false }, { spread: true }]);
});
