import { pino } from "pino";
import { expect, test } from "vitest";
import { z } from "zod";
import { createApi } from "../../../apps/bot/channels/github/api.ts";
import { startGitHub } from "../../support/github/index.ts";

const TITLE = `query ($number: Int!) { repository(owner: "acme", name: "api") { issue(number: $number) { title } } }`;

async function setUp(options = {}) {
  const github = await startGitHub(options);
  const repo = github.repo();
  const issue = await repo.issue({ title: "Slow build" });
  github.tokens.set("token", { installation: repo.installation, expiresAt: Number.POSITIVE_INFINITY });
  const app = { token: async () => "token", forgetToken() {} };
  return { github, issue, client: createApi(app, github.env.GITHUB_API_URL, pino({ level: "silent" })).at(repo) };
}

test.each(["", "/api/v3"])("a query is answered where the API is at '%s'", async (apiPath) => {
  const { client } = await setUp({ apiPath });
  expect(await client.query(TITLE, { number: 1 }, z.unknown())).toEqual({
    repository: { issue: { title: "Slow build" } },
  });
  await expect(client.query(TITLE, { number: 2 }, z.unknown())).rejects.toMatchObject({ kind: "not_found" });
});

test.each([
  [{ type: "RATE_LIMITED" }, "rate_limit"],
  [{ type: "FORBIDDEN" }, "permission"],
  [{ type: "UNPROCESSABLE" }, "invalid"],
  [{ type: "UNPROCESSABLE", message: "was submitted too quickly" }, "rate_limit"],
  [{ extensions: { code: "undefinedField" } }, "invalid"],
  [{ message: "Something went wrong while executing your query." }, "no_answer"],
])("the error %o inside a 200 is %s, and a mutation is not tried again", async (error, kind) => {
  const { github, client } = await setUp();
  github.fail(/graphql/, { body: { data: null, errors: [{ message: "No", ...error }] } });
  await expect(client.mutate(TITLE, { number: 1 }, z.unknown(), AbortSignal.timeout(60_000))).rejects.toMatchObject({
    kind,
  });
  expect(github.count(/graphql/)).toBe(1);
});

test("a part that is gone is null, for a query that allows it", async () => {
  const { client, issue } = await setUp();
  const ask = (options) =>
    client.query(
      "query ($ids: [ID!]!) { nodes(ids: $ids) { id } }",
      { ids: ["gone", issue.node_id] },
      z.unknown(),
      options,
    );
  expect(await ask({ isPartial: true })).toEqual({ nodes: [null, { id: issue.node_id }] });
  await expect(ask({})).rejects.toMatchObject({ kind: "not_found" });
});

test("a query that GitHub's schema does not allow is a fault", async () => {
  const { github, client } = await setUp();
  await expect(client.query(TITLE.replace("title", "headline"), { number: 1 }, z.unknown())).rejects.toThrow();
  expect(github.faults.splice(0)).toEqual([expect.stringContaining('Cannot query field "headline" on type "Issue"')]);
});
