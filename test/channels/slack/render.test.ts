import fc from "fast-check";
import { expect, test } from "vitest";
import { renderParts } from "../../../apps/bot/channels/slack/render.ts";
import { documents, HOSTILE, referenceParse } from "../../core/markdown/documents.ts";
import { contentFault, shown } from "../../support/slack/blocks.ts";

const elementsOf = (markdown) => JSON.parse(JSON.stringify(renderParts(markdown)[0].styled.blocks[0].elements));
const text = (words, style?) => ({ type: "text", text: words, style });
const bodiesOf = (parts) => parts.flatMap(({ styled, unstyled }) => [styled, unstyled]);
const faultsOf = (parts) => bodiesOf(parts).flatMap((body) => contentFault(body, 4000) ?? []);

test("styles, links and code become rich text, and other signs stay as they are", () => {
  expect(
    elementsOf("# Hi\n\n2 * 3 * 4 ~~`a<T>`~~ [docs](https://example.com/a) [here](./a.ts)\n\n```ts\na && b\n```"),
  ).toEqual([
    {
      type: "rich_text_section",
      elements: [
        text("Hi", { bold: true }),
        text("\n\n"),
        text("2 * 3 * 4 "),
        text("a<T>", { strike: true, code: true }),
        text(" "),
        { type: "link", text: "docs", url: "https://example.com/a" },
        text(" "),
        text("here"),
        text(" (./a.ts)"),
      ],
    },
    { type: "rich_text_preformatted", elements: [text("a && b")] },
  ]);
});

test("lists keep their numbers and depth, and a table is drawn", () => {
  const [{ styled }] = renderParts("3. one\n   - [x] inner\n4. two\n\n| File | Lines |\n| - | -: |\n| a.ts | 7 |");
  expect(styled.text).toBe("3. one\n  • ☑ inner\n4. two\nFile | Lines\n---- | -----\na.ts |     7");
});

test.each(["<!channel>", "<!here|here>", "<!subteam^S1>", "<@U0ADA>", "<#C1>"])(
  "%s is shown, and mentions nobody",
  (ping) => {
    const spelt = ping.replace("<", "&lt;");
    const parts = renderParts(
      `a ${ping} ${spelt} \`${ping}\` [${ping}](https://example.com)\n\n\`\`\`\n${ping}\n\`\`\``,
    );
    expect(shown(parts[0].styled).split(ping)).toHaveLength(6);
    expect(JSON.stringify(bodiesOf(parts))).not.toMatch(/<[!@#]/);
  },
);

const wordsOf = (node) => node.children?.map(wordsOf).join("") ?? node.value ?? node.alt ?? "";
const signsOf = (words) => words.replace(/\s/g, "");

/** What of `wanted` is not in `got`, in order. Parts add a table's header, and its rules. */
function missing(wanted, got) {
  let found = 0;
  for (let index = 0; index < got.length; index++) if (got[index] === wanted[found]) found++;
  return wanted.slice(found, found + 40);
}

test("any Markdown splits into parts that Slack takes, with no text lost", () => {
  let mostParts = 0;
  const long = fc.array(documents, { minLength: 1, maxLength: 8 }).map((each) => each.join("\n\n"));
  const property = fc.property(long, (source) => {
    // Numbered, so that no word can stand in for another.
    let count = 0;
    const markdown = source.replaceAll("loom", () => `loom${count++}z`);
    const parts = renderParts(markdown);
    mostParts = Math.max(mostParts, parts.length);
    expect(faultsOf(parts)).toEqual([]);
    const wanted = signsOf(wordsOf(referenceParse(markdown)));
    for (const form of ["styled", "unstyled"]) {
      const got = parts.map((part) => shown(part[form])).join("\n");
      expect(missing(wanted, signsOf(got))).toBe("");
      expect(got.match(/loom\d+z/g)).toEqual(markdown.match(/loom\d+z/g));
    }
  });
  fc.assert(property, { seed: 4, numRuns: 40 });
  expect(mostParts).toBeGreaterThan(3);
});

test("any jumble of signs gives parts that Slack takes", () => {
  const signs = [
    ..."*_`~<>[]()!#|&\\-@ \n".split(""),
    "```",
    "\n\n",
    "1. ",
    "- ",
    "> ",
    "a",
    "\ud83d",
    "https://",
    "&#0;",
  ];
  const jumble = fc.string({ unit: fc.constantFrom(...signs), maxLength: 40, size: "max" });
  fc.assert(
    fc.property(jumble, (markdown) => faultsOf(renderParts(markdown)).length === 0),
    { seed: 4, numRuns: 1000 },
  );
});

test.each(["nested lists", "one word", "one grapheme", "a comment", "a huge address", "a header that fills a part"])(
  "%s is delivered to its end",
  (name) => {
    const parts = renderParts(HOSTILE[name]);
    expect(faultsOf(parts)).toEqual([]);
    expect(shown(parts.at(-1).styled)).toContain("end");
  },
);
