import { expect, test } from "vitest";
import { tool } from "../support/model.ts";
import { push, run, withCoder, write } from "../support/runner.ts";
import { isSigned, log, sync } from "./history.ts";

const containing = (words) => expect.stringContaining(words);
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A project whose dependencies are folders of its own, so that npm needs no network. */
function project(...names) {
  const dependencies = Object.fromEntries(names.map((name) => [name, `file:libs/${name}`]));
  const packages = {
    "": { name: "app", dependencies },
    ...Object.fromEntries(names.map((name) => [`libs/${name}`, { version: "1.0.0" }])),
    ...Object.fromEntries(names.map((name) => [`node_modules/${name}`, { resolved: `libs/${name}`, link: true }])),
  };
  return {
    "package.json": json({ name: "app", dependencies }),
    "package-lock.json": json({ name: "app", lockfileVersion: 3, requires: true, packages }),
    ...Object.fromEntries(names.map((name) => [`libs/${name}/package.json`, json({ name, version: "1.0.0" })])),
  };
}

test("a pull request is brought up to date by a merge commit, with its conflicts settled and its lockfile made again", async () => {
  const files = { ...project(), "a.txt": "one\n", ".github/heddle.yml": "setup: 'true'\n" };
  const { repo, ask } = await withCoder({ runners: { setup_hosts: [] } }, { files });
  const pull = await repo.pull({ changes: { ...project("mine"), "a.txt": "mine\n" } });
  const before = pull.head.sha;
  const { sha: main } = await repo.push({ ...project("theirs"), "a.txt": "theirs\n", "b.txt": "new\n" });

  const told = await ask(pull, [
    sync(),
    sync({ merge: "origin/main" }),
    push(),
    write("a.txt", "both\n"),
    [write("package.json", project("mine", "theirs")["package.json"]), push("Merge main")],
    sync({ merge: "main" }),
  ]);
  expect(told).toEqual([
    containing("To bring in its base, give `merge`"),
    expect.stringMatching(/a.txt:\n1\t<{7} sync:yours\n2\tmine\n3\t=+\n4\ttheirs.*Leave package-lock.json alone/s),
    containing("Conflict markers are left in a.txt, package-lock.json, package.json"),
    expect.not.stringContaining("made again"),
    expect.stringMatching(/package-lock.json has been made again.*Pushed/s),
    "Your branch has all of main already.",
  ]);
  expect(log(repo, `${before}..topic-2`, "%P|%s")).toEqual([`${before} ${main}|Merge main`]);
  expect(repo.git.run("show", "topic-2:a.txt", "topic-2:b.txt")).toBe("both\nnew\n");
  const { packages } = JSON.parse(repo.git.run("show", "topic-2:package-lock.json"));
  expect(Object.keys(packages)).toEqual(expect.arrayContaining(["node_modules/mine", "node_modules/theirs"]));
  expect(isSigned(repo, "topic-2")).toBe(true);
});

test("a merge outlasts a push by someone else, and its Approval shows none of the base's own changes", async () => {
  const { repo, coder, approval, idle, settled } = await withCoder({
    grants: [{ tools: "push_changes", do: "approve" }],
  });
  const pull = await repo.pull({ changes: { "a.txt": "mine\n" } });
  const { sha: main } = await repo.push({ "b.txt": "the base's\n", ".github/workflows/ci.yml": "on: push\n" });
  const meanwhile = () => pull.push({ "c.txt": "pushed meanwhile\n" }).then(() => sync());
  coder.steps.push(sync({ merge: "main" }), meanwhile, push("Merge main"));
  await pull.comment("@heddle bring this up to date");

  const { id, shown } = await approval();
  const before = pull.head.sha;
  expect(shown).toMatch(new RegExp(`It merges ${main} into ${before}.*\\+mine.*\\+pushed meanwhile`, "s"));
  expect(shown).not.toContain("the base's");
  await pull.comment(`@heddle approve ${id}`);
  await idle().then(settled);
  expect(log(repo, `${before}..topic-2`, "%P")).toEqual([`${before} ${main}`]);
  expect(repo.git.run("ls-tree", "--name-only", "topic-2")).toBe(".github\nREADME.md\na.txt\nb.txt\nc.txt\n");
});

test("an edit, a test and a push go in one answer, and the push only if the others went well", async () => {
  const { repo, ask } = await withCoder();
  const pull = await repo.pull();
  const told = await ask(pull, [
    [write("a", "one\n"), tool("edit_file", { path: "a", old: "absent", new: "x" }), push()],
    [run("false"), push()],
    [write("b", "two\n"), run("test -e a"), push()],
  ]);
  expect(told).toEqual([containing("An earlier call"), containing("An earlier call"), containing("Pushed")]);
  expect(repo.git.run("show", "topic-2:a", "topic-2:b")).toBe("one\ntwo\n");
});

test("a conflict that takes no marks holds the push back too, until its note is deleted", async () => {
  const files = { "a.bin": Buffer.from([0, 1]), "old name.txt": "one\n", ".gitignore": ".*\n" };
  const { repo, ask } = await withCoder({}, { files });
  const pull = await repo.pull({ changes: { "a.bin": Buffer.from([0, 2]), "old name.txt": "mine\n" } });
  await repo.push({ "a.bin": Buffer.from([0, 3]), "old name.txt": null });

  const told = await ask(pull, [sync({ merge: "main" }), push(), [run("rm 'old name.txt' .sync-conflicts"), push()]]);
  expect(told).toEqual([
    expect.stringMatching(/\.sync-conflicts:\n.*\ta\.bin\n.*\told name\.txt\n/s),
    containing("Conflict markers are left in .sync-conflicts"),
    containing("Pushed"),
  ]);
  expect(repo.git.run("ls-tree", "--name-only", "topic-2")).not.toMatch(/old name|sync-conflicts/);
});

test("a commit that GitHub would not sign is pushed, and the report says so whatever the model writes", async () => {
  const { github, repo, ask } = await withCoder();
  const pull = await repo.pull();
  await ask(pull, [[write("a", "one\n"), push()], "Mended."]);
  github.fail(/POST .*git\/commits$/, { status: 422 });
  await ask(pull, [[write("a", "two\n"), push()], "Mended."]);
  expect(pull.answers.slice(-2)).toEqual(["Mended.", expect.stringMatching(/^Mended.\s+GitHub did not sign/)]);
});
