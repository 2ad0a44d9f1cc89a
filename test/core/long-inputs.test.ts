import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { renderer as slack } from "../../apps/bot/channels/slack/render.ts";
import { hunksBetween } from "../../core/diff.ts";
import { withinLimits } from "../../core/json.ts";
import { inertMarkdown } from "../../core/links/inert.ts";
import { parseMarkdown } from "../../core/markdown/parse.ts";
import { withPauses } from "../../core/pausable.ts";
import { onGitHub } from "../links/readers.ts";

test("other work is served while a long computation runs", async () => {
  let isServed = false;
  setImmediate(() => (isServed = true));
  function* untilServed() {
    for (const giveUpAt = Date.now() + 30_000; !isServed && Date.now() < giveUpAt; ) yield;
    return isServed;
  }
  expect(await withPauses(untilServed())).toBe(true);
});

test.each([
  ["lines", "> a\n".repeat(10_001)],
  ["items", "- a\n".repeat(7000)],
  ["cells", `${"|a".repeat(200)}\n${"|-".repeat(200)}\n${"|b\n".repeat(100)}`],
])("what follows too many %s is kept as text, and has no link", (_, many) => {
  const text = `${many}\n\n# Last [word](https://out.test/S)`;
  expect(JSON.stringify(parseMarkdown(text).children.at(-1))).toContain("# Last ");
  expect(onGitHub(inertMarkdown(text, () => false).slice(many.length))).toEqual([]);
});

test("what follows too many signs is kept as text", () => {
  const { children } = parseMarkdown(`*a*\n\n${"*b* ".repeat(10_000)}\n\n*c*`);
  expect(children.map((paragraph) => paragraph.children[0].type)).toEqual(["emphasis", "text", "text"]);
});

test("a long answer of nested lists loses no word", async () => {
  const words = Array.from({ length: 1200 }, (_, at) => `w${at}`);
  const text = words.map((word, at) => `${"  ".repeat(at % 40)}- ${word}\n`).join("");
  await slack.prepare(text);
  expect(slack.partsOf(text).flatMap(({ plain }) => plain.match(/w\d+/g))).toEqual(words);
});

test("JSON is refused past its limits", () => {
  const deep = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
  expect(withinLimits(deep(64))).toEqual(deep(64));
  expect(() => withinLimits(deep(100_000))).toThrow("nested more than 64 deep");
  expect(() => withinLimits(Array(50_000).fill(1))).toThrow("more than 50000 values");
});

test.each([3, 2000])("a diff of %i changed lines turns one text into the other", (count) => {
  const [before, after] = ["a\n".repeat(count), "b\n".repeat(count)];
  expect(applyPatch(before, hunksBetween(before, after))).toBe(after);
});
