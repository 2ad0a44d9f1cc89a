import { expect, test } from "vitest";
import { renderer } from "../../../apps/bot/channels/discord/render.ts";

test.each([
  ["**bold**, *slanted* and ~~gone~~", "**bold**, *slanted* and ~~gone~~"],
  ["# Title", "## Title"],
  ["snake_case || List<T>", "snake\\_case \\|\\| List\\<T>"],
  ["<@2002> <#1> <t:1>", "\\<@2002> \\<#1> \\<t:1>"],
  ["[the fix](https://github.com/acme/api/pull/1)", "[the fix](<https://github.com/acme/api/pull/1>)"],
  ["- [x] done\n- [ ] next", "- ☑ done\n- ☐ next"],
  ["> one\n>> two", "> one\n> \n> two"],
])("%j is written in Discord's own Markdown", (markdown, shown) => {
  expect(renderer.partsOf(markdown)).toEqual([shown]);
});

test("a table is a grid while it is narrow, and then a list", () => {
  const table = (cell) => renderer.partsOf(`| Job | State |\n|---|---|\n| lint | ${cell} |`)[0];
  expect(table("red")).toMatch(/^```\nJob +State\n[- ]+\nlint +red\n```$/);
  expect(table("red ".repeat(20))).toMatch(/^- \*\*Job:\*\* lint · \*\*State:\*\* red/);
});

test.each(["a", "🙂", "_"])("an unbroken run of %s is split within the limit, and none of it is lost", (sign) => {
  const parts = renderer.partsOf(`x${sign.repeat(4500)}x`);
  for (const part of parts) expect(part.length <= 2000 && part.isWellFormed()).toBe(true);
  expect(parts.join("").split(sign)).toHaveLength(4501);
});
