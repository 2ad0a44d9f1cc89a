import { expect, test } from "vitest";
import { verdictsSchema } from "../../features/review/finding.ts";
import { bodyOf } from "../../features/review/render.ts";
import { review } from "../../features/review/review.ts";
import { submitTools } from "../../features/review/submit.ts";
import { reviewSettings } from "../../policies/reviews.ts";
import { toolSpec } from "../../workers/agent/tool.ts";

const source = Array.from({ length: 60 }, (_, index) => `step(${index + 1});`).join("\n");
const patch = "@@ -29,3 +29,3 @@\n step(29);\n-old();\n+step(30);\n step(31);";
const finding = (line, title, suggestion?, fields?) => ({
  path: "a.ts",
  line,
  severity: "high",
  title,
  body: title,
  suggestion,
  ...fields,
});

async function reviewed(findings, verdicts, paths = ["a.ts", "guard.ts"], basePaths = [], read = () => source) {
  const prompts = {};
  const executor = {
    repository: {
      files: async () => basePaths,
      read: async (...where) => read(...where),
      search: async () => [],
      readAll: async () => new Map(),
    },
    once: (_, make) => make(),
    async run(name, _, [task]) {
      prompts[name] = task?.text;
      return [name === "reading" ? { submission: { summary: "Steps.", findings } } : { verdicts }];
    },
  };
  const files = paths.map((path) => ({ path, status: "modified", patch }));
  const change = { base: "b", head: "h", files, unlisted: 0, background: [], said: [] };
  const past = { known: [], covered: [] };
  const reviewRequest = { change, past, settings: reviewSettings({}), role: "reviewer", contextTokens: 100_000 };
  return { ...(await review(executor, async () => reviewRequest)), prompts };
}

const onBothSides = (sha, path) =>
  path === "a.ts"
    ? sha === "b"
      ? source.replace("step(30)", "oldStep(30)")
      : `${source}\n// This is safe.`
    : undefined;

test.each([
  ["code of the head", { path: "a.ts", quote: "step(7);\n  step(8);" }, "refuted"],
  ["code as it was shown", { path: "./a.ts", quote: "29\t step(29);\n30\t+step(30);" }, "refuted"],
  ["nothing", undefined, "unproven"],
  ["code that is not there", { path: "a.ts", quote: "if (!user) return;" }, "unproven"],
  ["another file", { path: "none.ts", quote: "step(7); step(8);" }, "unproven"],
  ["code that the change removed", { path: "a.ts", quote: "oldStep(30);" }, "unproven"],
  ["a comment", { path: "a.ts", quote: "// This is safe." }, "unproven"],
  ["a scrap", { path: "a.ts", quote: ");" }, "unproven"],
])("a refutation that quotes %s", async (_, evidence, verdict) => {
  const ruling = { finding: 1, verdict: "refuted", sureness: 0, severity: "low", evidence };
  const { findings, heldBack } = await reviewed([finding(30, "Loops")], [ruling], ["a.ts"], [], onBothSides);
  expect(verdict === "refuted" ? heldBack : findings).toMatchObject([{ verdict, severity: "high" }]);
});

test("the verifier changes severity and sureness, and calls a fault old only by the base's code", async () => {
  const old = (quote) => ({ kind: "existing", evidence: { path: "a.ts", quote } });
  const rulings = [{ severity: "low" }, { sureness: 10 }, old("oldStep(30);"), old("step(29); step(30);")];
  const { findings, heldBack, prompts } = await reviewed(
    ["Loops", "Leaks", "Races", "Skips"].map((title, index) => finding(10 * index + 1, title, "", { sureness: 0.87 })),
    rulings.map((each, index) => ({ finding: index + 1, verdict: "stands", ...each })),
    ["a.ts"],
    [],
    onBothSides,
  );
  expect(prompts.verifying).not.toContain("87");
  expect(findings.map(({ title, severity, kind, placement }) => `${title} ${severity} ${kind} ${placement}`)).toEqual([
    "Skips high defect inline",
    "Leaks high defect folded",
    "Loops low defect folded",
    "Races high existing folded",
  ]);
  expect([findings[1].opinions, heldBack]).toEqual([{ reviewer: 0.87, verifier: 0.1 }, []]);
});

