import { join } from "node:path";
import { expect, test } from "vitest";
import { readGitFolder } from "../../core/forge/git-reader.ts";
import { linesOf } from "../../core/text.ts";
import { repositoryTools, viewChange } from "../../features/code/index.ts";
import { parse } from "../../features/code/syntax/parse.ts";
import { links, makeOrigin } from "../core/forge/origin.ts";

/** Each defines `total` on its second line and calls it on its last, and names it in a comment and a string too. */
const SAMPLES = {
  "a.ts": 'import { total } from "total"; // total\nexport const total = <T>(a: T) => a;\ntotal(1);',
  "a.tsx": "// total\nfunction total(a: number) {}\nconst b = <p title='total'>{total(1)}</p>;",
  "a.js": "// total\nclass A { total() {} }\nnew A().total();",
  "a.py": "from b import total # total\ndef total(a): return 'a'\nb.total(1)",
  "a.go": 'package a // total\nfunc (c *Cart) total() {}\nvar s = "total"\nfunc b() { c.total() }',
  "A.java": 'class A { // total\n  int total() { return 1; }\n  String s = "total";\n  int b() { return total(); } }',
  "a.rb": "# total\ndef self.total; end\nputs 'total'\ncart.total",
  "a.rs": "use b::total; // total\nfn total() {}\nfn b() { cart.total(); }",
  "a.cs": "class A { // total\n  int total() { return 1; }\n  int b() { return total(); } }",
  "a.php": "<?php // total\nfunction total($a) {}\n$cart->total();",
  "a.c": "// total\nstatic char *total(int a) { return 0; }\nint b() { total(1); }",
  "a.cpp": "// total\nint Cart::total(int a) { return 0; }\nint b() { cart.total(1); }",
};

test("definitions and uses are told from comments, strings and imports, in each language", async () => {
  const sources = Object.entries(SAMPLES).map(([path, text]) => ({ path, lines: linesOf(text) }));
  for (const { path, lines, definitions, uses } of await parse(sources, ["total"])) {
    expect(
      definitions.filter(({ name }) => name === "total"),
      path,
    ).toEqual([{ name: "total", kind: "function", span: [2, 2], line: 2 }]);
    expect(uses, path).toEqual([{ name: "total", line: lines.length }]);
  }
});

function repositoryWith(...versions) {
  const origin = makeOrigin();
  const sha = versions.map((files) => origin.commit(files)).at(-1);
  const repository = readGitFolder(join(origin.work, ".git"), { ...links, file: (_, path) => path });
  const context = { services: { models: { limits: () => ({ contextTokens: 100_000 }) } }, role: {} };
  const tools = repositoryTools(async () => ({ repository, sha }));
  function call(name, args) {
    const tool = tools.find((each) => each.name === name);
    return tool.run(tool.args.parse(args), context);
  }
  async function view(roomTokens = 30_000) {
    const sources = async (path) => linesOf(await repository.read(sha, path));
    const { files } = await repository.commit(sha);
    const { shown, relatedTo } = await viewChange(repository, sha, files, { sources, roomTokens });
    return { diff: shown.map(({ text }) => text).join("\n"), related: relatedTo(shown) };
  }
  return { call, view };
}

test("find_symbol gives definitions and callers, and says when it has none", async () => {
  const { call } = repositoryWith({
    "cart.py": "class Cart:\n    def total(self):\n        return 1\n",
    "pay.py": "# total\ndef pay(cart):\n    return cart.total(\n        2)\n",
  });
  expect(await call("find_symbol", { names: ["Cart.total()"] })).toBe(
    "## total: 1 definition\ncart.py\n2\tdef total(self):\n3\t    return 1\n## total: 1 use\npay.py, in pay\n3\treturn cart.total(\n4\t    2)",
  );
  expect(await call("find_symbol", { names: ["absent"] })).toContain("try search_code");
  expect(() => call("find_symbol", { names: ["tot|al"] })).toThrow("no pattern");
});

