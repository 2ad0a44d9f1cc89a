import { spawnSync } from "node:child_process";
import { beforeAll, expect, onTestFailed, test, vi } from "vitest";
import { ensureBuild } from "../../scripts/outputs.js";
import { startGitHub } from "../support/github/index.ts";
import { eventually } from "../support/heddle.ts";
import { startModel, tool } from "../support/model.ts";
import { createFolder, signalAll, startProduct, survivorsOf } from "../support/product.ts";
import { needs } from "../support/programs.ts";
import { openPull, push, run, scriptCoder } from "../support/runner.ts";
import { fix, posted, scriptRoles, verdict } from "../workflows/setup.ts";

beforeAll(ensureBuild);

const FILES = {
  "mean.js": "exports.mean = (all) => all.reduce((sum, each) => sum + each) / (all.length + 1);\n",
  "test.js": 'require("assert").equal(require("./mean.js").mean([2, 4]), 3);\n',
  "empty.test.js": 'require("assert").equal(require("./mean.js").mean([]), NaN);\n',
};

const edit = (old, fresh) => tool("edit_file", { path: "mean.js", old, new: fresh });

/** Really runs both tests on the pull request's head. */
async function ci(repo, pull) {
  const input = repo.git.bytes(["archive", pull.head.sha]);
  const { status, stderr } = spawnSync("sh", ["-c", "tar -x && node test.js && node empty.test.js"], {
    cwd: createFolder(),
    input,
  });
  const conclusion = status === 0 ? "success" : "failure";
  await repo.ci(pull, { conclusion, log: stderr.toString() });
  return conclusion;
}

async function start() {
  needs("bubblewrap");
  const [github, model] = await Promise.all([startGitHub(), startModel()]);
  const product = startProduct({ ...github.env, ...model.env });
  github.target = `${await product.ready()}/api/github/webhooks`;
  onTestFailed(() => console.log(product.output()));
  const named = (pattern) => product.processes().filter(({ command }) => pattern.test(command));
  const running = (pattern) => vi.waitUntil(() => named(pattern)[0], { timeout: 40_000, interval: 200 });
  async function killServer(nth) {
    signalAll(named(/server\.js/), "SIGKILL");
    github.target = `${await product.ready(nth + 1)}/api/github/webhooks`;
  }
  return { github, model, product, named, running, killServer };
}

