import { expect, onTestFinished, test, vi } from "vitest";
import { Journal } from "../../core/journals/journal.ts";
import { FencedError } from "../../core/queues/leases.ts";
import { listRuns, statusOfStages } from "../../features/workflows/runs.ts";
import { saveWorkflow } from "../../features/workflows/workflows.ts";
import { eventually, gate, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { push, run, write } from "../support/runner.ts";
import { fix, posted, verdict, withRoles } from "./setup.ts";

/** A Run loses its worker, and all that it held in memory, just before each of its moves commits and again just after. */
function cutOffAtEveryMove(db) {
  const { commit } = Journal.prototype;
  const tries = new Map();
  let cuts = 0;
  const spy = vi.spyOn(Journal.prototype, "commit").mockImplementation(async function (together) {
    const row = await db.run.findUnique({ where: { id: this.id }, include: { stages: { orderBy: { seq: "asc" } } } });
    if (!row) return commit.call(this, together);
    const ended = await db.session.count({ where: { parentId: this.id, state: "done" } });
    const moment = [this.steps.length, row.checks, ended, ...row.stages.map(({ state }) => state)].join();
    const before = tries.get(moment) ?? 0;
    tries.set(moment, before + 1);
    if (before > 0) await commit.call(this, together);
    if (before > 1) return;
    cuts++;
    throw new FencedError("Cut off");
  });
  onTestFinished(() => spy.mockRestore());
  return () => cuts;
}

test("issue-to-pr goes through every gate and its rework to one pull request, though cut off at every move", {
  timeout: 600_000,
}, async () => {
  const { repo, issue, steps, calls, ask, db, settled } = await withRoles();
  const cuts = cutOffAtEveryMove(db);
  steps.assistant.push("Divide by the length.");
  steps.coder.push(write("notes.txt", "Tried.\n"), "Fix the mean\n\nAll tests pass.");
  steps.coder.push(fix(), "Fix the mean");
  steps.coder.push(fix("// The mean.\n"), "# Divide by the count\n\nIt divided by one too many.");
  steps.inspector.push("Verdict: pass.", verdict("fail", "It lacks a comment."), verdict("pass"));
  steps.tester.push(run("cat mean.js; echo sabotage > mean.js"), verdict("pass", "I tried it."));
  await ask(issue, "run workflow issue-to-pr: keep it small");

  const [, pull, ...others] = repo.items;
  expect([pull.title, pull.draft, others]).toEqual(["Divide by the count", true, []]);
  expect(repo.git.run("diff", "--name-only", "main", pull.head.sha)).toBe("mean.js\nnotes.txt\n");
  expect(repo.git.run("show", `${pull.head.sha}:mean.js`)).toMatch(/^\/\/ The mean/);
  expect(pull.body).toMatch(
    /one too many.*Closes #1.*`node test.js` passed.*inspector.*tester. I tried it.*exit code 0/s,
  );
  expect(cuts()).toBeGreaterThan(40);

  expect(calls.coder[0].text).toMatch(/keep it small.*Divide by the length/s);
  expect(calls.coder[2].text).toMatch(/did not pass.*Exit code 1.*2 == 3/s);
  expect(calls.coder[4].text).toContain("It lacks a comment.");
  expect(calls.tester[1].last).toContain("// The mean.");
  const offered = calls.coder.flatMap(({ tools }) => tools);
  expect(offered.filter((name) => /give_verdict|pass_stage|open_pull|push_changes/.test(name))).toEqual([]);

  const [{ stages, ...rest }] = await listRuns(db, { limit: 5 });
  expect(stages.map(({ name, state }) => `${name} ${state}`).join(", ")).toBe(
    "plan passed, code failed, code passed, review failed, review failed, code passed, review passed, qa passed",
  );
  expect(statusOfStages({ ...rest, stages }).map(({ goes }) => goes)).toEqual([1, 3, 3, 1]);
  expect(posted(issue, "Opened")).toHaveLength(1);
  expect(posted(pull, "Review of")).toHaveLength(1);

  steps.coder.push(write("more.txt", "More.\n"), push(), "CI is mended.");
  await repo.ci(pull, { conclusion: "failure" });
  await settled();
  expect(pull.answers).toContain("CI is mended.");
  expect(repo.git.run("show", `${pull.head.ref}:more.txt`)).toBe("More.\n");
});

test("rework is bounded, plain text clears nothing, and a person's words set it going again", async () => {
  const { issue, steps, calls, ask, db } = await withRoles({}, { runner: false });
  steps.assistant.push("Draft one.", "Draft two.");
  steps.inspector.push("Pass!", '{"verdict": "pass"}', verdict("fail", "The link is dead."));
  expect(await ask(issue, "run workflow release-notes since 1.2")).toMatch(/after 2 rounds of rework.*link is dead/s);
  expect(posted(issue, "Draft one")).toEqual([]);

  steps.router.push(tool("feed_session", { session: (await db.run.findFirst()).id }));
  steps.inspector.push(verdict("pass"));
  expect(await ask(issue, "leave that link out")).toMatch(/^Draft two./);
  expect(calls.assistant[1].text).toMatch(/Draft one.*To handle.*since 1.2.*leave that link out/s);
});

test("release notes can list every commit of their range", async () => {
  const { repo, issue, steps, calls, ask } = await withRoles({}, { runner: false });
  repo.git.commit("refs/heads/main", { a: "a" }, { message: "Release 1.2" });
  repo.git.run("update-ref", "refs/tags/v1.2", "main");
  let head = "main";
  for (let count = 1; count <= 35; count++) {
    const author = ["-c", "user.name=ada", "-c", "user.email=ada@example.com"];
    head = repo.git.run(...author, "commit-tree", "main^{tree}", "-p", head, "-m", `Change ${count}`).trim();
  }
  repo.git.run("update-ref", "refs/heads/main", head);
  steps.assistant.push(tool("search_commits", { since: "v1.2" }), "The notes.");
  steps.inspector.push(verdict("pass"));
  expect(await ask(issue, "run workflow release-notes since 1.2")).toMatch(/^The notes.*No draft Release was saved/s);
  expect(calls.assistant[0].text).toMatch(/as a whole: Writes release notes.*saves your report as a draft Release/s);
  expect(calls.assistant[1].last.split("\n")).toHaveLength(35);
});

test("release notes are saved as a draft only once their facts have been checked", async () => {
  const { repo, issue, steps, ask } = await withRoles({}, { runner: false });
  repo.git.resolve("main");
  steps.assistant.push("acme/api v1.3.0 main\n\nUntrue.", "**acme/api v1.3.0 main**\n\nThe notes.");
  steps.inspector.push(verdict("fail", "It is untrue."), verdict("pass"));
  expect(await ask(issue, "run workflow release-notes")).toMatch(
    /^The notes.\n\n---\n\nSaved v1.3.0 as a draft.*untagged/,
  );
  expect(repo.releases).toMatchObject([
    { tag_name: "v1.3.0", draft: true, body: expect.stringMatching(/>\s+The notes.$/) },
  ]);
});

test("an admin's workflow waits for an Approval, which a reply sends back and only the asker gives", async () => {
  const { services, issue, steps, ask, approval, settled, calls } = await withRoles({}, { runner: false });
  const stage = (name, more = "") => `  - { name: ${name}, role: assistant, brief: Write. ${more} }\n`;
  const source = `name: post\ndescription: A post.\nstages:\n${stage("outline", ", gate: approval")}${stage("text")}`;
  await saveWorkflow(services, source, "test");
  steps.assistant.push("Outline one.", "Outline two.", "The post.", "Outline three.");
  await ask(issue, "run workflow post", { by: "grace" });
  const first = await approval();
  expect(first.shown).toContain("Outline one.");
  expect(await ask(issue, "run workflow post")).toContain("under way here already");

  await issue.comment("Approved, but make it shorter.", { by: "grace" });
  await until(() => calls.assistant.length === 2);
  const second = await approval();
  expect(second.shown).toContain("Outline two.");
  expect(await ask(issue, `approve ${first.id}`, { by: "grace" })).toContain("already withdrawn");
  await ask(issue, `approve ${second.id}`, { by: "mallory" });
  expect(calls.assistant).toHaveLength(2);
  await issue.comment(`@heddle approve ${second.id}`, { by: "grace" });
  await settled();
  expect(issue.answers.at(-1)).toBe("The post.");

  await ask(issue, "run workflow post");
  expect(await ask(issue, `deny ${(await approval()).id}`)).toMatch(/"outline" was not approved: [Aa] person denied/);
  expect(calls.assistant).toHaveLength(4);
});

test("a Run refuses early what it could not finish, and can be stopped or taken over", async () => {
  const { github, repo, issue, steps, calls, ask, setPolicy, db, model } = await withRoles({
    grants: [{ tools: "open_pull_request", role: "coder", do: "deny" }],
  });
  expect(await ask(issue, "run workflow quickfix")).toContain('Did you mean "quick-fix"?');
  expect(await ask(issue, "run workflow quick-fix")).toContain("The policy denies that here");
  const bare = await github.repo({ name: "acme/bare", files: { "a.txt": "a" } }).issue();
  expect(await ask(bare, "run workflow quick-fix")).toContain("`checks: make test`");
  await setPolicy({});
  expect(await ask(await repo.pull({ fork: true }), "run workflow quick-fix")).toContain("cannot push to a fork");
  expect(model.calls).toEqual([]);

  const held = gate();
  onTestFinished(held.open);
  const hang = () => held.opened.then(() => "Too late.");
  steps.coder.push(hang, fix(), hang);
  await issue.comment("@heddle run workflow quick-fix");
  await until(() => calls.coder.length === 1);
  await issue.comment("@heddle status");
  await eventually(() => issue.answers.at(-1)).toContain("→ **Fix**  \n○ Review");
  await ask(issue, "stop");

  await issue.comment("@heddle run workflow quick-fix");
  await until(() => calls.coder.length === 3);
  await ask(issue, "take over");
  const [, branch] = posted(issue, "It is yours")[0].match(/git switch '(.+)'/);
  expect(repo.git.run("show", `${branch}:mean.js`)).toContain("/ all.length;");
  expect(await db.stage.count()).toBe(2);
});
