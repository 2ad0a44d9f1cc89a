import { expect, test } from "vitest";
import { DAY_MS } from "../../core/time.ts";
import { underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString().replace(/\.\d+/, "");
const numbersIn = (text) => text.match(/^\S*#\d+/gm) ?? [];

/** What a Session that `ask` starts is told of each of these searches. */
async function searching({ model }, ask, ...searches) {
  let results;
  model.script = delegating(({ called, messages }) => {
    if (called.length === 0) return searches.map((args) => tool("search_issues", args));
    results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    return "Done.";
  });
  await ask();
  return until(() => results);
}

test("what waits on me is found from a DM, in every repository that I may read and no other", async () => {
  const heddle = await startEverywhere();
  const { github, slack, model, link, settled } = heddle;
  const api = github.repo();
  const billing = github.repo({ name: "acme/billing", visibility: "private", installation: api.installation });
  const secret = github.repo({ name: "acme/secret", visibility: "private", roles: { grace: "none" } });
  const other = github.repo({ name: "other/tools" });
  for (const repo of [api, billing, secret, other]) (await repo.pull()).requested.people.push("grace");
  await api.issue().then((issue) => issue.assign(["grace"]));
  const own = await billing.pull({ by: "grace", title: "Round the totals", labels: ["bug"] });
  await own.review("No.", { state: "CHANGES_REQUESTED" });
  await billing.ci(own, { conclusion: "failure" });
  Object.assign(own, { milestone: "2.0", requested: { people: ["ada"], teams: ["secret-team"] } });
  await settled();
  const mine = ["reviewer", "assignee", "author"].map((as) => ({ state: "open", [as]: "me" }));

  const [unlinked] = await searching(
    heddle,
    () => slack.dm("grace").say("what's waiting on me?", { by: "grace" }),
    mine[0],
  );
  expect(unlinked).toMatch(/^Error: .*link/);
  await settled();
  await link("slack:u0grace", "github:grace");
  const [asked, assigned, authored] = await searching(
    heddle,
    () => slack.dm("grace").say("and now?", { by: "grace" }),
    ...mine,
  );
  expect(model.calls.at(-1).text).toContain("The asker's login on github is grace.");
  expect(asked).toMatch(/^3 found in acme\/api, acme\/billing, other\/tools, for grace\./);
  expect(numbersIn(asked).sort()).toEqual(["acme/api#1", "acme/billing#1", "other/tools#1"]);
  expect(numbersIn(assigned)).toEqual(["acme/api#2"]);
  expect(authored).toMatch(
    /acme\/billing#2 Round the totals \(open pull request, by grace, updated .*, opened .*, CI failing, changes requested, review asked of ada and a team, \+1 -0, milestone 2.0, labels: bug\) http/,
  );
  await settled();

  // A channel has no owner, and one repository has gone private without a word.
  await other.change({ visibility: "private" }, { silent: true });
  const [open] = await searching(heddle, () => slack.channel().say(`${HEDDLE} and on Grace?`), { reviewer: "Grace" });
  expect(open).toMatch(/^1 found in acme\/api, for grace\.\n#1 [^\n]*$/);
});

test("stale pull requests come oldest first, in pages, across repositories", async () => {
  const heddle = await underPolicy();
  const { github, repo, issue } = heddle;
  const web = github.repo({ name: "acme/web" });
  await web.install();
  const first = await repo.pull({ silent: true });
  for (let count = 0; count < 130; count++) {
    const pull = await (count % 2 ? web : repo).issue({ title: `Idle ${count}`, silent: true });
    Object.assign(pull, { head: first.head, updatedAt: daysAgo(200 - count) });
  }
  const stale = { kind: "pull", state: "open", until: "a month ago", sort: "stalest", everywhere: true };
  const pages = await searching(heddle, () => issue.comment("@heddle which PRs are stale?"), stale, {
    ...stale,
    page: 5,
  });
  const idle = (text) => text.match(/(?<=Idle )\d+/g).map(Number);
  expect(pages[0]).toMatch(/^130 found in acme\/api, acme\/web\. This is page 1 of 5\./);
  expect(idle(pages[0])).toEqual(Array.from({ length: 30 }, (_, index) => index));
  expect(idle(pages[1])).toEqual(Array.from({ length: 10 }, (_, index) => 120 + index));
});

test("each filter narrows the search", async () => {
  const heddle = await underPolicy();
  const { repo, issue } = heddle;
  const [red, draft, merged] = [
    await repo.pull(),
    await repo.pull({ draft: true, changes: { b: "" } }),
    await repo.pull({ changes: { c: "" } }),
  ];
  const bug = await repo.issue({ labels: ["bug", "question"], body: "Ask @grace.", by: "helper[bot]" });
  Object.assign(bug, { milestone: "2.0", createdAt: daysAgo(9), assignees: ["ada"] });
  draft.requested.teams.push("backend");
  await repo.ci(red, { conclusion: "failure" });
  await merged.review("", { state: "APPROVED", by: "grace" });
  await merged.close({ merged: true });
  const cases = [
    [{ ci: "failing" }, red],
    [{ draft: true }, draft],
    [{ reviewer: "@acme/backend" }, draft],
    [{ reviewed_by: "grace", review: "approved", state: "merged" }, merged],
    [{ date: "closed", since: "yesterday" }, merged],
    [{ label: "Bug, question", mentions: "grace", milestone: "2.0", author: "helper[bot]" }, bug],
    [{ date: "created", since: "2 weeks ago", until: daysAgo(8).slice(0, 10) }, bug],
    [{ kind: "issue", without_label: "bug" }, issue],
    [{ kind: "issue", label: "none", assignee: "none", milestone: "none" }, issue],
  ];
  const results = await searching(heddle, () => issue.comment("@heddle look"), ...cases.map(([args]) => args));
  expect(results.map(numbersIn)).toEqual(cases.map(([, { number }]) => [`#${number}`]));
});

test("a wrong name, a rate limit and a denied repository are each told as what they are", async () => {
  const heddle = await underPolicy({ grants: [{ tools: "search_issues", place: "github:acme/web", do: "deny" }] });
  const { github, repo, issue, idle } = heddle;
  await github.repo({ name: "acme/web" }).issue();
  github.vacant.add("graec");
  repo.milestones.push("2.0");
  const ask = () => issue.comment("@heddle look");
  const cases = [
    [{ author: "graec" }, /^Error: Nobody has the login "graec"/],
    [{ assignee: "Grace Hopper" }, /^Error: "Grace Hopper" is no login/],
    [{ label: "bgu" }, /^Error: There is no label "bgu". There are: bug, question/],
    [{ without_label: "bgu" }, /^Error: There is no label "bgu"/],
    [{ milestone: "3.0" }, /No open milestone is named "3.0". There are: 2.0/],
    [{ kind: "issue", ci: "failing" }, /^Error: The kind issue cannot be searched by ci/],
    [{ until: "the other day" }, /^Error: "the other day" is no time/],
    [{ label: "bug", author: "me" }, /^Nothing matches in acme\/api, for ada\.$/],
    [{ everywhere: true }, /^1 found in acme\/api\./],
  ];
  expect(await searching(heddle, ask, ...cases.map(([args]) => args))).toEqual(
    cases.map(([, told]) => expect.stringMatching(told)),
  );
  await idle();
  github.fail(/graphql/, {
    headers: { "retry-after": "90" },
    body: { errors: [{ type: "RATE_LIMITED", message: "No" }] },
  });
  expect(await searching(heddle, ask, { kind: "pull" })).toEqual([
    expect.stringMatching(/^Error: .*rate limit is reached for 90 s/),
  ]);
});
