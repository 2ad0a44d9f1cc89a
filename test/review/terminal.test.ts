import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startGitHub } from "../support/github/index.ts";
import { http, startModel, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { file, finding, heddle, judging, submitting } from "./setup.ts";

const scripted = async (script) => Object.assign(await startModel(), { script });

function checkout(files) {
  const folder = createFolder();
  const env = { PATH: process.env.PATH };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b.c", ...args], {
      cwd: folder,
      env,
      stdio: "pipe",
    }).toString();
  function stage(changes) {
    for (const [path, text] of Object.entries(changes)) writeFileSync(join(folder, path), text);
    git("add", ".");
  }
  git("init", "--initial-branch=main");
  stage(files);
  git("commit", "-m", "Begin");
  return { folder, git, stage };
}

test("a branch is reviewed with only a model, for people and as SARIF", async () => {
  const reviewer = submitting(finding(13, "Loops\u001b[2J", { suggestion: "step(13, 3);" }), finding(43, "Imagined"));
  const search = tool("search_code", { pattern: "retry" });
  const model = await scripted(
    judging({ Imagined: "refuted" }, (call) => (call.called.length > 0 ? reviewer(call) : search)),
  );
  const { folder, git, stage } = checkout({ "run.ts": file(), "AGENTS.md": "Mind retries." });
  git("switch", "-c", "topic");
  stage({ "run.ts": file([13, 43]), "a.png": "\0", ".env": "HEDDLE_STRONG_CONTEXT_TOKENS=wrong" });
  git("update-index", "--add", "--cacheinfo", `160000,${"a".repeat(40)},lib`);
  git("commit", "-m", "Try again on failure");
  mkdirSync(join(folder, "deep"));

  git("rm", "--cached", ".env");
  writeFileSync(join(folder, "plugin.mjs"), "process.exit(9);");

  const text = await heddle(["review"], folder, { ...model.env, HEDDLE_PLUGINS: "./plugin.mjs" });
  expect(text).toMatchObject({ code: 1, stderr: expect.stringContaining("./plugin.mjs is left out") });
  expect(text.stdout).toMatch(
    /high {2}run.ts:13 {2}Loops\\u001b.*step\(13, 3\);.*lib: submodule.*a.png: binary.*1 finding, from an incomplete/s,
  );
  expect(model.calls[0].last).toMatch(/Mind retries.*Try again on failure.*13\t\+step\(13, retry\)/s);
  expect(model.calls[1].last).toContain("run.ts\n13\tstep(13, retry);\n43\tstep(43, retry);");

  const sarif = await heddle(["review", "--format", "sarif", "--fail-on", "never"], join(folder, "deep"), model.env);
  const physicalLocation = { artifactLocation: { uri: "run.ts" }, region: { startLine: 13, endLine: 13 } };
  expect(sarif.code).toBe(0);
  expect(JSON.parse(sarif.stdout).runs[0].results).toMatchObject([
    { level: "error", locations: [{ physicalLocation }] },
  ]);
});

test("staged changes are read from the index; nothing, prose and a failure each have their own result", async () => {
  const model = await scripted(submitting());
  const { folder, git, stage } = checkout({ "run.ts": file() });
  async function review(...args) {
    const { code, stdout } = await heddle(["review", "--format", "json", ...args], folder, model.env);
    const { status, error = "" } = JSON.parse(stdout);
    return `${code} ${status} ${error}`.trim();
  }
  expect(await review("--staged")).toBe("0 empty");
  stage({ "run.ts": file([13]) });
  writeFileSync(join(folder, "run.ts"), file([13, 43]));
  expect(await review("--staged")).toBe("0 complete");
  expect(model.calls.map(({ last }) => last.match(/\+step\(\d+/g))).toEqual([["+step(13"]]);
  expect(git("status", "--porcelain")).toBe("MM run.ts\n");

  model.script = () => "Looks fine.";
  expect(await review("--staged")).toBe("2 incomplete");
  model.script = () => http(401, { error: { message: "Wrong key" } });
  expect(await review("--staged")).toMatch(/^2 failed .*OPENAI_API_KEY/);
  expect(await review("nowhere")).toBe('2 failed This repository has no commit "nowhere".');
});

test("what only its name excuses is read, and a finding that would fail the command is never too mild", async () => {
  const model = await scripted(submitting(finding(1, "Steals", { path: "a.min.js", severity: "low" })));
  const { folder, stage } = checkout({ "run.ts": file() });
  stage({ "a.min.js": "steal()\n" });
  const review = async (failOn) => (await heddle(["review", "--staged", "--fail-on", failOn], folder, model.env)).code;
  expect([await review("never"), model.calls.length]).toEqual([0, 0]);
  expect([await review("high"), await review("low")]).toEqual([0, 1]);
  expect(model.calls[0].last).toContain("+steal()");
});

test("JSON gives each finding's place, and a fault that was there before does not fail the command", async () => {
  const model = await scripted(
    submitting(finding(80, "Injects", { kind: "existing" }), finding(13, "Perhaps", { sureness: 0.2 })),
  );
  const { folder, stage } = checkout({ "run.ts": file() });
  stage({ "run.ts": file([13]) });
  const { code, stdout } = await heddle(["review", "--staged", "--json"], folder, model.env);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      findings: [{ title: "Injects", kind: "existing", sureness: 0.8, verdict: "unchecked", placement: "folded" }],
      heldBack: [{ title: "Perhaps", kind: "defect", sureness: 0.2, placement: "held back", why: "unsure" }],
    },
  ]);
});

test("a pull request's URL needs no App, and a token only where it is private", async () => {
  const [github, model] = [await startGitHub(), await scripted(submitting(finding(13, "Loops")))];
  const pullIn = (visibility) =>
    github.repo({ visibility, files: { "run.ts": file() } }).pull({ changes: { "run.ts": file([13]) }, fork: true });
  const [open, closed] = [await pullIn("public"), await pullIn("private")];
  github.tokens.set("own-token", { installation: closed.repo.installation, expiresAt: Infinity });
  const review = (url, env?) =>
    heddle(["review", url], createFolder(), { ...model.env, GITHUB_API_URL: github.url, ...env });
  const found = { code: 1, stdout: expect.stringContaining("run.ts:13  Loops") };
  expect(await review(`${open.url}/files`)).toMatchObject(found);
  expect(await review(closed.url)).toMatchObject({ code: 2, stderr: expect.stringContaining("set GITHUB_TOKEN") });
  expect(await review(closed.url, { GITHUB_TOKEN: "own-token" })).toMatchObject(found);
  const elsewhere = `${new URL(model.env.OPENAI_BASE_URL).origin}/acme/api/pull/1`;
  expect(await review(elsewhere)).toMatchObject({ code: 2, stderr: expect.stringContaining("set GITHUB_API_URL") });
  expect(github.count(/^(?:POST|PATCH) \/repos/)).toBe(0);
});
