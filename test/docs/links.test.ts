import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assert, expect, test } from "vitest";
import { reference } from "../../scripts/reference/index.ts";
import { descendants, faultsIn, nodesIn, nodesOf } from "./pages.ts";

/** As GitHub makes it. */
const anchorOf = (heading) =>
  descendants(heading)
    .map(({ value = "" }) => value)
    .join("")
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, "")
    .replaceAll(" ", "-");

const anchors = new Set(nodesOf("heading").map((heading) => `${heading.page}#${anchorOf(heading)}`));

function follow({ page, url }) {
  const [path, anchor] = url.split("#");
  const target = path ? join(dirname(page), path) : page;
  assert(existsSync(target), `there is no ${target}`);
  assert(!anchor || anchors.has(`${target}#${anchor}`), `${target} has no heading #${anchor}`);
}

test("every relative link leads to a file, and to a heading of it", async () => {
  const all = [...nodesOf("link", "image", "definition"), ...nodesIn("CHANGELOG.md")];
  const links = all.filter(({ url }) => url && !URL.canParse(url));
  expect(await faultsIn(links, follow)).toEqual([]);
  expect(() => follow({ page: "docs/api.md", url: "apis.md" })).toThrow("no docs/apis.md");
  expect(() => follow({ page: "docs/api.md", url: "#token" })).toThrow("no heading");
});

test("every file of the source that a page names is there", async () => {
  const named = nodesOf("inlineCode").filter(({ value }) =>
    /^(?:apps|workers|core|policies|prisma|schemas|scripts|test|bench|examples)\/[a-z\d./-]*$/.test(value),
  );
  expect(await faultsIn(named, ({ value }) => assert(existsSync(value), `there is no ${value}`))).toEqual([]);
});

test("the reference is current", async () => {
  expect(readFileSync("docs/reference.md", "utf8"), "Run `npm run schemas`").toBe(await reference());
});
