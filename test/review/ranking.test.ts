import { expect, test } from "vitest";
import { tool } from "../support/model.ts";
import { file, finding, isReading, setUp, submitting } from "./setup.ts";

test("the best findings go inline, the next get a line in the summary, and the rest are counted", async () => {
  const { pull, idle } = await setUp(
    submitting(
      finding(10, "Misspelt", { severity: "low", kind: "slip", sureness: 0.95, also: [{ path: "run.ts", line: 70 }] }),
      finding(11, "Skips", { severity: "medium", sureness: 0.8, body: "It skips <b>one.\n\nAt length." }),
      finding(12, "Perhaps", { sureness: 0.4 }),
      finding(13, "Rounds", { severity: "medium", sureness: 0.95 }),
      ...["Loops", "Leaks", "Races"].map((title, index) => finding(41 + index, title, { sureness: 0.9 })),
      finding(80, "Dated", { severity: "medium", kind: "existing" }),
    ),
  );
  await idle();
  expect(pull.reviewComments.map(({ line }) => line)).toEqual([41, 42, 43, 13]);
  expect(pull.reviews[0].body).toMatch(/6 findings at .*See the summary for 2 findings/s);
  const [skips, misspelt] = pull.summaries[0].split("**Also noted**\n\n")[1].split("\n");
  expect(skips).toContain("- **Skips** (medium) at `run.ts:11`: It skips \\<b>one.");
  expect(misspelt).toContain("Misspelt, always. Also at `run.ts:70`.");
  expect(pull.summaries[0]).toContain("Held back 2 possible findings: 1 too uncertain, 1 minor and there before.");

  expect(pull.summaries[0]).toContain("`@heddle dismiss finding: Skips`");
  expect(pull.summaries[0]).not.toContain("fnd_");

  for (const words of ["dismiss finding: misspelt", "dismiss finding: Misspelt", "dismiss", "dismiss finding 1"])
    await pull.comment(`@heddle ${words}`).then(idle);
  expect(pull.answers).toEqual([
    expect.stringMatching(/^Dismissed/),
    "That finding is already dismissed.",
    expect.stringMatching(/^Which finding do you mean.*\n1\. \*\*Skips/s),
    expect.stringMatching(/^Dismissed/),
  ]);
  expect(pull.summaries[0]).toMatch(/~~Misspelt~~ \(dismissed\)\n- ~~Skips~~ \(dismissed\)/);
});

test("a fault that was there before fails no check, and a limit hides none that would", async () => {
  const { repo, pull, model, checks, idle } = await setUp(submitting(finding(80, "Injects", { kind: "existing" })), {
    reviews: { block: { severity: "high" }, max_findings: 1 },
  });
  await idle();
  expect(pull.summaries[0]).toContain("**Injects** (high, was there before)");
  expect([pull.reviews, checks()]).toEqual([[], ["neutral: 1 open finding"]]);

  model.script = submitting(
    finding(13, "Rounds", { severity: "medium", sureness: 1 }),
    finding(14, "Loops", { sureness: 0.6 }),
  );
  await repo.pull({ changes: { "run.ts": file([13]) } });
  await idle();
  expect(checks().at(-1)).toBe("failure: 1 open finding");
});

test("the summary says whether the change does what its issue asks, and follows a push", async () => {
  const { repo, model, idle } = await setUp(submitting(), { draft: true });
  const { number } = await repo.issue({ title: "Retry both steps" });
  const answering = (does, note) => (call) =>
    isReading(call)
      ? tool("submit_review", {
          summary: "Retries.",
          findings: [],
          issues: [number, 99].map((number) => ({ number, does, note })),
        })
      : "";
  model.script = answering("part", "Step 43 is not retried.");
  const pull = await repo.pull({ changes: { "run.ts": file([13]) }, body: `Fixes #${number}` });
  await idle();
  expect(model.calls.findLast(isReading).last).toContain(`does what is asked in #${number}.`);
  expect(pull.summaries[0]).toContain(`It does part of what #${number} asks. Step 43 is not retried.`);
  expect(pull.summaries[0]).not.toContain("#99");

  model.script = answering("all");
  await pull.push({ "run.ts": file([13, 43]) });
  await idle();
  expect(pull.summaries[0].match(/It does .*/g)).toEqual([expect.stringContaining(`It does what #${number} asks.`)]);
});
