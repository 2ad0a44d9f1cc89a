import { expect, test } from "vitest";
import { showCommands } from "../../features/coding/record.ts";

const ran = (command, tree, exitCode = 0) => ({ action: { do: "run", command }, tree, exitCode });
const edited = (tree) => ({ action: { do: "edit" }, tree, exitCode: 0 });

test.each([
  ["made the change", [ran("ls", "old"), ran("sed -i s/a/b/ a; npm test", "new")]],
  ["made the change as the first Job", [ran("sed -i s/a/b/ a; npm test", "new")]],
  ["was running during an edit", [edited("old"), ran("ls", "new"), ran("npm test", "new"), edited("new")]],
])("a command that %s is not listed", (_, jobs) => {
  expect(showCommands(jobs, "new", false)).toBe("No check has been run since the last edit.");
  expect(showCommands([...jobs, ran("make", "new", 2)], "new", false)).toMatch(/edit:\n\n- `make`: exit code 2$/);
});

test("a script keeps its lines, and says whose exit code it shows", () => {
  expect(showCommands([ran("npm test\ngit diff", "new")], "new", true)).toContain(
    "(exit code 0, of its last command):\n  ```sh\n  npm test\n  git diff\n  ```",
  );
});

test.each([
  ["npm test; git diff", true],
  ["npm test || true", true],
  ["node -e 'a(); b()' && npm test", false],
])("whether the exit code of %s is said to be only its last command's", (command, expected) => {
  expect(showCommands([ran(command, "new")], "new", true).endsWith("0, of its last command")).toBe(expected);
});

test("a command that hung is listed too", () => {
  expect(showCommands([ran("npm test", "new", null)], "new", true)).toContain("`npm test`: stopped before its end");
});

test("only checks are listed, and each outcome of one once", () => {
  const looks = [
    "git status && git diff | head",
    "cd src; grep -rn 'a|b; make' . 2>&1",
    "node --version",
    "find . | xargs -0 wc",
  ];
  const jobs = [...looks.map((each) => ran(each, "new")), ran("cd a && npm test | tail", "new", 1)];
  const again = ran("cd a && npm test | tail", "new");
  expect(
    showCommands([...jobs, again, again, ran("ls *.js | xargs node", "new")], "new", true)
      .split("\n")
      .slice(2),
  ).toEqual([
    "- `cd a && npm test | tail`: exit code 1",
    "- `cd a && npm test | tail`: exit code 0",
    "- `ls *.js | xargs node`: exit code 0",
  ]);
});
