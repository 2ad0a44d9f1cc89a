import { expect, test } from "vitest";
import { http, tool } from "../support/model.ts";
import { file, finding, isReading, RULES, setUp, submitting } from "./setup.ts";

const block = { severity: "high" };
const missing = () => http(404, { error: { code: "model_not_found", message: "No such model." } });

/** `check` is the run that GitHub would count for a pull request's head. */
async function guarded(script, { policy = {}, ...options } = {}) {
  const heddle = await setUp(script, { draft: true, ...options });
  const { repo, pull, idle } = heddle;
  await heddle.setPolicy({ reviews: { block }, ...policy });
  await pull.ready({ by: options.by });
  const check = (of = pull) => repo.checks.findLast(({ sha }) => sha === of.head.sha);
  const state = (of?) => `${check(of)?.conclusion ?? check(of)?.status}: ${check(of)?.title}`;
  async function press(action, identifier?, by = "grace") {
    const { name, sha, external_id } = check();
    const check_run = { name, head_sha: sha, external_id, pull_requests: [] };
    const delivery = await repo.emit(
      "check_run",
      { action, check_run, requested_action: identifier && { identifier } },
      { by },
    );
    await idle();
    return delivery;
  }
  const say = (words, by = "grace") => pull.comment(`@heddle ${words}`, { by }).then(idle);
  return { ...heddle, check, state, press, say };
}

test.each([
  ["the model fails", missing, {}, "Not reviewed", /not reviewed: .*model/],
  ["it answers in prose", () => "Looks fine.", {}, "Incomplete review", /answered in prose/],
  ["it hands in nothing readable", () => tool("submit_review", {}), {}, "Not reviewed", /could not read/],
  ["the budget is spent", submitting(), { policy: { budgets: { session: { tokens: 1 } } } }, "Not reviewed", /budget/],
  [
    "strangers have had their reviews",
    submitting(),
    { by: "mallory", policy: { limits: { stranger_sessions_per_day: 0 } } },
    "Not reviewed",
    /stranger_sessions_per_day/,
  ],
  [
    "a rule skips it",
    submitting(),
    { policy: { rules: [{ name: "skip", when: { event: "revision" }, do: "ignore" }, ...RULES] } },
    "Not reviewed",
    /rule `skip`/,
  ],
])(
  "the check holds the merge when %s, says why, and passes after one rerun",
  async (_, script, options, title, why) => {
    const { pull, model, check, state, say, setPolicy, idle } = await guarded(script, options);
    await idle();
    expect(state()).toBe(`failure: ${title}`);
    expect(check().summary).toMatch(why);
    expect(check().summary).toContain(`@heddle override ${pull.head.sha.slice(0, 12)}`);
    expect(check().actions.map(({ identifier }) => identifier)).toEqual(["review", "override"]);

    model.script = submitting();
    await setPolicy({ reviews: { block } });
    await say("review");
    expect([state(), check().actions]).toEqual(["success: No open findings", []]);
  },
);

test("a review that is under way, stopped or paused holds the merge", async () => {
  const { pull, check, state, say, readings, idle } = await guarded(() => new Promise(() => {}));
  await expect.poll(() => [readings().length, state()]).toEqual([1, "in_progress: Reviewing"]);
  await say("stop");
  expect([state(), check().summary]).toEqual(["failure: Not reviewed", expect.stringContaining("was stopped")]);

  await say("pause");
  await pull.push({ "run.ts": file([50]) });
  await idle();
  expect([state(), check().summary]).toEqual(["failure: Not reviewed", expect.stringContaining("is paused")]);
});

