import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseRole } from "../../policies/role.ts";
import { parseWorkflow } from "../../policies/workflow.ts";
import { BUILT_IN_ROLES, commandIn } from "../support/features.ts";

const filesIn = (folder) => readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, "utf8"));
const roles = [...BUILT_IN_ROLES.values()].map((source) => parseRole(source));
const stage = (name, role, gate?) => ({ name, role, gate, brief: "Do it." });
const code = stage("code", "coder", "checks");

test("each shipped Role is in the file of its name", () => {
  expect(roles.map(({ name }) => name)).toEqual([...BUILT_IN_ROLES.keys()]);
});

test("the shipped workflows and the manual's are valid, however an editor saved them", () => {
  const [, documented] = readFileSync("docs/tasks.md", "utf8").match(/```yaml\n(name:.*?)```/s);
  for (const source of [...filesIn("features/workflows/built-in"), documented])
    expect(parseWorkflow(`\uFEFF${source.replaceAll("\n", "\r\n")}`, roles)).toEqual(parseWorkflow(source));
});

test.each([
  [
    [code, stage("review", "coder", "verdict")],
    'line 9, column 11: stages[1].role: coder does the work of the stage "code"',
  ],
  [[code, stage("qa", "tester", "verdict"), stage("polish", "tester")], 'tester does the work of the stage "polish"'],
  [[stage("review", "inspector", "verdict")], "needs an earlier stage"],
  [[code, code], 'an earlier stage is named "code"'],
  [[stage("code", "codr")], 'Did you mean "coder"?'],
  [[stage("code", "coder", "check")], 'Did you mean "checks"?'],
  [[code, stage("review", "reviewer", "verdict")], "there are inspector and tester"],
  [[], "needs a stage"],
])("a wrong workflow is refused with its cause: %#", (stages, words) => {
  const source = stringify({ name: "ours", description: "Ours.", stages }, { aliasDuplicateObjects: false });
  expect(() => parseWorkflow(source, roles)).toThrow(words);
});

test.each([
  "add task queues to the server",
  "close this issue",
  "begin with the tests",
  "take up less room",
  "tasks are slow",
])("%s is no command", (words) => expect(commandIn(words)).toBeUndefined());
