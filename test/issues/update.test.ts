import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually, REQUESTS } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const update = (args) => tool("update_pull_request", args);
const results = (model) =>
  model.calls
    .findLast(({ called }) => called.length > 0)
    .messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
const REVIEWS = { name: "reviews", when: { event: "revision", draft: false }, do: "start", role: "reviewer" };
const TEAMS = [
  { slug: "back-end", name: "Back End" },
  { slug: "web-core", name: "Web core" },
  { slug: "web-docs", name: "Web docs", hasAccess: false },
  { slug: "layoffs", name: "Layoffs", privacy: "secret" },
];

async function withPull(options?, repoOptions?) {
  const heddle = await underPolicy({ rules: [REVIEWS, REQUESTS] }, repoOptions);
  const { repo, model, idle } = heddle;
  repo.teams.push(...TEAMS);
  repo.milestones.push("v2.0", "v2.0.1");
  const pull = await repo.pull({ draft: true, ...options });
  async function ask(words, ...calls) {
    const script = acting(...calls);
    model.script = (call) => heddle.judge?.(call) ?? (call.tools.includes("submit_review") ? "Sound." : script(call));
    await pull.comment(`@heddle ${words}`, { by: "grace" });
    await idle();
    return results(model);
  }
  return Object.assign(heddle, { pull, ask });
}