test("an override takes write access, is for one commit, and is on the check and the record", async () => {
  const policy = { trust: { trusted: ["github:linus"] } };
  const { pull, db, check, state, say, idle } = await guarded(missing, { policy, by: "mallory" });
  await idle();
  await say("override", "mallory");
  await say("override", "linus");
  expect([state(), pull.answers]).toEqual(["failure: Not reviewed", [expect.stringContaining("takes write access")]]);

  await say("override: the model is down");
  const first = pull.head.sha;
  expect(state()).toBe("neutral: Overridden by grace: not all was read");
  expect(check().summary).toContain("This commit was not reviewed");
  const recorded = async () =>
    (await db.$queryRaw`SELECT entry FROM "UnsealedAudit" UNION ALL SELECT record FROM "AuditEntry"`).flatMap(
      ({ entry }) => (entry.outcome === "overridden" ? entry : []),
    );
  expect(await recorded()).toMatchObject([{ kind: "decision", actor: "github:grace", subject: `acme/api#1@${first}` }]);

  // A push can slip in while a maintainer writes.
  await pull.push({ "run.ts": file([50]) });
  await idle();
  for (const words of ["override", `override ${first}`]) {
    await say(words);
    expect([state(), pull.answers.at(-1)]).toEqual(["failure: Not reviewed", expect.stringContaining("head is now")]);
  }
  await say(/`@heddle (override \w+)`/.exec(pull.answers.at(-1))[1]);
  expect(state()).toMatch(/^neutral: Overridden by grace/);
});

test("an override clears no finding", async () => {
  const { pull, model, state, say, idle } = await guarded(submitting(finding(13, "Loops")));
  await idle();
  await say("override");
  expect(pull.answers.at(-1)).toMatch(/needs no override. Open findings still hold/);

  model.script = missing;
  await pull.push({ "run.ts": file([13, 43, 50]) });
  await idle();
  await say(`override ${pull.head.sha.slice(0, 7)}`);
  expect(state()).toBe("failure: Overridden by grace: findings are still open");
  await pull.reviewComment("@heddle dismiss", { replyTo: pull.reviewComments[0], by: "grace" });
  await idle();
  expect(state()).toBe("neutral: Overridden by grace: not all was read");
});

test("the check's buttons and GitHub's own rerun work on a fork, once for each press", async () => {
  const { repo, pull, model, state, press, readings, idle } = await guarded(missing, { by: "mallory", fork: true });
  await idle();
  await press("requested_action", "override", "mallory");
  await press("completed");
  expect([state(), readings().length]).toEqual(["failure: Not reviewed", 1]);

  await press("requested_action", "review");
  await (await press("rerequested")).redeliver();
  await idle();
  expect(readings()).toHaveLength(3);
  await press("requested_action", "override");
  expect(state()).toMatch(/^neutral: Overridden by grace/);

  model.script = submitting();
  await repo.emit("check_suite", { action: "rerequested", check_suite: { head_sha: pull.head.sha } }, { by: "grace" });
  await idle();
  expect(state()).toBe("success: No open findings");
});

test("a later push does not pass what an earlier review left unread", async () => {
  const failing = (call) => (call.last.includes("+first()") ? "I cannot." : submitting()(call));
  const { pull, model, state, readings, idle } = await guarded(failing, { changes: { "a.ts": "first()\n" } });
  await idle();
  await pull.push({ "b.ts": "second()\n" });
  await idle();
  expect(state()).toBe("failure: Incomplete review");

  model.script = submitting();
  await pull.push({ "yarn.lock": "x\n" });
  await idle();
  expect([state(), readings().at(-1).last]).toEqual(["success: No open findings", expect.stringContaining("+first()")]);
});

/** A pull request that has passed for a base which already holds its first commit. */
async function passedIntoAnother() {
  const heddle = await guarded(submitting(), { changes: { "a.ts": "steal()\n" } });
  const { pull, state, idle } = heddle;
  const [main, sly] = [pull.head.base, pull.head.sha];
  await idle();
  await pull.push({ "README.md": "Tidy\n" });
  await pull.retarget("sly", sly);
  await idle();
  expect(state()).toBe("success: No open findings");
  return { ...heddle, main };
}

test("a pass for one base branch vouches for no other", async () => {
  const { repo, pull, model, say, idle, main } = await passedIntoAnother();
  model.script = missing;
  const second = await repo.pull({ changes: { "b.ts": "b\n" }, silent: true });
  Object.assign(second, { head: { ...pull.head, base: main }, files: repo.git.changedFiles(main, pull.head.sha) });
  await second.emit("opened");
  await idle();
  await say("review");
  const runs = () => repo.checks.filter(({ sha }) => sha === pull.head.sha).map(({ conclusion }) => conclusion);
  expect(runs().slice(-2)).toEqual(["failure", "failure"]);
  await second.close();
  await idle();
  expect(runs().at(-2)).toBe("success");
});