test("search_code gives context and pages, and tells a wrong path from no match", async () => {
  const { call } = repositoryWith({ "a.ts": "1\nx\nx\n4\n5\n6\nx\n", "many.go": "y\n".repeat(60) });
  const search = (args) => call("search_code", args);
  expect(await search({ pattern: "x", context: 1 })).toBe("a.ts\n1\t1\n2\tx\n3\tx\n4\t4\n…\n6\t6\n7\tx");
  expect(await search({ pattern: "y" })).toMatch(/\n50\ty\n.*from=51/);
  expect(await search({ pattern: "y", from: 51 })).toMatch(/^many.go\n51\ty.*\n60\ty$/s);
  expect(await search({ pattern: "y", path: "*.ts" })).toMatch(/^Nothing matches/);
  expect(await search({ pattern: "^[4y]", exclude: "*.md, *.go" })).toBe("a.ts\n4\t4");
  expect(await search({ pattern: "Köln" })).toContain("not UTF-8");
  await expect(search({ pattern: "y", path: "src" })).rejects.toThrow('no file is in the path "src"');
  await expect(search({ pattern: "y", exclude: "*.{ts,go}" })).rejects.toThrow("excludes every file");
});

test("a reader is given the users of what was altered, and what is newly called, but no namesakes", async () => {
  const price = (rest) => `import { roundCents } from "./money";\nexport function price(${rest}\n}\n`;
  const { view } = repositoryWith(
    {
      "price.ts": `${price("item) {\n  return item.cost;")}export function oldPrice() {}\nfunction unusedHelper() {}\n`,
      "money.ts": "export function roundCents(amount) {\n  return Math.floor(amount);\n}\n",
      "till.ts":
        'import { oldPrice, price } from "./price";\nfunction ring(item) {\n  return price(item);\n}\noldPrice();\n',
      "other.ts": "const price = () => 0;\nprice();\n",
    },
    { "price.ts": price("item, tax) {\n  return roundCents(item.cost * tax);") },
  );
  expect((await view()).related.split("<quote>\n")[1]).toBe(`### Uses of price, which changed in price.ts
till.ts, in ring
3\t  return price(item);
4\t}

### Uses of oldPrice, which is gone in price.ts
till.ts
5\toldPrice();

### Changed or gone, and not used beyond what the diff shows
unusedHelper

### Definitions of what it newly calls
money.ts
1\texport function roundCents(amount) {
2\t  return Math.floor(amount);
3\t}
</quote>`);
});

test("a method's few callers are given though they do not name its file", async () => {
  const user = (params) => `class User\n  def valid?(${params})\n    true\n  end\nend\n`;
  const { view } = repositoryWith(
    { "user.rb": user("at"), "gate.rb": "def admit(person)\n  person.valid?(1)\nend\n", "form.rb": "valid?\n" },
    { "user.rb": user("at, zone") },
  );
  const { related } = await view();
  expect(related).toContain("gate.rb, in admit\n2\t");
  expect(related).not.toContain("form.rb");
});

test("a hunk reaches its whole function where there is room, and else says where it lies", async () => {
  const steps = (from) => Array.from({ length: 70 }, (_, index) => `\tstep(${from + index})\n`).join("");
  const file = (edit) =>
    `package a\nfunc before() {}\nfunc run() {\n${steps(0)}${edit}${steps(70)}}\nfunc after() {}\n`;
  const { view } = repositoryWith({ "a.go": file("\tlock()\n") }, { "a.go": file("") });
  expect((await view()).diff).toMatch(/^### a.go \(modified\)\n3\t func run[^…]*\t-\tlock\(\)[^…]*\n144\t \}$/);
  expect((await view(1000)).diff).toMatch(/^### a.go \(modified\)\n… in run, lines 3-144\n61\t.*\n86\t \tstep\(82\)$/s);
});
