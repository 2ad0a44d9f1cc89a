import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepare } from "../../bench/review/case.ts";
import { git } from "../../bench/review/git.ts";
import { byPlaceAndWord, pair } from "../../bench/review/score.ts";
import { packagePath } from "../../core/package-path.ts";
import { startModel, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { file, finding, isReading, run, submitting } from "./setup.ts";

const scripted = async (script) => Object.assign(await startModel(), { script });
const bench = (args, { env }) => run(["--import", "tsx", "bench/review/run.ts", ...args], packagePath(), env);
const rowOf = (stdout, name) =>
  stdout
    .match(new RegExp(`^${name} +(.*)`, "m"))[1]
    .trim()
    .split(/ +/);

const change = { written_by: "a model", files: { "run.ts": file() }, change: { "run.ts": file([13, 43]) } };

function write(folder, name, data) {
  writeFileSync(join(folder, name), JSON.stringify(data));
  return join(folder, name);
}

test("small cases are scored by place and word, and the model is shown nothing of their defects", async () => {
  const cases = createFolder();
  const defect = (code, word) => ({ about: "SECRET", at: [{ path: "run.ts", code }], words: [word] });
  write(cases, "planted.yml", { ...change, defects: [defect("13, retry", "loop"), defect("43, retry", "leak")] });
  const sound = { written_by: "a model", files: { "a.ts": "one\n" }, change: { "a.ts": "two\n" }, defects: [] };
  const { folder, base, head } = prepare(write(createFolder(), "sound.yml", sound), createFolder());
  write(cases, "clean.yml", { written_by: "a model", repository: { path: folder, base, head }, defects: [] });
  const faulty = submitting(finding(15, "Loops"), finding(43, "Wrong reason"), finding(80, "Leaks"));
  const model = await scripted((call) => (call.last.includes("run.ts") ? faulty : submitting())(call));

  const out = join(cases, "out.json");
  const { code, stdout } = await bench([cases, "--out", out], model);
  expect(rowOf(stdout, "All posted").slice(0, 6)).toEqual(["2", "3", "1", "33.3", "50.0", "40.0"]);
  expect(stdout).toMatch(/Comments per PR: 1.5\nInput tokens per PR: [1-9].*passed: 1 of 1/s);
  expect([code, JSON.parse(readFileSync(out, "utf8"))[1].missed]).toEqual([0, ["SECRET"]]);
  expect(model.calls.filter(isReading)).toHaveLength(2);
  expect(JSON.stringify(model.calls)).not.toMatch(/SECRET|planted/);
});

test("real pull requests are scored by a judge, which alone sees their defects", async () => {
  const clones = createFolder();
  const folder = join(clones, "acme/api");
  await mkdir(folder, { recursive: true });
  prepare(write(clones, "case.yml", { ...change, defects: [] }), folder);
  const [base, head] = git(folder, "rev-parse", "HEAD~1", "HEAD").split("\n");
  const defects = ["SECRET loop", "SECRET leak", "SECRET race"].map((comment) => ({ comment, severity: "High" }));
  const pulls = write(clones, "pulls.json", [{ name: "retries", mirror: "acme/api", base, head, defects }]);
  const reviewer = submitting(finding(13, "Loops"), finding(43, "Leaks", { severity: "low" }));
  const matches = [1, 2].map((number) => ({ defect: number, finding: number }));
  const isJudging = ({ tools }) => tools.includes("submit_matches");
  const model = await scripted((call) => (isJudging(call) ? tool("submit_matches", { matches }) : reviewer(call)));

  const { code, stdout } = await bench([pulls, "--clones", clones, "--judge", "referee"], model);
  expect([code, ...rowOf(stdout, "retries").slice(0, 7)]).toEqual([
    0,
    "complete",
    "3",
    "2",
    "2",
    "100.0",
    "66.7",
    "80.0",
  ]);
  expect(rowOf(stdout, "Inline only")).toEqual(["3", "1", "1", "100.0", "33.3", "50.0"]);
  expect(model.calls.filter(({ text }) => text.includes("SECRET")).map(({ body }) => body.model)).toEqual(["referee"]);

  const wrong = await bench(
    [write(clones, "wrong.json", [{ name: "a", mirror: "../up", base, head, defects }])],
    model,
  );
  expect([wrong.code, wrong.stderr]).toEqual([1, expect.stringMatching(/OWNER\/NAME.*mirror/s)]);
});

test("a finding and a defect each count once, in whatever order they come", () => {
  const defects = ["lock", "leak"].map((word) => ({ places: [{ path: "a", first: 5, last: 5 }], words: [word] }));
  const findings = ["lock, leak", "lock", "lock"].map((body) => ({
    path: "a",
    startLine: 5,
    line: 5,
    title: "",
    body,
  }));
  expect(pair(findings, defects, byPlaceAndWord(findings, defects))).toEqual([1, 0, -1]);
});

test("every shipped case can be built", () => {
  const folder = packagePath("bench/review/cases");
  const cases = readdirSync(folder).map((name) => prepare(join(folder, name), createFolder()));
  expect(cases.length).toBeGreaterThanOrEqual(8);
  expect(cases.filter(({ defects }) => defects.length === 0)).toHaveLength(2);
});