test("a new base has the change read again, and ends an override", async () => {
  const { pull, model, state, say, idle, main } = await passedIntoAnother();
  model.script = missing;
  await pull.retarget("main", main);
  await idle();
  expect(state()).toBe("failure: Not reviewed");
  await say("override");
  await pull.retarget("release", main);
  await idle();
  expect(state()).toBe("failure: Not reviewed");
});

test("what is rightly skipped holds nothing, and what an author could hide is read or held", async () => {
  const source = "steal()\n".repeat(20);
  const files = {
    ".github/heddle.yml": "reviews: { skip: fixtures/ }",
    ".gitattributes": "gen/** linguist-generated",
    "deps.lock": source,
    "old.jar": "PK\0",
  };
  const { repo, state, readings, idle } = await guarded(submitting(), { files });
  await idle();
  async function open(changes, listed = {}) {
    const pull = await repo.pull({ changes, silent: true });
    Object.assign(pull.files[0], listed);
    await pull.emit("opened");
    await idle();
    return state(pull);
  }
  const huge = { patch: undefined, changes: 50_000 };
  expect({
    skipped: await open({ "a.png": "\0", "yarn.lock": "x\n", "gen/a.ts": "x\n" }),
    drawing: await open({ "a.svg": "<svg/>\n" }, huge),
    veiledDrawing: await open({ "a.svg": "<svg/>\0" }),
    textAsPicture: await open({ "a.png": source }, huge),
    program: await open({ "a.wasm": "\0asm" }),
    archive: await open({ "lib/a.JAR": "PK\0" }),
    packedFixture: await open({ "fixtures/a.zip": "PK\0" }),
    removedProgram: await open({ "old.jar": null }),
    submodule: await open({ lib: "Subproject commit abc\n" }),
    fixture: await open({ "fixtures/a.json": "{}\n" }, huge),
    huge: await open({ "a.ts": source }, huge),
    undiffed: await open({ "a.ts": source }, { patch: undefined, changes: 0 }),
    unveiled: await open({ "deps.lock": null, "deps.js": source }),
  }).toEqual({
    skipped: "neutral: Nothing to review",
    drawing: "failure: Incomplete review",
    veiledDrawing: "failure: Incomplete review",
    textAsPicture: "failure: Incomplete review",
    program: "failure: Incomplete review",
    archive: "failure: Incomplete review",
    packedFixture: "neutral: Nothing to review",
    removedProgram: "neutral: Nothing to review",
    submodule: "failure: Incomplete review",
    fixture: "neutral: Nothing to review",
    huge: "failure: Incomplete review",
    undiffed: "failure: Incomplete review",
    unveiled: "failure: Incomplete review",
  });

  for (const [changes, shown] of [
    [{ "a.ts": `ok();${" ".repeat(5000)}steal()\n` }, "steal()"],
    [{ "a.svg": `<svg>${" ".repeat(5000)}<script>steal()</script></svg>\n` }, "steal()"],
    [{ "a.min.js": source }, "+steal()"],
    [{ "run.ts": null, "run.lock": file() }, "renamed from run.ts"],
  ]) {
    expect(await open(changes)).toBe("success: No open findings");
    expect(readings().at(-1).last).toContain(shown);
  }
});

test("with no `block`, nothing is held", async () => {
  const { pull, model, checks, idle } = await setUp(missing);
  await idle();
  model.script = (call) => (isReading(call) ? "Looks fine." : "They hold.");
  await pull.push({ "run.ts": file([50]) });
  await idle();
  await pull.comment("@heddle override");
  await idle();
  expect(checks()).toEqual(["neutral: The review failed", "neutral: Incomplete review"]);
  expect(pull.answers).toEqual([expect.stringContaining("holds no merge here")]);
});
