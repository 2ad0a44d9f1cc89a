import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PRESETS, presetSource } from "../../core/policy/versions.ts";
import { matchesName, matchesPath, matchesText } from "../../policies/patterns.ts";
import { quietUntil } from "../../policies/quiet-hours.ts";
import { parseRepoFile } from "../../policies/repo-file.ts";
import { parseRole } from "../../policies/role.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { commandIn, TOOL_NAMES } from "../support/features.ts";

const known = { roles: ["assistant", "reviewer"], tools: TOOL_NAMES };
const rule = (fields) => `rules:\n  - name: one\n    do: requests\n    ${fields}\n`;

test.each([
  [rule("when: { lable: bug }"), 'line 4, column 13: rules[0].when: there is no key "lable". Did you mean "label"?'],
  ["rules: []\nbudget: {}", 'line 2, column 1: there is no key "budget". Did you mean "budgets"?'],
  ["rules:\n  - nmae: a\n    do: ignore", 'line 2, column 5: rules[0]: there is no key "nmae". Did you mean "name"?'],
  [
    "rules: []\nmodels:\n  prices:\n    m: { inptu: 1 }",
    'line 4, column 10: models.prices.m: there is no key "inptu". Did you mean "input"?',
  ],
  [rule("when: { event: [push, mesage] }"), /^line 4, column 27: .*Did you mean "message"\?$/],
  [rule("when: { place: acme/api }"), /^line 4, column 20: .*start it with its Channel/],
  [rule("when: { text: '/(a/' }"), /^line 4, column 19: .*missing closing \)/],
  [rule("when: { path: '*.{ts,js}' }"), /as a list of two patterns/],
  [rule("when: { path: *.ts }"), /starts with \* in quotes/],
  [rule("when:\n      label: #bug"), /^line 5, .*starts with # in quotes/],
  [
    "rules:\n  - { name: a, do: start, role: reveiwer, when: { event: revision } }",
    /^line 2, column 33: .*Did you mean "reviewer"/,
  ],
  ["rules:\n  - { name: a, do: candidate }", /needs `guidance`/],
  ["rules:\n  - { name: a, do: ignore }\n  - { name: a, do: ignore }", /^line 3, .*an earlier rule is named "a"/],
  ["rules: []\ngrants:\n  - { tools: close_isue, do: deny }", /^line 3, column 14: .*Did you mean "close_issue"/],
  ["rules: []\nbudgets:\n  total:\n    day: { usd: 5 }", /^line 4, .*day.tokens: this is missing/],
  ["rules: []\nrules: []", /^line 2, column 1: .*unique/],
  ["rules:\n\t- name: a", /^line 2, column 1: .*[Tt]abs/],
  ["", "line 1, column 1: rules: this is missing"],
])("a wrong policy is named by line and column: %j", (source, message) => {
  expect(() => parsePolicy(source, known)).toThrow(message);
});

test.each(PRESETS)("the preset %s is valid, and the same however it was saved", (name) => {
  const source = presetSource(name);
  const resaved = `\uFEFF\r\n${source.replaceAll("\n", "\r\n\r\n")}`;
  expect(parsePolicy(resaved, known)).toEqual(parsePolicy(source, known));
});

test("the default policy has a ceiling on", () => {
  const { budgets } = parsePolicy(readFileSync("policies/default.yml", "utf8"), known);
  expect(budgets.total.day).toEqual({ tokens: 30_000_000, usd: 50 });
});

test("patterns that would hang a backtracking engine finish", () => {
  const text = "a".repeat(20_000);
  expect(matchesText(["/(a+)+$/", "/(a|aa)*b/"], [`${text}!`])).toBe(false);
  expect(matchesName([`${"*a".repeat(40)}b`], [text.slice(0, 300)])).toBe(false);
  expect(matchesPath([`${"**/a*".repeat(30)}b`], ["a/".repeat(500)])).toBe(false);
});

test.each([
  ["*.lock", "deep/down/yarn.lock", true],
  ["src/*.ts", "src/a/b.ts", false],
  ["src/**/*.ts", "src/b.ts", true],
  ["docs/", "docs/a/b.md", true],
  ["/README.md", "docs/README.md", false],
  ["app/[id]/*", "app/[id]/page.tsx", true],
])("the path pattern %s against %s is %s", (pattern, path, expected) => {
  expect(matchesPath([pattern], [path])).toBe(expected);
});

test("a repository's file cannot open itself to strangers or grant a tool", () => {
  expect(() => parseRepoFile("strangers: true")).toThrow("only the policy can open it");
  expect(() => parseRepoFile("tools: { allow: [close_issue] }")).toThrow('there is no key "allow"');
  expect(parseRepoFile("# nothing yet\n")).toEqual({});
});

test("a SKILL.md from elsewhere is a Role, and a wrong one is named by its line", () => {
  const skill =
    "\uFEFF---\r\nname: notes\r\ndescription: Writes notes.\r\nlicense: MIT\r\nmetadata:\r\n  author: someone\r\n---\r\n\r\nWrite.\r\n";
  expect(parseRole(skill, known)).toMatchObject({ name: "notes", prompt: "Write.", tools: [], tier: "strong" });
  expect(() => parseRole("---\nname: a\ndescription: b\nallowed-tools: read_fil\n---\nGo.", known)).toThrow(
    /^line 4, column 16: .*"read_file"/,
  );
});

test.each([
  ["2026-03-28T20:59:00Z", undefined],
  ["2026-03-28T21:00:00Z", "2026-03-29T05:00:00.000Z"],
  ["2026-03-29T04:59:00Z", "2026-03-29T05:00:00.000Z"],
  ["2026-03-29T05:00:00Z", undefined],
])("quiet hours over a night when the clocks change: at %s they last until %s", (now, until) => {
  const hours = { from: "22:00", to: "07:00", time_zone: "Europe/Berlin" };
  expect(quietUntil(hours, [], new Date(now))?.toISOString()).toBe(until);
});

test.each([
  [", please stop!", { name: "stop" }],
  ["Review full, please", { name: "review full" }],
  ["approve apr_0123456789abc.", { name: "approve", argument: "apr_0123456789abc" }],
  ["stop using tabs", undefined],
  ["statuses", undefined],
  ["why is it slow?", undefined],
  ["Approve!", { name: "approve" }],
  ["approve?", undefined],
])("%j is the command %j", (ask, command) => {
  expect(commandIn(ask)).toEqual(command);
});

test("a policy copied from a web page, with no-break spaces, means the same", () => {
  const source = "rules:\n  - name: all\n    do: requests\n";
  expect(parsePolicy(source.replaceAll(" ", "\u00a0"))).toEqual(parsePolicy(source));
});
