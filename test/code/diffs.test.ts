import { expect, test } from "vitest";
import { enclosing } from "../../features/code/diffs/enclosing.ts";
import { leaveOut } from "../../features/code/diffs/skip.ts";

test("a hunk is widened to the definition that it lies in", () => {
  const body = (count) => Array(count).fill("      work();");
  const source = [
    "class A {",
    "  other() {}",
    "  run(",
    "    a,",
    "  ) {",
    "    if (a) {",
    ...body(20),
    "    }",
    "  }",
    "  next() {}",
    "}",
  ];
  expect(enclosing(source, [13, 19])).toEqual([3, 28]);
  expect(enclosing(["def a():", ...body(20), "def b():"], [8, 14])).toEqual([1, 21]);
  expect(enclosing(Array(30).fill("flat();"), [13, 19])).toEqual([13, 19]);
});

test("what is left out has its reason, and no file can excuse itself", async () => {
  const patch = "@@ -0,0 +1 @@\n+// Code generated. DO NOT EDIT.";
  const files = [
    ...["web/package-lock.json", "a.min.js", "gen/a.go", "gen/kept.go", "docs/a.txt", "sly.go"].map((path) => ({
      path,
      patch,
    })),
    { path: "lib", patch: "@@ -1 +1 @@\n-Subproject commit abc\n+Subproject commit def" },
    { path: "huge.sql", isTooLarge: true },
    { path: "a.png" },
    { path: "new.ts", status: "renamed" },
  ];
  const { kept, leftOut } = await leaveOut(
    files,
    ["gen/** text linguist-generated=true", "kept.go -linguist-generated"],
    {
      skip: ["docs/"],
    },
  );
  expect(kept.map(({ path }) => path)).toEqual(["gen/kept.go", "sly.go", "new.ts"]);
  expect(leftOut.map(({ paths, isGap }) => `${paths}${isGap ? "!" : ""}`)).toEqual([
    "web/package-lock.json",
    "a.min.js,gen/a.go",
    "docs/a.txt",
    "lib",
    "huge.sql!",
    "a.png",
  ]);
});
