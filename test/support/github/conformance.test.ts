import { expect, test } from "vitest";
import { startGitHub } from "./index.ts";

async function setUp() {
  const github = await startGitHub();
  const repo = github.repo();
  const issue = await repo.issue();
  github.tokens.set("token", { installation: repo.installation, expiresAt: Number.POSITIVE_INFINITY });
  const headers = { authorization: "token token", "content-type": "application/json" };
  const ask = async (method, path, body) =>
    (await fetch(`${github.url}/repos/acme/api${path}`, { method, headers, body: JSON.stringify(body) })).json();
  return { github, issue, ask };
}

test.each([
  ["GET", "/issue/1", undefined, "GET /repos/acme/api/issue/1, route: does not exist"],
  ["GET", "/issues/one", undefined, "parameters: /issue_number must be integer"],
  ["GET", "/issues?order=asc", undefined, "parameters: must NOT have additional properties order"],
  ["GET", "/issues?state=shut", undefined, "parameters: /state must be equal to one of the allowed values"],
  ["POST", "/issues/1/comments", {}, "body: must have required property 'body'"],
  ["POST", "/issues", { title: "A", body: "B", lables: [] }, "body: must NOT have additional properties lables"],
])("%s %s with %o is a fault", async (method, path, body, fault) => {
  const { github, ask } = await setUp();
  await ask(method, path, body);
  expect(github.faults.splice(0)).toEqual([expect.stringContaining(fault)]);
});

test("a reply is completed, and one with a wrong value is a fault", async () => {
  const { github, issue, ask } = await setUp();
  expect(await ask("GET", "/issues/1")).toMatchObject({ number: 1, milestone: null, user: { site_admin: false } });
  expect(github.faults).toEqual([]);
  issue.locked = "no";
  await ask("GET", "/issues/1");
  expect(github.faults.splice(0)).toEqual([expect.stringContaining("reply 200: /locked must be boolean")]);
});

test.fails("a fault fails its test, even where the reply was injected", async () => {
  const { github, ask } = await setUp();
  github.fail(/issue/, { status: 200 });
  await ask("GET", "/issue/1");
});