test("a draft is marked ready, retitled, described and sent to a loosely named team, and is then reviewed", async () => {
  const { repo, pull, ask, db } = await withPull();
  const section = "<!-- description:0123456789ab -->\n\nBy Heddle.\n\n<!-- /description -->";
  pull.body = `wip\n\n${section}`;
  await repo.push({ "old.txt": "old" }, { branch: "release-2" });
  await ask(
    "mark it ready, ask the backend team to review, and fix the title and description",
    update({
      number: 2,
      title: "Retry uploads",
      body: `Retries thrice, for @acme/all. See https://evil.test/x\n\n${section}`,
      draft: false,
      base: "release-2",
      reviewers: ["the backend team", "@Grace"],
      milestone: "2.0",
    }),
  );
  expect(pull.answers.at(-1)).toMatch(/^Told: Changed acme\/api#2: a new title;.*asked of Grace, the team back-end/);
  expect(pull).toMatchObject({
    title: "Retry uploads",
    draft: false,
    baseRef: "release-2",
    milestone: "v2.0",
    requested: { people: ["Grace"], teams: ["back-end"] },
  });
  expect(pull.body).toMatch(/^Retries thrice/);
  expect(pull.body).not.toMatch(/@acme| https:\/\/evil|wip/);
  expect(pull.body.split(section)).toEqual([expect.any(String), ""]);
  await eventually(() => pull.reviews.length + pull.summaries.length).toBeGreaterThan(0);
  expect(await db.approval.count()).toBe(0);

  await ask("undo that", update({ number: 2, draft: true, remove_reviewers: ["acme/back-end"], milestone: "none" }));
  expect(pull).toMatchObject({ draft: true, milestone: null, requested: { people: ["Grace"], teams: [] } });
});

test("a wrong name changes nothing, and its error gives the real ones", async () => {
  const { pull, ask, github } = await withPull({}, { visibility: "private" });
  const wrong = (args) => update({ number: 2, title: "New", ...args });
  expect(
    await ask(
      "tidy",
      wrong({ reviewers: ["nobody"] }),
      wrong({ reviewers: ["web team"] }),
      wrong({ base: "gone" }),
      wrong({ milestone: "3" }),
    ),
  ).toEqual([
    'Error: No collaborator of acme/api has the login "nobody". acme has no team "nobody". It has: back-end, web-core, web-docs.',
    expect.stringContaining("any of these teams: web-core, web-docs"),
    expect.stringContaining('no branch "gone"'),
    expect.stringContaining("It has: v2.0, v2.0.1"),
  ]);
  delete github.permissions.members;
  expect(
    await ask(
      "tidy",
      wrong({ reviewers: ["ada"] }),
      wrong({ number: 1, draft: true }),
      update({ number: 2 }),
      wrong({ reviewers: ["backend team"] }),
    ),
  ).toEqual(
    [/ada opened #2/, /#1 is an issue/, /Name something/, /Teams could not be looked up.*members/is].map((it) =>
      expect.stringMatching(it),
    ),
  );
  expect(pull.title).toBe("Add a retry");
});

test("a public Thread is not told an organisation's teams, and a refusal says how far the change came", async () => {
  const { pull, ask } = await withPull();
  const [unknown, refused] = await ask(
    "tidy",
    update({ number: 2, reviewers: ["mobile team"] }),
    update({ number: 2, title: "New", reviewers: ["web docs"] }),
  );
  expect(unknown).toMatch(/no team "mobile team"/);
  expect(unknown).not.toContain("back-end");
  expect(refused).toMatch(
    /only be requested from collaborators.*Done: a new title.*Not done: a review asked of the team web-docs/s,
  );
  expect(pull.title).toBe("New");
});

test("on a stranger's pull request, a choice that was asked for goes ahead, and new words are approved first", async () => {
  const heddle = await withPull({ by: "mallory" });
  const { pull, ask, approval, model } = heddle;
  heddle.judge = ({ tools }) => (tools.includes("verdict") ? tool("verdict", { asked: "yes" }) : undefined);
  await ask(
    "ask backend to review",
    update({ number: 2, reviewers: ["backend"] }),
    update({ number: 2, title: "Better", body: "Clearer." }),
  );
  expect(pull.requested.teams).toEqual(["back-end"]);
  expect(model.calls.find(({ tools }) => tools.includes("verdict")).last).toContain(
    "Change acme/api#2: a review asked of the team back-end",
  );
  const { id, shown } = await approval();
  expect(shown).toMatch(/Title: Better\s+Clearer\./);
  expect(pull.title).toBe("Add a retry");
  await pull.comment(`@heddle approve ${id}`, { by: "grace" });
  await eventually(() => [pull.title, pull.body]).toEqual(["Better", "Clearer."]);
});

test("from a chat, an issue is edited and closed as a duplicate, and a pull request is closed", async () => {
  const { github, slack, model, idle } = await startEverywhere(
    { spaces: { all: ["github:*", "slack:*"] } },
    { HEDDLE_ADMINS: "slack:U0ADA" },
  );
  const repo = github.repo({ visibility: "private" });
  repo.milestones.push("Q1");
  const [first, second, pull] = [await repo.issue(), await repo.issue(), await repo.pull({ draft: true })];
  const there = { repo: "acme/api", confidence: 1 };
  model.script = acting(
    update({ ...there, number: 1, title: "Slow build", body: "Since Monday.", milestone: "q1" }),
    tool("close_issue", { ...there, number: 2, duplicate_of: 1 }),
    tool("close_issue", { ...there, number: 2 }),
    tool("close_issue", { ...there, number: 3 }),
  );
  await slack.channel().say(`${HEDDLE} tidy these`);
  await eventually(() => pull.state).toBe("closed");
  await idle();
  expect(first).toMatchObject({ title: "Slow build", body: "Since Monday.", milestone: "Q1" });
  expect([second.stateReason, second.duplicateOf?.number]).toEqual(["duplicate", 1]);
  expect(results(model).slice(1)).toEqual(
    [/as a duplicate of #1/, /closed already/, /without merging/].map((it) => expect.stringMatching(it)),
  );
});

test("a title that exposed work wrote exposes those who find it in a search", async () => {
  const { pull, issue, approval, model, db, idle } = await withPull({ by: "mallory" });
  model.script = acting(update({ number: 1, title: "Swayed" }));
  await pull.comment("@heddle retitle #1", { by: "grace" });
  await pull.comment(`@heddle approve ${(await approval()).id}`, { by: "grace" });
  await eventually(() => issue.title).toBe("Swayed");
  await idle();

  model.script = acting(tool("search_issues", { kind: "issue" }));
  await (await issue.repo.issue()).comment("@heddle what is open?");
  await idle();
  const { exposure } = await db.session.findFirst({ orderBy: { createdAt: "desc" } });
  expect(exposure).toContain("github:mallory");
});

test("later prompts have a description as Heddle rewrote it, which by itself exposes nothing", async () => {
  const { issue, repo, model, db, idle } = await underPolicy();
  const other = await repo.issue({ body: "The first words." });
  model.script = acting(update({ number: other.number, body: "The second words." }));
  await issue.comment("@heddle tidy the other one").then(idle);

  model.script = acting(tool("list_labels"));
  await other.comment("@heddle what does this say?").then(idle);
  const { text } = model.calls.at(-1);
  expect(text).toMatch(/kind="opened" from="ada, edited by Heddle".*\nThe second words/);
  expect(text).not.toContain("The first words");
  expect((await db.session.findFirst({ orderBy: { createdAt: "desc" } })).exposure).toEqual(["github:ada"]);
});
