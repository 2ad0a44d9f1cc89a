import { expect, test } from "vitest";
import { branchFor } from "../../features/coding/branch-names.ts";
import { follows, templatePaths } from "../../features/coding/templates.ts";
import { openPull, run, withCoder, write } from "../support/runner.ts";
import { isSigned, log } from "./history.ts";

const TEMPLATE = "<!--\n## Not this\n-->\r\n## What changed?\r\n\r\n## Checklist\r\n- [ ] Tests added\r\n";

test("a pull request follows the template, is on a branch that says what it is, is signed and lists its checks", async () => {
  const { repo, issue, coder, ask, github } = await withCoder(
    {},
    { files: { "docs/Pull_Request_Template.MD": TEMPLATE } },
  );
  await repo.push({ a: "someone else's" }, { branch: "heddle/1-round-totals-down" });
  const [title, body] = ["Round totals down", "## What changed?\nRounding.\n\n## Checklist\n- [x] Tests added"];
  github.fail(/POST .*git\/commits$/, { status: 403, headers: { "retry-after": "1" } });
  github.onPush(() => ({ drop: true }), { after: true });
  const told = await ask(issue, [
    run("echo true > run.sh; chmod +x run.sh; ln -s run.sh link; head -c 2000000 /dev/urandom > a.bin"),
    [run("git status"), run("./link"), openPull({ title })],
    openPull({ title, body }),
  ]);
  expect(coder.told[0]).toMatch(/pull request template.*What changed\?/s);
  expect(told[1]).toMatch(/does not follow the repository's template.*## Checklist/s);

  const [, pull, ...others] = repo.items;
  const { ref } = pull.head;
  expect([ref, others]).toEqual(["heddle/1-round-totals-down-2", []]);
  expect(pull.body).toMatch(
    /## What changed.*Closes #1.*last edit:\n\n- `.\/link`: exit code 0\s+<!-- \/record -->\n\n### Not verified/s,
  );
  expect([log(repo, `main..${ref}`), isSigned(repo, ref)]).toEqual([[`heddle[bot]|${title}`], true]);
  expect(repo.git.run("ls-tree", "-l", ref)).toMatch(/2000000\ta.bin.*\n120000 .*link\n100755 .*run.sh/s);
});

test("the template of the owner's .github repository stands in, unless that is private", async () => {
  const { issue, ask, github } = await withCoder();
  const shared = github.repo({ name: "acme/.github", files: { "PULL_REQUEST_TEMPLATE.md": TEMPLATE } });
  const hidden = () => shared.change({ visibility: "private" }).then(() => openPull());
  const told = await ask(issue, [[write("a", "a"), openPull()], hidden]);
  expect(told).toEqual([expect.stringContaining("What changed?"), expect.stringMatching(/^Opened/)]);
});

test.each([
  [["docs/pull_request_template.md", "PULL_REQUEST_TEMPLATE", ".github/pull_request_template.txt"], [2]],
  [["docs/pull_request_template.md", "PULL_REQUEST_TEMPLATE"], [1]],
  [
    [".github/PULL_REQUEST_TEMPLATE/bug.md", "docs/pull_request_template/feature.md"],
    [0, 1],
  ],
  [[".github/PULL_REQUEST_TEMPLATE/bug.md", "pull_request_template.md"], [1]],
  [["src/pull_request_template.md", "pull_request_template.js"], []],
])("the templates among %j", (paths, chosen) => {
  expect(templatePaths(paths)).toEqual(chosen.map((index) => paths[index]));
});

test.each([
  ["\uFEFF## 🎯 Why\n## Screenshots", "### Why\nBecause.", true],
  ["**Why**:\n\nHow\n---\n", "Because.", false],
  ["- [ ] Tests added\n- [ ] Docs", "- [x] Tests added", true],
  ["- [ ] Tests added", "Because.", false],
  ["<!-- ## Say why -->\nThank you!", "Because.", true],
])("whether a body follows %j", (template, body, expected) => {
  expect(follows(body, template.trim())).toBe(expected);
});

test.each([
  ["fix(api): Don't crash on café.lock", null, [], "heddle/7-fix-api-dont-crash-on-cafe-lock"],
  ["合計を切り捨てる", "1.x", [], "heddle/7-合計を切り捨てる-1-x"],
  ["[1.x] Mend it", "1.x", [], "heddle/7-1-x-mend-it"],
  ["🎉", null, ["heddle/7-Change", "heddle/7-change-2/more"], "heddle/7-change-3"],
  [
    "Document how to turn colors on and off from the shell",
    null,
    [],
    "heddle/7-document-how-to-turn-colors-on-and-off",
  ],
  ["word ".repeat(40), null, [], `heddle/7${"-word".repeat(10)}`],
])("the branch for %j", (title, base, taken, expected) => {
  expect(branchFor(title, { number: 7, base }, taken)).toBe(expected);
});
