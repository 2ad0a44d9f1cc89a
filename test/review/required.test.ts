import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { finding, setUp, submitting } from "./setup.ts";

const block = { severity: "high" };

async function reviewed(script, options?) {
  const heddle = await setUp(script, options);
  const { repo, pull, idle } = heddle;
  await idle();
  const branch = `gh-readonly-queue/main/pr-${pull.number}-${pull.head.base}`;
  const on = (commit) => repo.checks.filter(({ sha }) => sha === commit).map(({ conclusion }) => conclusion);
  /** Gives the results on the queue's commit. */
  async function enqueue({ action = "checks_requested", sha = "" } = {}) {
    const head_sha = sha || (await repo.push({ queued: randomUUID() }, { branch, silent: true })).sha;
    await repo.emit("merge_group", { action, merge_group: { head_sha, head_ref: `refs/heads/${branch}` } });
    await idle();
    return on(head_sha);
  }
  return { ...heddle, branch, enqueue, on };
}

test.each([
  ["clean", [], undefined, "success"],
  ["clean, and could be blocked", [], { block }, "success"],
  ["flawed, and cannot be blocked", [finding(13, "Retries for ever")], undefined, "neutral"],
  ["blocked", [finding(13, "Retries for ever")], { block }, "failure"],
])("a merge queue gets the result of a pull request that is %s, with no model", async (_, found, reviews, result) => {
  const { model, enqueue } = await reviewed(submitting(...found), { reviews });
  const calls = model.calls.length;
  expect(await enqueue({ action: "destroyed" })).toEqual([]);
  expect([await enqueue(), model.calls.length]).toEqual([[result], calls]);
});

test("an unread commit is held in the queue too, until it is overridden", async () => {
  const { pull, enqueue, idle } = await reviewed(() => "Looks fine.", { reviews: { block } });
  expect(await enqueue()).toEqual(["failure"]);
  await pull.comment("@heddle override", { by: "grace" }).then(idle);
  expect(await enqueue()).toEqual(["neutral"]);
});

test("an App that lacks the event goes by the queue's own push, and by nobody else's", async () => {
  const { repo, branch, enqueue, on, idle } = await reviewed(submitting(), { reviews: { block } });
  const forged = await repo.push({ "a.ts": "a\n" }, { branch, by: "grace" });
  const real = await repo.push({ "b.ts": "b\n" }, { branch, by: "github-merge-queue[bot]" });
  await idle();
  expect([on(forged.sha), on(real.sha)]).toEqual([[], ["success"]]);
  expect(await enqueue(real)).toEqual(["success"]);
});

test("a queue gets no check where Heddle has never given one", async () => {
  const { enqueue } = await reviewed(submitting(), { draft: true });
  expect(await enqueue()).toEqual([]);
});

test("Re-run reads it all again, and is answered even where the result is the same", async () => {
  const { repo, db, readings, idle } = await reviewed(submitting());
  const [{ name, sha, external_id }] = repo.checks;
  for (const count of [2, 3]) {
    await repo.emit("check_run", { action: "rerequested", check_run: { name, head_sha: sha, external_id } });
    await idle();
    expect(readings()).toHaveLength(count);
    expect(await db.effect.count({ where: { slot: `check:${sha}`, state: "sent" } })).toBe(count);
  }
});

test("with no blocking too, a new base has what it uncovers read, and the check follows", async () => {
  const { repo, pull, model, readings, idle } = await reviewed(submitting(), { draft: true });
  const [main, stacked] = [pull.head.base, pull.head.sha];
  await pull.push({ "b.ts": "second()\n" });
  await pull.retarget("stacked", stacked);
  await pull.ready().then(idle);
  expect(repo.checks.at(-1).conclusion).toBe("success");

  model.script = submitting(finding(13, "Retries for ever"));
  await pull.retarget("main", main).then(idle);
  expect(readings().at(-1).last).toContain("step(13, retry)");
  expect(repo.checks.at(-1)).toMatchObject({ sha: pull.head.sha, conclusion: "neutral" });
});