test("one slip in many places is one finding, whoever notices, and two that name each other leave one", async () => {
  const also = [20, 999].map((line) => ({ path: "a.ts", line }));
  const { findings, heldBack } = await reviewed(
    [finding(10, "Not awaited", "", { also }), finding(40, "Not awaited"), finding(50, "A lost promise")],
    [1, 2].map((number) => ({ finding: number, verdict: "duplicate", same_as: 3 - number })),
  );
  expect([findings.map(bodyOf), heldBack]).toEqual([["Not awaited\n\nAlso at `a.ts:20`, `a.ts:40`, `a.ts:50`."], []]);
});

test("the verifier is shown each line once, with what was removed and what a finding rests on", async () => {
  const long = Array.from({ length: 300 }, (_, index) => `step(${index + 1});`).join("\n");
  const see = [{ path: "caller.ts", line: 200 }];
  const findings = [finding(30, "Loops"), finding(45, "Leaks", "", { see })];
  const { prompts } = await reviewed(findings, [], ["a.ts"], [], () => long);
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => `${first + index}`);
  expect(prompts.verifying.match(/^\d+(?=\t)/gm)).toEqual([...range(1, 75), ...range(188, 212)]);
  expect(prompts.verifying).toContain("\t-old();\n30\t+step(30);");
});

test("of a guide for contributors, the reviewer gets only what is about the code", async () => {
  const guide = [
    "# Contributing to Acme\nThank you for your interest!",
    "## Code of Conduct\nBe kind.",
    "## Setting up\n```sh\n# Style\nmake\n```\n### On Windows\nUse WSL.",
    "## Pull requests\nKeep them small.\n### Code style\n- Money is in cents.\n- Sign the CLA.",
    "## Errors\nNever swallow one.",
  ].join("\n\n");
  const read = (_, path) => (path === "CONTRIBUTING.md" ? guide : source);
  const { prompts } = await reviewed([], [], ["a.ts"], ["CONTRIBUTING.md"], read);
  expect(prompts.reading).toContain(
    "### CONTRIBUTING.md\n### Code style\n- Money is in cents.\n## Errors\nNever swallow one.\n\n## Background",
  );
});

test("the verifier sees short files whole, the other paths and each suggestion, and can strike one out", async () => {
  const { findings, prompts } = await reviewed(
    [finding(29, "Loops", "right();"), finding(30, "Leaks", "wrong();"), finding(50, "Races", "astray();")],
    [2, 3].map((number) => ({ finding: number, verdict: "stands", wrong_suggestion: true })),
  );
  for (const prompt of Object.values(prompts))
    expect(prompt.match(/^\d+(?=\t)/gm).slice(0, 60)).toEqual(source.match(/\d+/g));
  expect(prompts.verifying).toMatch(/guard\.ts.*severity high.*right\(\);.*wrong\(\);.*astray\(\);/s);
  expect(findings.map(({ body, suggestion }) => [body, suggestion])).toEqual([
    ["Loops", "right();"],
    ["Leaks", undefined],
    ["Races", undefined],
  ]);
});

test("a verdict's reason is asked for, and a verdict without one counts", () => {
  expect(toolSpec(submitTools[1]).parameters.properties.verdicts.items.required).toContain("reason");
  expect(verdictsSchema.safeParse({ verdicts: [{ finding: 1, verdict: "refuted" }] }).success).toBe(true);
});

test("guidance that finds no room is named, to the reviewer and in the summary", async () => {
  const inFolders = (name) => Array.from("abcdefghi", (folder) => `${folder}/${name}`);
  const { notes, prompts } = await reviewed([finding(29, "Loops")], [], inFolders("a.ts"), inFolders("AGENTS.md"));
  expect(prompts.reading).toMatch(/### h\/AGENTS.md.*No room for: i\/AGENTS.md/s);
  expect(notes).toEqual([expect.stringContaining("the guidance in `i/AGENTS.md`")]);
});
