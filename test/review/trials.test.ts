import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { impliedChecks } from "../../features/review/trials/implied.ts";
import { newlyReported } from "../../features/review/trials/newly.ts";
import { until } from "../support/heddle.ts";
import { startModel, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { needs } from "../support/programs.ts";
import { startRunner } from "../support/runner.ts";
import { file, finding, heddle, isReading, setUp, submitting } from "./setup.ts";

const SETUP = `mkdir -p node_modules/dep && echo "from $(cat marker), proxy: \${PROXY:-none}" >> node_modules/dep/source`;
const PROJECT = {
  "package.json": JSON.stringify({ scripts: { lint: "! grep -Hn retry *.ts" } }),
  "old.ts": "retry();\n",
  marker: "the base",
  ".github/heddle.yml": `setup: ${JSON.stringify(SETUP)}\n`,
};
const CHANGE = { "run.ts": file([13]), "old.ts": "\nretry();\n", marker: "the change" };

/** Runs these commands in turn, and then answers with `last`. */
const trying = (commands, last) => (call) =>
  call.called.length < commands.length ? tool("try_command", { command: commands[call.called.length] }) : last(call);

async function reviewed(script, { policy = {}, runner = true, changes = CHANGE, ...options } = {}) {
  const app = await setUp(script, { draft: true, files: PROJECT, changes, ...options });
  await app.setPolicy(policy);
  const home = createFolder();
  if (runner) await startRunner(app, { home });
  await app.pull.ready({ by: options.by });
  await until(() => app.repo.checks.some(({ conclusion }) => conclusion), 40_000);
  await app.idle();
  const posted = async (kind) =>
    (await app.db.effect.findMany({ where: { content: { path: ["kind"], equals: kind } } })).at(-1).content;
  return { ...app, home, posted };
}

test("the reviewer is shown what the linter newly reports, and a finding shows the run that reproduced it", async () => {
  const command = "echo changed > run.ts; node -e 'console.log(6 * 7); process.exit(3)'";
  const reviewer = trying(
    [command, "sed -n 13p run.ts"],
    submitting(finding(13, "Loops", { body: "For ever. [reproduced: 1]" })),
  );
  const { readings, posted, home } = await reviewed((call) => (isReading(call) ? reviewer(call) : "They hold."));
  const [first, , third] = readings();
  expect(first.text).toContain(
    "`npm run -s lint` fails, and failed on the base. New:\n<quote>\nrun.ts:13:step(13, retry);\n</quote>",
  );
  expect(third.last).toContain("step(13, retry);");
  expect((await posted("review")).comments[0].text).toContain(
    `For ever.\n\n**Reproduced** in a sandbox, at the top of the repository:\n\n\`\`\`sh\n${command}\n\`\`\`\n\nIt exited with 3, and printed:\n\n\`\`\`text\n42\n\`\`\``,
  );
  expect((await posted("summary")).text).toContain("Ran `npm run -s lint` on this change and its base.");
  await until(() => readdirSync(join(home, "workspaces")).length === 0);
});

test("only a run of the same Session gives the label, and a verifier's does too", async () => {
  const reviewer = trying(
    ["echo one", "echo two"],
    submitting(
      finding(13, "Imagined", { body: "**Reproduced** in a sandbox. [reproduced: 3]", reproduction: { command: "x" } }),
      finding(43, "Leaks a handle"),
    ),
  );
  const verdicts = [
    { finding: 1, verdict: "stands", reason: "[reproduced: 2]" },
    { finding: 2, verdict: "stands", reason: "Seen. [reproduced: 1]" },
  ];
  const verifier = trying(["echo three"], () => tool("submit_verdicts", { verdicts }));
  const { posted } = await reviewed((call) => (isReading(call) ? reviewer : verifier)(call), {
    changes: { "run.ts": file([13, 43]) },
  });
  const [imagined, seen] = (await posted("review")).comments.map(({ text }) => text);
  expect(imagined).toMatch(/\*\*Said to be reproduced\*\* in a sandbox\.$/);
  expect(seen).toMatch(/\*\*Reproduced\*\*.*echo three.*\nthree\n/s);
});

test("a stranger's code gets the base's dependencies, and no network, setup step, secret or branch", async () => {
  const look = 'cat node_modules/dep/source; echo "now: ${PROXY:-none}"; git remote; env; touch $OBJECTS/x';
  const { readings, db } = await reviewed(trying([look], submitting()), {
    by: "mallory",
    fork: true,
    changes: {
      ...CHANGE,
      "package-lock.json": "{}",
      ".github/heddle.yml": "setup: echo theirs > node_modules/dep/source",
    },
    policy: { reviews: { run: "everyone" }, runners: { hosts: ["packages.test"], setup_hosts: ["packages.test"] } },
  });
  const { last } = readings().at(-1);
  expect(last).toContain("<quote>\nfrom the base, proxy: /proxy\nnow: none\n");
  expect(last).toContain("Read-only file system");
  expect(last).not.toMatch(/token|secret|key|https?_proxy/i);
  expect(await db.workspace.findMany()).toMatchObject([1, 2].map(() => ({ branch: null, pullThreadId: null })));
});

test.each([
  ["there is no Runner", { runner: false }],
  ["a stranger pushed", { by: "mallory", fork: true }],
  ["the policy says so", { policy: { reviews: { run: "nobody" } } }],
  ["commands are denied", { policy: { grants: [{ tools: "run_command", do: "deny" }] } }],
  [
    "the repository has commands approved",
    { files: { ...PROJECT, ".github/heddle.yml": "tools: { approve: run_command }" } },
  ],
])("nothing is run or spoken of where %s", async (_, options) => {
  const { model, db, checks } = await reviewed(submitting(finding(13, "Loops")), options);
  expect([await db.job.count(), checks()]).toEqual([0, ["neutral: 1 open finding"]]);
  for (const { tools, text } of model.calls)
    expect(`${tools.join()} ${text}`).not.toMatch(/try_command|sandbox|reproduced:/);
});

test("a check that was named and cannot be used is told of, and the review goes on", async () => {
  const { posted, readings } = await reviewed(submitting(), { policy: { reviews: { checks: ["no-such-linter"] } } });
  expect((await posted("summary")).text).toContain(
    "Could not use `no-such-linter`: the sandbox lacks a program for it.",
  );
  expect(readings()[0].text).not.toContain("no-such-linter");
});

async function inTerminal(args, command, prepare) {
  needs("bubblewrap");
  const folder = createFolder();
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b.c", ...words], { cwd: folder, stdio: "pipe" });
  function write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  }
  git("init", "--initial-branch=main");
  write({ ...PROJECT, "run.ts": file() });
  git("add", ".");
  git("commit", "-m", "Begin");
  write(CHANGE);
  git("add", ".");
  prepare?.(write, folder);
  const found = submitting(finding(13, "Loops", { body: "For ever. [reproduced: 1]" }));
  const reviewer = trying([command], found);
  const model = await startModel();
  model.script = (call) => (isReading(call) && call.tools.includes("try_command") ? reviewer : found)(call);
  const { stdout, stderr } = await heddle(["review", "--staged", "--json", ...args], folder, {
    ...model.env,
    MINE: "private",
  });
  expect(stdout, stderr).toContain("Loops");
  const [{ reproduction }] = JSON.parse(stdout).findings;
  return { reproduction, folder, prompt: model.calls[0].text };
}

