import { expect, test } from "vitest";
import { verdictsSchema } from "../../features/review/finding.ts";
import { review } from "../../features/review/review.ts";
import { submitTools } from "../../features/review/submit.ts";
import { reviewSettings } from "../../policies/reviews.ts";
import { toolSpec } from "../../workers/agent/tool.ts";

const source = Array.from({ length: 60 }, (_, index) => `step(${index + 1});`).join("\n");
const patch = "@@ -29,3 +29,3 @@\n step(29);\n-old();\n+step(30);\n step(31);";
const finding = (line, title, suggestion) => ({ path: "a.ts", line, severity: "high", title, body: title, suggestion });

async function reviewed(findings, verdicts, paths = ["a.ts", "guard.ts"], basePaths = []) {
  const prompts = {};
  const executor = {
    repository: { files: async () => basePaths, read: async () => source },
    once: (_, make) => make(),
    async run(name, _, [task]) {
      prompts[name] = task.text;
      return [name === "reading" ? { submission: { summary: "Steps.", findings } } : { verdicts }];
    },
  };
  const files = paths.map((path) => ({ path, status: "modified", patch }));
  const change = { base: "b", head: "h", files, unlisted: 0, background: [], said: [] };
  const past = { known: [], covered: [] };
  const reviewRequest = { change, past, settings: reviewSettings({}), role: "reviewer", contextTokens: 100_000 };
  return { ...(await review(executor, async () => reviewRequest)), prompts };
}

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
