import { expect, test } from "vitest";
import { askIn } from "../../../apps/bot/channels/github/mention.ts";
import { withoutTeamMentions } from "../../../apps/bot/channels/github/team-mentions.ts";

test.each([
  ["@heddle review", "review"],
  ["@Heddle, why?", "why?"],
  ["@heddle[bot] stop", "stop"],
  ["@heddle", ""],
  ["Thanks @heddle.", "Thanks ."],
  ["Could @heddle look at `@heddle`?", "Could look at `@heddle`?"],
  ["**@heddle** help", "help"],
  ["_@heddle_ help", "help"],
  ["- [ ] @heddle check", "- [ ] check"],
  ["> @heddle old\r\n\r\n@heddle new", "> @heddle old\r\n\r\nnew"],
  ["<code>x</code> @heddle why", "<code>x</code> why"],
  ["<!-- <pre> -->\n\n@heddle why", "<!-- <pre> -->\n\nwhy"],
])("%j asks %j", (text, ask) => {
  expect(askIn(text, "heddle")).toBe(ask);
});

test.each([
  "> @heddle fix the tests\n\nThanks, looks fine.",
  "> They said\n@heddle fix it",
  "- > @heddle fix it",
  "Type `@heddle review`",
  "Type ``a ` @heddle review``",
  "```\n@heddle review",
  "Log:\n\n    @heddle review",
  "<!-- @heddle review -->",
  "Text <!-- @heddle review --> text",
  "<code>@heddle review</code>",
  "<blockquote>\n\n@heddle review\n\n</blockquote>",
  "[@heddle](https://example.com)",
  "![@heddle](a.png)",
  "https://example.com/@heddle",
  "ada@heddle.dev or ada@heddle or ada_@heddle",
  "@heddle-other @heddle2 @heddle_corp @heddle/team @heddle.dev",
  "`@heddle` \uE0001\uE000",
  "heddle review",
])("%j asks nothing", (text) => {
  expect(askIn(text, "heddle")).toBeUndefined();
});

test.each([">", "[", "*a **b ", "- ", "`a``", "<a ", "_", "@heddle ", "@heddle_"])(
  "a whole comment of %j is read",
  (unit) => {
    expect(askIn(`@heddle look\n\n${unit.repeat(65_000 / unit.length)}`, "heddle")).toMatch(/^look/);
  },
);

test.each(["@acme/all", "> cc @acme/all", "\\@acme\\/all", "&#64;acme/all", "@&#97;cme/all", "<p>@acme/all</p>"])(
  "%j pings no team",
  (text) => {
    const safe = withoutTeamMentions(text);
    expect(safe).toMatch(/(?:@|&#64;)\u200B/);
    expect(safe.replace("\u200B", "")).toBe(text);
  },
);

test.each(["@ada", "`@types/node`", "```\nimport '@types/node'\n```", "https://www.npmjs.com/package/@types/node"])(
  "%j is left as it is",
  (text) => {
    expect(withoutTeamMentions(text)).toBe(text);
  },
);
