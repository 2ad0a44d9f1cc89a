import { expect, test } from "vitest";
import { createBench, privateRepository } from "./bench.ts";

const edit = (path, old, fresh, all = false) => ({ do: "edit", path, old, new: fresh, all });

test("edits keep a file as it was saved, and a bad one changes nothing", async () => {
  const { repository } = await privateRepository({
    "windows.txt": "\uFEFFone\r\ntwo\r\nthree",
    "-n é.js": "if (a) {\n\treturn total;\n}\nlet x, x;\n",
    "latin.txt": Buffer.from([0x63, 0xe9]),
  });
  const { act, sh } = await createBench({ repository });
  const text = async (action) => (await act(action)).text;

  await sh("chmod +x windows.txt");
  await act(edit("windows.txt", "one\ntwo", "1\n$& 2"));
  expect(await text({ do: "view", path: "/workspace/windows.txt" })).toBe("\uFEFF1\r\n$& 2\r\nthree");
  expect(await sh("test -x windows.txt")).toBe("Exit code 0.");

  expect(await text(edit("-n é.js", "  return total;", "return 0;"))).toMatch(
    /is not in .* nearest is:\n.*\n2\t\treturn total;/,
  );
  expect(await text(edit("-n é.js", "x", "y"))).toContain("2 times");
  expect(await text(edit("latin.txt", "c", "ü"))).toContain("not UTF-8");
  expect(await text({ do: "write", path: "latin.txt", content: "c" })).toContain("not UTF-8");
  expect(await text(edit("none.js", "c", "d"))).toBe("Error: There is no file none.js.");
  for (const path of ["../a", "/etc/passwd", "a/../../b"])
    expect(await text({ do: "write", path, content: "" })).toBe(
      `Error: ${path} is outside the checkout. Give a path within it.`,
    );
  expect(await sh("git status --short")).toBe("Exit code 0.\n\n M windows.txt");

  expect(await text(edit("latin.txt", "c", "d"))).toBe("Edited latin.txt:\n1\td\uFFFD");
  expect(await sh("od -An -tx1 latin.txt")).toMatch(/ 64 e9$/);

  await act({ do: "write", path: "new/deep.js", content: "Total" });
  const search = (pattern, path = ".") => text({ do: "search", pattern, path, ignoreCase: true });
  expect(await search("tot\\w+")).toBe("-n é.js:2:\treturn total;\nnew/deep.js:1:Total");
  expect(await search("absent", "*.js")).toBe("Nothing matches.");
  expect(await search("(")).toMatch(/^Error: .*parenthesis/);
  expect(await text({ do: "view", path: "new" })).toBe("deep.js\n");
});

test.each(["a repository", "an empty folder"])("a checkpoint of %s is whole on another Runner", async (kind) => {
  const { repository } = kind === "a repository" ? await privateRepository({ "gone.txt": "x", "kept.txt": "y" }) : {};
  const [first, second] = [await createBench({ repository }), await createBench({ repository })];
  const command = `rm -rf gone.txt .git; head -c 999 /dev/urandom > 'a b.bin'; printf 'caf\\xe9 \\r\\n' > latin.txt; : > empty
    ln -s nowhere link; echo true > run.sh; chmod +x run.sh; mkdir node_modules; echo x > node_modules/x`;
  const { checkpoint } = await first.act({ do: "run", command });
  const list = "stat -c '%A %N' * | grep -v node_modules; cat *.* | sha1sum";
  const restored = await second.act({ do: "run", command: list }, { patch: checkpoint.patch });
  expect(restored.text).toBe(await first.sh(list));
  expect(restored.checkpoint).toEqual(checkpoint);

  // Going back to a checkpoint drops later changes, and keeps what was installed.
  await first.sh("echo later | tee later.txt > run.sh");
  expect(await first.sh("cat run.sh node_modules/x; test ! -e later.txt", { epoch: 2, patch: checkpoint.patch })).toBe(
    "Exit code 0.\n\ntrue\nx",
  );
});

test("changes too large to checkpoint stay on the Runner, until they fit again", async () => {
  const { act } = await createBench();
  expect(
    (await act({ do: "run", command: "echo a > a; head -c 9000000 /dev/urandom > big" })).checkpoint.unsaved,
  ).toContain("over 10 MB");
  expect(atob((await act({ do: "run", command: "echo big > .gitignore" })).checkpoint.patch)).toContain("+a");
});

test("sync carries changes over to a rewritten branch, and marks what conflicts", async () => {
  const { repo, repository } = await privateRepository({ a: "one\n", b: "one\n", c: "one\n" });
  const { act, sh } = await createBench({ repository });
  await sh("echo mine | tee a b > c");
  const onto = repo.git.commit("refs/heads/other", { b: "theirs\n", c: null, d: "new\n" }, { parent: repository.base });
  expect((await act({ do: "sync", onto })).text).toMatch(/modify\/delete\): c.*\nb:\n1\t<+ sync:upstream\n2\ttheirs/s);
  expect(await sh("git rev-parse HEAD; cat a b d")).toMatch(
    new RegExp(`${onto}\nmine\n<+ .*\ntheirs\n=+\nmine\n>+ .*\nnew$`),
  );
});

test("a merge keeps the branch's submodule commit and its tracked but ignored file, on any Runner", async () => {
  const { repo, repository } = await privateRepository({ ".gitignore": "dist\n" });
  const { git } = repo;
  const linked = (ref, from, sha) => {
    const script = `commit ${ref}\ncommitter a <a@example.com> 1 +0000\ndata 0\nfrom ${from}\nM 160000 ${sha} vendor\n`;
    git.bytes(["fast-import", "--quiet"], Buffer.from(script));
    return git.resolve(ref);
  };
  const common = linked("refs/heads/common", repository.base, "1".repeat(40));
  linked("refs/heads/topic", common, "2".repeat(40));
  const tip = git.commit("refs/heads/topic", { "dist/a.js": "built\n" });
  const merge = git.commit("refs/heads/later", { b: "b\n" }, { parent: common });
  const [first, second] = [await createBench(), await createBench()];

  const { checkpoint } = await first.act(
    { do: "sync", onto: tip, merge },
    { repository: { ...repository, base: tip } },
  );
  expect(atob(checkpoint.patch)).toMatch(/\+built.*\+Subproject commit 2{40}/s);
  const elsewhere = { repository: { ...repository, base: merge }, patch: checkpoint.patch };
  expect((await second.act({ do: "run", command: "true" }, elsewhere)).checkpoint).toEqual(checkpoint);
});

test("a lockfile that its package manager cannot make again keeps its conflict", async () => {
  const { repo, repository } = await privateRepository({ "it's/Cargo.lock": "one\n" });
  const { act, sh } = await createBench({ repository });
  await sh("echo mine > */Cargo.lock");
  const onto = repo.git.commit("refs/heads/main", { "it's/Cargo.lock": "theirs\n" });
  const { text, checkpoint } = await act({ do: "sync", onto });
  expect(text).toContain("it's/Cargo.lock could not be made again by `cargo update");
  expect(atob(checkpoint.patch)).toMatch(/\+<{7} sync:.*\+mine/s);
});