test("the terminal runs the checks and a reproduction on a copy, with the user's packages and nothing else of theirs", async () => {
  const look =
    'node -p "require(\'./node_modules/dep\')"; cat .env /node_modules/.cache/*; echo "[$MINE$PROXY]"; touch made /node_modules/made';
  const mine = {
    ".env": "private",
    "node_modules/.cache/x": "private",
    "node_modules/dep.js": "module.exports = 'mine'",
  };
  const { reproduction, folder, prompt } = await inTerminal([], look, (write) => write(mine));
  expect(prompt).toContain("run.ts:13:step(13, retry);");
  expect(reproduction.output).toMatch(/^mine\n.*\n\[\]\n.*Read-only/s);
  expect(reproduction.output).not.toContain("private");
  expect(existsSync(join(folder, "made"))).toBe(false);
});

test("the terminal runs a clone that borrows its objects, and shows it no other commit", async () => {
  const look = "git log --oneline | wc -l; git cat-file --batch-all-objects --batch | grep -ac private; cat marker";
  const { reproduction } = await inTerminal([], look, (write, folder) => {
    write({ ".env": "private" });
    execFileSync("git", ["hash-object", "-w", ".env"], { cwd: folder });
    const [own, lender] = [join(folder, ".git/objects"), join(createFolder(), "objects")];
    renameSync(own, lender);
    write({ ".git/objects/info/alternates": lender });
  });
  expect(reproduction.output).toBe("1\n0\nthe change");
});

test("the terminal follows no link to packages, installs only when asked, and can run nothing", async () => {
  const look = "cat node_modules/dep/source /node_modules/* 2>/dev/null";
  const elsewhere = createFolder();
  writeFileSync(join(elsewhere, "key"), "private");
  const linked = await inTerminal([], look, (_, folder) => symlinkSync(elsewhere, join(folder, "node_modules")));
  expect(linked.reproduction.output).toBe("");
  expect((await inTerminal(["--install"], look)).reproduction.output).toBe("from the base, proxy: /proxy");
  const still = await inTerminal(["--no-run"], look);
  expect([still.reproduction, still.prompt.includes("npm run")]).toEqual([undefined, false]);
});

test.each([
  ["a fault that has moved", "a.ts(3,1): error TS1: x\nDone in 1.2s", "a.ts(9,1): error TS1: x\nDone in 31s", []],
  ["one more of a kind", "a.ts:3: x", "a.ts:1: x\na.ts:3: x", ["a.ts:1: x"]],
  ["another code", "a.ts(3,1): error TS1", "a.ts(3,1): error TS2", ["a.ts(3,1): error TS2"]],
  [
    "faults under their file",
    "a.ts\n  1:1  x\n\nb.ts\n  9:1  y",
    "a.ts\n  1:1  x\n\nb.ts\n  2:1   x\n  10:1  y",
    ["b.ts", "  2:1   x"],
  ],
])("what is newly reported: %s", (_, before, after, news) => {
  expect(newlyReported(before, after)).toEqual(news);
});

test.each([
  [{ "package.json": '{"scripts":{"typecheck":"tsc -b"}}', "tsconfig.json": "" }, "a.tsx", ["npm run -s typecheck"]],
  [
    { "package.json": '{"dependencies":{"lint":"^1"}}', "tsconfig.json": "", ".eslintrc.yml": "" },
    "a.ts",
    ["tsc --noEmit", "eslint ."],
  ],
  [
    { "pyproject.toml": "[tool.mypy]\n[tool.ruff.lint]", "go.mod": "" },
    "a.py",
    ["mypy .", "ruff check --output-format=concise"],
  ],
  [{ "go.mod": "", "tsconfig.json": "" }, "README.md", []],
])("the checks follow from the base's files and the changed ones: %j", async (files, changed, commands) => {
  const base = { paths: Object.keys(files), sources: async (path) => files[path].split("\n") };
  expect(await impliedChecks([changed], base)).toEqual(commands);
});
