import fc from "fast-check";
import { expect, test } from "vitest";
import { renderMarkdown } from "../../apps/bot/commands/chat/markdown.ts";
import { harmless } from "../../core/terminal/output.ts";

test.each([
  ["# Title\n\nSome **bold** words that run on past the edge", "Title\n\nSome bold words that run on\npast the edge"],
  ["[the log](https://example.com/a/very/long/address)", "the log\n(https://example.com/a/very/long/address)"],
  ["9. one\n   - inner\n10. two", "9. one\n   • inner\n10. two"],
  ["> a `List<T>` and <b>\n>\n> more", "│ a List<T> and <b>\n│ \n│ more"],
  [
    "```\nif (a)\n  aVeryLongLine(that, is, never, wrapped)\n```",
    "  if (a)\n    aVeryLongLine(that, is, never, wrapped)",
  ],
  ["| a | n |\n|-|-:|\n| 日本 | 1 |\n| x | 20 |", "a      n\n────  ──\n日本   1\nx     20"],
  ["| a | b |\n|-|-|\n| a rather long cell | and one more of them |", "a: a rather long cell\nb: and one more of them"],
])("renders %j", (markdown, shown) => {
  expect(renderMarkdown(markdown, 30)).toBe(shown);
});

test("no control character reaches the terminal, wherever it hides", () => {
  const parts = [
    "\x1b[2J",
    "\x1b]0;x\x07",
    "\x9b",
    "\r",
    "\b",
    "\u202e",
    "&#x202e;",
    "&#13;",
    "%1b",
    "`",
    "\n```",
    "\n",
  ];
  const markup = ["[a](", "![", "](u)", ")", "<a ", ">", "<http://a/", "|", "\n|-|\n", "- ", "a"];
  const texts = fc.array(fc.constantFrom(...parts, ...markup), { maxLength: 20 }).map((each) => each.join(""));
  const property = fc.property(texts, (text) => {
    expect(renderMarkdown(text, 40).replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(JSON.parse(harmless(JSON.stringify(text)))).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
