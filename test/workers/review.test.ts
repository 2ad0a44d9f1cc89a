import { expect, test } from "vitest";
import { gate, startHeddle, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";

const file = (changed = []) =>
  Array.from(
    { length: 100 },
    (_, index) => `step(${index + 1}${changed.includes(index + 1) ? ", retry" : ""});\n`,
  ).join("");

const finding = (line, title, fields?) => ({
  path: "run.ts",
  line,
  severity: "high",
  title,
  body: "It loses the error.",
  ...fields,
});

const submitting =
  (...findings) =>
  () =>
    tool("submit_review", { summary: "Adds retries.", findings });

/** Its hunks cover lines 10 to 16 and 40 to 46. */
async function setUp(script, options?) {
  const heddle = await startHeddle();
  heddle.model.script = script;
  const repo = heddle.github.repo({ files: { "run.ts": file() } });
  const pull = await repo.pull({ changes: { "run.ts": file([13, 43]) }, ...options });
  return { ...heddle, repo, pull };
}

test("findings go inline where GitHub takes them, and in the body otherwise", async () => {
  const { pull, model, idle } = await setUp(
    submitting(
      finding(12, "Inside", { start_line: 11, suggestion: "a(```);" }),
      finding(90, "Outside"),
      finding(41, "Across", { start_line: 15 }),
      finding(1, "Elsewhere", { path: "other.ts" }),
    ),
  );
  await idle();
  expect(model.calls.map(({ tier }) => tier)).toEqual(["strong"]);
  expect(model.calls[0].last).toContain("\t-step(13);\n13\t+step(13, retry);");
  expect(pull.reviews).toMatchObject([{ state: "COMMENTED", commit_id: pull.head.sha }]);
  expect(pull.reviews[0].body).toMatch(
    /Adds retries.*4 findings.*Outside.*`run.ts:90`.*Across.*`run.ts:15-41`.*Elsewhere/s,
  );
  expect(pull.reviewComments).toMatchObject([
    { line: 12, start_line: 11, body: expect.stringContaining("````suggestion\na(```);\n````") },
  ]);
  expect(pull.answers).toEqual([]);
});

test("plain text becomes the review's body, with no claim that the change is clean", async () => {
  const { pull, idle } = await setUp(() => "I looked at the loop.");
  await idle();
  expect(pull.reviews[0].body.replace(/<!--.*-->/, "").trim()).toBe("I looked at the loop.");
});

test("findings that cannot be read are a visible failure, never a clean review", async () => {
  const broken = tool("submit_review", '{"summary": "x", "findings": [{"body": """}]}');
  const { pull, idle } = await setUp(({ called }) => (called.length > 0 ? "No issues found." : broken), {
    draft: true,
  });
  await pull.comment("@heddle review");
  await idle();
  expect(pull.reviews).toEqual([]);
  expect(pull.answers).toEqual([expect.stringContaining("the model's findings could not be read")]);
});

test("where nobody asked, a failure goes to the admins and not to the Thread", async () => {
  const { pull, db, idle } = await setUp(() => http(401, { error: { message: "Wrong key" } }));
  await idle();
  expect([pull.reviews, pull.answers]).toEqual([[], []]);
  expect((await db.alert.findFirst()).evidence).toContain("acme/api#1");
});

test("a change of 301 files is paged through, and what has no diff is named", async () => {
  const changes = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`src/f${index}.ts`, "one\n"]));
  const { pull, model, idle } = await setUp(submitting(), { changes: { ...changes, "logo.png": "\0PNG" } });
  await idle();
  expect(Object.keys(changes).filter((path) => !model.calls[0].last.includes(path))).toEqual([]);
  expect(pull.reviews[0].body).toMatch(/Not reviewed\s+- `logo.png`/);
});

test("drafts and bots' pull requests are skipped, and a draft is reviewed once it is ready", async () => {
  const { repo, pull, db, idle } = await setUp(submitting(), { draft: true });
  await repo.pull({ by: "renovate[bot]" });
  await idle();
  await pull.ready();
  await idle();
  const revisions = await db.event.findMany({ where: { kind: "revision" }, orderBy: { seq: "asc" } });
  expect(revisions.map(({ rule }) => rule)).toEqual(["draft", "bot-pull-request", "automatic-review"]);
  expect(pull.reviews).toHaveLength(1);
});

test("automatic review pauses after five rounds, and the command still works", async () => {
  const { pull, idle } = await setUp(submitting());
  for (const line of [1, 2, 3, 4, 5, 6]) {
    await idle();
    await pull.push({ "run.ts": file([line]) });
  }
  await idle();
  expect(pull.reviews).toHaveLength(5);
  await pull.comment("@heddle review");
  await idle();
  expect(pull.reviews).toHaveLength(6);
});

test("a push during a review gives one review, of the new head", async () => {
  const slow = gate();
  const { pull, model, idle } = await setUp(() => slow.opened.then(submitting()));
  await until(() => model.calls.length === 1);
  await pull.push({ "run.ts": file([20]) });
  await until(() => model.calls.length === 2);
  slow.open();
  await idle();
  expect(pull.reviews).toMatchObject([{ commit_id: pull.head.sha }]);
});

test("an outsider's fork is reviewed at its head, and only its author gets an answer to a finding", async () => {
  const review = submitting(finding(13, "Retries for ever"));
  const { pull, model, idle } = await setUp(
    (call) => (call.called.length > 0 ? review() : tool("read_file", { path: "run.ts", from: 13, to: 13 })),
    {
      by: "newcomer",
      fork: true,
      branch: "main",
    },
  );
  await idle();
  expect(model.calls[1].last).toContain("13\tstep(13, retry);");

  model.script = () => "Because nothing counts the tries.";
  const [replyTo] = pull.reviewComments;
  await pull.reviewComment("Why?", { by: "newcomer", replyTo });
  await idle();
  await pull.reviewComment("Tell me a joke", { by: "mallory", replyTo });
  await idle();
  expect(pull.replies).toEqual(["Because nothing counts the tries."]);
  expect(model.calls.at(-1).last).toMatch(/Retries for ever.*Why\?/s);
  expect(model.calls.at(-1).tools).not.toContain("subscribe");
});

test("outsiders' pull requests are reviewed only up to the daily cap", async () => {
  const { repo, db, idle } = await setUp(submitting(), { by: "newcomer" });
  await idle();
  const session = await db.session.findFirst();
  await db.session.createMany({ data: Array.from({ length: 19 }, (_, index) => ({ ...session, id: `${index}` })) });
  const [outsiders, maintainers] = [await repo.pull({ by: "mallory" }), await repo.pull({ by: "grace" })];
  await idle();
  expect([outsiders.reviews.length, maintainers.reviews.length]).toEqual([0, 1]);
});
