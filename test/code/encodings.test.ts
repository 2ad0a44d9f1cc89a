import { expect, test } from "vitest";
import { parseRepoFile } from "../../policies/repo-file.ts";
import { finding, isReading, setUp, submitting } from "../review/setup.ts";
import { tool } from "../support/model.ts";
import { push, run, withCoder } from "../support/runner.ts";

const latin = (text) => Buffer.from(text, "latin1");
const greeting = (count) => latin(`// Grüße\ngreet(${count});\n`);
const edit = (old, fresh) => tool("edit_file", { path: "a.c", old, new: fresh });

test("a reviewer is told of bytes that are not UTF-8, and its suggestion cannot be applied to them", async () => {
  const reviewer = submitting(finding(2, "Greets twice", { path: "a.c", suggestion: "greet(1);" }));
  const looks = [tool("read_file", { path: "a.c", ref: "base" }), tool("search_code", { pattern: "// Gr.*" })];
  const script = (call) => (isReading(call) && call.called.length === 0 ? looks : reviewer(call));
  const { idle, readings, pull } = await setUp(script, {
    files: { "a.c": greeting(1) },
    changes: { "a.c": greeting(2) },
  });
  await idle();
  const [first, second] = readings();
  expect(first.last).toMatch(/Gr\uFFFD+e.*not UTF-8/s);
  expect(second.messages.slice(-2).map(({ content }) => content)).toEqual([
    expect.stringMatching(/Gr\uFFFD+e\n2\tgreet\(1\);\n.*not UTF-8/),
    expect.stringMatching(/1\t\/\/ Gr\uFFFD+e\n.*not UTF-8/),
  ]);
  const [{ body }] = pull.reviewComments;
  expect(body).toContain("greet(1);");
  expect(body).not.toContain("```suggestion");
});

test("an edit is pushed with the file's other bytes as they were, and a spoilt file is not", async () => {
  const { repo, ask } = await withCoder({}, { files: { "a.c": greeting(1) } });
  const pull = await repo.pull({ changes: { "b.txt": "b\n" } });
  const told = await ask(pull, [
    [run(String.raw`printf '// Gr\xef\xbf\xbde\ngreet(2);\n' > a.c`), push()],
    [run("git checkout a.c"), edit("greet(1)", "greet(2)"), push()],
  ]);
  expect(told).toEqual([expect.stringMatching(/Nothing was pushed.*a\.c/), expect.stringContaining("Pushed")]);
  expect(repo.git.bytes(["show", `${pull.head.ref}:a.c`])).toEqual(greeting(2));
});

test("a patch that is handed over keeps its bytes", async () => {
  const grants = [{ tools: "push_changes", do: "approve" }];
  const { issue, ask, idle, settled } = await withCoder({ grants }, { files: { "a.c": greeting(1) } });
  await ask(issue, [edit("greet(1)", "greet(2)")]);
  await issue.comment("@heddle take over");
  await idle().then(settled);
  expect(issue.answers.join()).toMatch(/iconv -f UTF-8 -t ISO-8859-1.*Grüße/s);
});

test("a repository's settings may have such bytes only in a comment", () => {
  const parse = (text) => parseRepoFile(latin(text).toString(), []);
  expect(parse("reviews: { skip: [a] } # Köln")).toMatchObject({ reviews: { skip: ["a"] } });
  expect(() => parse("reviews: { skip: [Köln] }")).toThrow("Save it again as UTF-8");
});
