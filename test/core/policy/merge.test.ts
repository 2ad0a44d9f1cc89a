import { expect, test } from "vitest";
import { parse } from "yaml";
import { editYaml } from "../../../core/policy/edit.ts";
import { mergeYaml } from "../../../core/policy/merge.ts";
import { presetSource } from "../../../core/policy/versions.ts";

const base = presetSource("company");
const merge = (mine, theirs) => mergeYaml({ base, mine: base + mine, theirs: theirs + base });

test("a section that both have added is written once", () => {
  const both = merge("voice:\n  tone: dry # Mine.\n", "voice:\n  language: German\n");
  expect(parse(both).voice).toEqual({ tone: "dry", language: "German" });
  expect(both).toContain("# Mine.");
});

test("there is no merge where it would lose a value or a comment", () => {
  expect(merge("voice:\n  tone: dry\n", "voice:\n  tone: warm\n")).toBe(false);
  expect(merge("voice:\n  tone: dry\n", "voice:\n  language: German # Theirs.\n")).toBe(false);
});

test("an entry that is changed in its list keeps its comments", () => {
  const source = "grants:\n  - tools: a\n    do: deny\n  # Why.\n  - tools: b # This one.\n    do: deny\n";
  const value = [
    { tools: "a", do: "deny" },
    { tools: "b", do: "allow" },
  ];
  expect(editYaml(source, [{ path: ["grants"], value }])).toBe(source.replace(/deny\n$/, "allow\n"));
});