test("from an issue to a green pull request, with the Runner killed once and the server three times", {
  timeout: 600_000,
}, async () => {
  const { github, model, product, named, running, killServer } = await start();
  const repo = github.repo({ files: FILES, visibility: "private" });
  const issue = await repo.issue({ title: "The mean is too low" });
  const coder = scriptCoder(model);
  expect(named(/runner\/local/)).toEqual([]);

  // The Runner dies under a command, after an edit.
  coder.steps.push(run("node test.js"), edit("(all.length + 1)", "all.length"), run("rm mean.js; sleep 601"));
  // The server dies under a command, which goes on.
  coder.steps.push(run("echo once >> /tmp/runs; sleep 3.01; cat /tmp/runs; node test.js"), openPull(), "Opened it.");
  await issue.comment("@heddle fix this");
  const sleeper = await running(/^sleep 601/);
  signalAll(named(/runner\/local/), "SIGKILL");
  await running(/^sleep 3.01/);
  await killServer(1);
  await expect.poll(() => issue.answers, { timeout: 60_000 }).toContain("Opened it.");
  expect(survivorsOf([sleeper])).toEqual([]);
  expect(coder.told[1]).toMatch(/^Exit code 1.*2 == 3/s);
  expect(coder.told[3]).toContain("cut off");
  expect(coder.told[4]).toBe("Exit code 0.\n\nonce");

  const [, pull, ...others] = repo.items;
  expect([pull.draft, others]).toEqual([true, []]);
  expect(pull.body).toMatch(/Closes #1.*### Verified.*node test.js`: exit code 0.*### Not verified\n\nWindows/s);
  const reviewed = (sha) =>
    eventually(() => pull.comments.map(({ body }) => body).join()).toContain(`Review of ${sha.slice(0, 7)}`);
  await reviewed(pull.head.sha);

  const answered = (text) => expect.poll(() => pull.answers, { timeout: 60_000 }).toContain(text);
  const readLog = () => tool("read_check_log", { id: String(repo.checks.findLast(({ log }) => log).id) });
  coder.steps.push(
    readLog,
    edit("sum + each)", "sum + each, 0)"),
    run("node empty.test.js"),
    push("Take an empty list"),
    "CI is mended.",
  );
  expect(await ci(repo, pull)).toBe("failure");
  await answered("CI is mended.");
  expect(coder.told.join()).toContain("Reduce of empty array");

  coder.steps.push(
    edit("exports.", "/** NaN for no numbers. */\nexports."),
    push("Say what an empty list gives"),
    "Documented.",
  );
  // The server dies under a push, which arrives.
  github.onPush(() => void killServer(2));
  const remark = await pull.reviewComment("Please document the empty case.", { by: "grace" });
  await answered("Documented.");
  expect([coder.told.at(-1), github.pushes]).toEqual([expect.stringMatching(/^Pushed/), 3]);
  expect(await ci(repo, pull)).toBe("success");
  await reviewed(pull.head.sha);

  // The server dies under a reply, a rerun and an edit, all of which have arrived.
  await repo.ci(pull, { name: "flaky", conclusion: "failure", silent: true });
  const writes = [/POST .*\/replies$/, /POST .*\/rerun$/, /POST .*\/requested_reviewers$/];
  const killed = Promise.all(
    writes.map(
      (write) => new Promise((arrived) => github.intercept(write, () => (arrived(0), killed), { after: true })),
    ),
  ).then(() => killServer(3));
  const calls = [
    tool("reply_to_review", { thread: remark.id, text: "It is said now.", resolve: true, confidence: 1 }),
    tool("rerun_checks", { confidence: 1 }),
    tool("update_pull_request", { number: pull.number, draft: false, reviewers: ["grace"] }),
  ];
  coder.steps.push(calls, "Seen through.");
  await pull.comment("@heddle answer grace, rerun the flake and ask her again");
  await killed;
  await answered("Seen through.");
  expect(pull.reviewComments.filter(({ body }) => body.includes("It is said now."))).toHaveLength(1);
  expect([pull.reviewComments[0].resolved, repo.reruns.length]).toEqual([true, 1]);
  expect([pull.draft, pull.requested.people]).toEqual([false, ["grace"]]);

  const commits = repo.git.run("log", "--format=%an|%s|%(trailers:only,separator=)", `main..${pull.head.ref}`);
  const coAuthor = `Co-authored-by: ada <${github.user("ada").id}+ada@users.noreply.127.0.0.1>`;
  expect(commits.trim().split("\n")).toEqual(
    ["Say what an empty list gives", "Take an empty list", "Fix it"].map(
      (subject) => `heddle[bot]|${subject}|${coAuthor}`,
    ),
  );
  expect(issue.answers.filter((answer) => answer === "Opened it.")).toHaveLength(1);
  const processes = product.processes();
  process.kill(product.pid, "SIGTERM");
  await product.exited;
  expect(survivorsOf(processes)).toEqual([]);
});

test("a workflow opens one pull request, with the Runner killed under its checks and the server after its push", {
  timeout: 600_000,
}, async () => {
  const { github, model, named, running, killServer } = await start();
  const checks = "checks: test -e /tmp/begun || { touch /tmp/begun; sleep 602; }; node test.js\n";
  const repo = github.repo({ files: { ...FILES, ".github/heddle.yml": checks }, visibility: "private" });
  const issue = await repo.issue({ title: "The mean is too low" });
  const { steps, calls } = scriptRoles(model);
  steps.coder.push(fix(), "Divide by the count");
  steps.inspector.push(verdict("pass"));
  const restarted = new Promise((resolve) => github.intercept(/POST .*\/pulls$/, () => resolve(killServer(1))));

  await issue.comment("@heddle run workflow quick-fix");
  await running(/^sleep 602/);
  signalAll(named(/runner\/local/), "SIGKILL");
  await restarted;
  await expect.poll(() => posted(issue, "Opened"), { timeout: 60_000 }).toHaveLength(1);
  const [, pull, ...others] = repo.items;
  expect([others, calls.coder.length, calls.inspector.length]).toEqual([[], 2, 1]);
  expect(repo.git.run("log", "--format=%s", `main..${pull.head.ref}`)).toBe("Divide by the count\n");
});
