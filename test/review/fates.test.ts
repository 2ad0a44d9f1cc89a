import { expect, test } from "vitest";
import { countFates } from "../../features/review/findings/fates.ts";
import { gatherFacts } from "../../workers/admission/facts.ts";
import { planRetry } from "../../workers/delivery/retry.ts";
import { http } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { file, finding, heddle, isReading, judging, setUp, submitting } from "./setup.ts";

test("findings keep their identity through a rebase and a rename, and each meets its fate", async () => {
  const first = submitting(finding(13, "Loops"), finding(43, "Leaks"), finding(73, "Races", { severity: "medium" }));
  const { repo, pull, model, db, env, checks, readings, idle } = await setUp(first, {
    changes: { "run.ts": file([13, 43, 73]) },
    reviews: { block: { severity: "high" } },
  });
  await idle();
  const [loops, leaks, races] = pull.reviewComments;
  await pull.reviewComment("@heddle dismiss", { replyTo: leaks, by: "grace" });
  await idle();
  expect(leaks.body).toContain("> **Dismissed by grace.**");
  expect(checks()).toEqual(["failure: 2 open findings"]);

  const header = "import a;\n".repeat(5);
  await repo.push({ "run.ts": header + file() });
  model.calls.length = 0;
  await pull.push({ "run.ts": header + file([13, 43, 73]) }, { rebase: true });
  await idle();
  expect(model.calls).toEqual([]);
  expect(pull.summaries[0]).toContain("**Loops** (high) at `run.ts:18`");

  model.script = judging({ Loops: "fixed" }, submitting(finding(48, "In other words entirely"), finding(95, "Skips")));
  const mended = header + file([13, 43, 73, 90]).replace("13, retry", "13, retry, 3");
  await pull.push({ "run.ts": mended });
  await idle();
  expect(readings()[0].last.match(/\+step\(\d+/g)).toEqual(["+step(13", "+step(90"]);
  expect(loops.body).toContain(`> **Fixed in ${pull.head.sha.slice(0, 7)}.**`);
  const skips = pull.reviewComments.at(-1);
  await pull.reviewComment("@heddle dismiss", { replyTo: skips });
  await idle();
  expect(checks().at(-1)).toBe("neutral: 1 open finding");

  const moved = { path: "go.ts" };
  model.script = submitting(finding(48, "Leaks", moved), finding(78, "A race", moved));
  await pull.push({ "run.ts": null, "go.ts": mended });
  await idle();
  expect(pull.reviewComments.filter((each) => !each.in_reply_to_id)).toEqual([loops, leaks, races, skips]);
  expect(pull.summaries).toEqual([expect.stringMatching(/`go.ts:78`\n- ~~Leaks~~ \(dismissed.*Loops~~ \(fixed in /s)]);

  races.reactions = { "+1": 2, "-1": 1 };
  model.calls.length = 0;
  await pull.close({ merged: true });
  await idle();
  const counts = { findings: 4, fixed: 1, dismissed: 2, ignored: 1, open: 0, thumbsUp: 2, thumbsDown: 1 };
  expect([await countFates(db), model.calls]).toEqual([[{ repository: "acme/api", ...counts }], []]);
  expect(await countFates(db, { repository: "acme/other" })).toEqual([]);
  const { stdout } = await heddle(["findings", "acme/api", "--days", "1"], createFolder(), env);
  expect(stdout).toMatch(/acme\/api +4 +1 +2 +1 +0 +\+2 -1.*#1 +ignored +\+2 -1 +medium +go.ts:78 +Races/s);
});

test("a verifier or a reviewer that fails rejects nothing, fixes nothing and unblocks nothing", async () => {
  const down = http(401, { error: { message: "Wrong key" } });
  const reviewer =
    (...findings) =>
    (call) =>
      isReading(call) ? submitting(...findings)(call) : down;
  const { pull, model, checks, idle } = await setUp(reviewer(finding(13, "Loops")), {
    reviews: { block: { severity: "high" } },
  });
  await idle();
  expect(pull.summaries[0]).toContain("Not every finding was checked a second time");
  for (const [script, line] of [
    [reviewer(), 50],
    [() => down, 60],
  ]) {
    model.script = script;
    await pull.push({ "run.ts": file([line]) });
    await idle();
  }
  expect(checks()).toEqual(["failure: 1 open finding", "failure: 1 open finding", "failure: Not reviewed"]);
});

test("a review that could not be delivered is made again", async () => {
  const { github, pull, idle, db, services } = await setUp(submitting(finding(13, "Loops")), { draft: true });
  github.fail(/POST .*(?:reviews|comments)$/, { status: 403, times: 2 });
  await pull.ready();
  await idle();
  expect([pull.reviews, pull.summaries]).toEqual([[], []]);

  await pull.comment("@heddle review");
  await idle();
  expect(pull.reviewComments).toMatchObject([{ body: expect.stringContaining("Loops") }]);
  expect(pull.summaries).toEqual([expect.stringContaining("1 open finding")]);
  const first = await db.effect.findFirst({
    where: { state: "failed", content: { path: ["kind"], equals: "review" } },
  });
  expect(JSON.stringify(await planRetry(services, first))).toContain("A later review has taken its place.");
});

test("neither a repository's settings nor a file's name or bytes get a change past the check", async () => {
  const { repo, pull, model, checks, readings, idle } = await setUp(
    submitting(finding(13, "Loops", { severity: "medium" }), finding(43, "Leaks", { severity: "medium" })),
    {
      reviews: { block: { severity: "medium" } },
      files: { ".github/heddle.yml": "reviews: { skip: [run.ts, vendor/], min_severity: high, max_findings: 1 }" },
    },
  );
  await idle();
  expect([readings().length, pull.reviewComments.length]).toEqual([1, 2]);

  model.script = submitting();
  for (const hidden of [
    { "vendor/a.go": "steal()\n" },
    { "a.js": "steal() // \0" },
    { "__init__.py": "", "a.png": "\0" },
  ]) {
    await repo.pull({ changes: { "run.ts": file([13]), ...hidden } });
    await idle();
  }
  expect(readings()[1].last).toContain("+steal()");
  expect(checks()).toEqual([
    "failure: 2 open findings",
    "success: No open findings",
    "failure: Incomplete review",
    "success: No open findings",
  ]);
});

test("what shadow mode held back is said once it is off, and a reply in the same second follows it", async () => {
  const reviewer = submitting(finding(13, "Loops"));
  const { repo, model, db, setPolicy, idle } = await setUp(submitting());
  await idle();
  await setPolicy({ shadow: true });
  model.script = reviewer;
  const pull = await repo.pull({ changes: { "run.ts": file([13]) } });
  await idle();
  expect([await db.finding.count(), pull.reviewComments]).toEqual([1, []]);

  await setPolicy({});
  await pull.push({ "run.ts": file([13, 43]) });
  await idle();
  expect([await db.finding.count(), pull.reviewComments.length]).toEqual([1, 1]);

  model.script = () => "It never ends.";
  await pull.reviewComment("Why?", { replyTo: pull.reviewComments[0] });
  await idle();
  const thread = await db.thread.findFirst({ where: { kind: "review_thread" }, include: { place: true } });
  const reply = await db.event.findFirst({ where: { threadId: thread.id, text: "Why?" } });
  await db.event.deleteMany({ where: { threadId: thread.id, rule: "own-message", text: "It never ends." } });
  await db.event.updateMany({
    where: { threadId: thread.id, text: { contains: "Loops" } },
    data: { sentAt: reply.sentAt, seq: reply.seq + 1000n, rule: "history" },
  });
  expect(await gatherFacts(db, thread, reply, { accounts: [] })).toMatchObject({ followsFinding: true });
});
