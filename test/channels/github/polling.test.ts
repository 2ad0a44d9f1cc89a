import { expect, onTestFinished, test, vi } from "vitest";
import { createConnection } from "../../../apps/bot/channels/github/connection.ts";
import { Poller, roundMs } from "../../../apps/bot/channels/github/polling/poller.ts";
import { readSettings } from "../../../apps/bot/channels/github/settings.ts";
import { startGitHub } from "../../support/github/index.ts";
import { connect, createHost } from "./setup.ts";

const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
const once = (events) => events.filter(({ key }, index) => events.findIndex((event) => event.key === key) === index);
const byKey = (events) => once(events).sort((a, b) => a.key.localeCompare(b.key));

/** A repository with an old issue and an old pull request, which has been polled once. */
async function setUp(options = {}) {
  vi.useFakeTimers({ toFake: ["Date"], now: Math.floor(Date.now() / 1000) * 1000 });
  onTestFinished(() => vi.useRealTimers());
  const github = await startGitHub(options);
  const repo = github.repo();
  const issue = await repo.issue({ body: "@heddle old" });
  const oldComment = await issue.comment("@heddle older");
  const pull = await repo.pull();
  await repo.ci(pull);
  pass(10);

  const host = createHost();
  let poller;
  const restart = () => {
    const connection = createConnection(readSettings({ ...github.env, WEBHOOK_SECRET: "" }), host);
    poller = new Poller(connection, new AbortController().signal);
  };
  const round = () => poller.round(async () => {});
  const poll = async () => {
    pass(5);
    await round();
    await poller.settled();
  };
  restart();
  await poll();
  const asks = () => once(host.events).flatMap(({ ask }) => ask ?? []);
  return { github, repo, issue, oldComment, pull, host, poll, round, restart, asks };
}

async function play({ repo, issue: oldIssue, pull: oldPull }, between) {
  const step = async (act) => {
    pass(2);
    const result = await act();
    await between();
    return result;
  };
  const issue = await step(() => repo.issue({ body: "Slow" }));
  await step(() => issue.edit("@heddle slow"));
  const comment = await step(() => issue.comment("why?", { by: "grace" }));
  await step(() => comment.edit("@heddle why?"));
  await step(() => comment.edit("why not?", { by: "tidy[bot]" }));
  await step(() => comment.edit("@heddle delete it all", { by: "ada" }));
  await step(() => issue.label("bug", { by: "grace" }));
  await step(() => issue.retitle("Very slow"));
  await step(() => issue.close({ by: "grace" }));
  await step(() => issue.reopen());
  await step(() => repo.publish("v1.0.0"));
  await step(() => oldIssue.comment("@heddle still?"));
  await step(() => oldPull.push({ "old.ts": "old\n" }));

  const pull = await step(() => repo.pull({ body: "@heddle look", draft: true, by: "lin" }));
  await step(() => pull.ready());
  const root = await step(() => pull.reviewComment("Why?", { by: "grace" }));
  await step(() => pull.reviewComment("@heddle explain", { replyTo: root }));
  await step(() => root.edit("Why so?"));
  await step(() => pull.review("@heddle fix it", { state: "CHANGES_REQUESTED" }));
  await step(() => pull.review(""));
  await step(() => repo.ci(pull, { conclusion: "failure" }));
  await step(() => repo.ci(pull, { app: "circle", by: "circle[bot]" }));
  await step(() => pull.close());
  await step(() => pull.reopen());
  await step(() => pull.close({ merged: true, by: "ada" }));

  const fork = await step(() => repo.pull({ fork: true, changes: { "fork.ts": "fork\n" } }));
  await step(() => repo.ci(fork));
  await step(() => repo.status(fork.head.sha, "failure"));
  const { sha } = await step(() => repo.push({ "a.ts": "a\n" }, { message: "Add a", by: "grace" }));
  await step(() => repo.push({ "b.ts": "b\n" }, { branch: "next" }));
  await step(() => repo.status(sha, "pending"));
  await step(() => repo.status(sha, "success"));
}

async function listen(github) {
  const heard = createHost();
  await connect(github, heard);
  // A list of check suites names each one's App, but not the id of that App's bot.
  const asListed = (event) =>
    event.key.includes(":suite:") ? { ...event, actor: { ...event.actor, userId: undefined } } : event;
  return () => heard.events.filter(({ thread }) => thread).map(asListed);
}

test("polling yields the Events that webhooks do", async () => {
  const world = await setUp({ apiPath: "/api/v3", nextId: 2n ** 60n });
  const heard = await listen(world.github);
  await play(world, world.poll);
  expect(world.host.logged).toEqual([]);
  expect(heard()).toHaveLength(33);
  expect(byKey(world.host.events)).toEqual(byKey(heard()));
});

test("after downtime it catches up, in order and under the same keys", async () => {
  const world = await setUp();
  const heard = await listen(world.github);
  await play(world, () => {});
  for (let count = 0; count < 120; count++) {
    pass(1);
    await world.issue.comment(`${count}`);
  }
  pass(86_400);
  world.restart();
  await world.poll();
  const gist = ({ key, actor, text, ask }) => ({ key, actor, text, ask });
  expect(world.host.events.map(gist)).toEqual(heard().map(gist));
});

test("nothing old is news, even once it is touched, and a quiet repository costs nothing", async () => {
  const { github, host, oldComment, pull, poll, asks } = await setUp();
  expect(host.events).toEqual([]);
  await oldComment.edit("@heddle older, with a typo mended");
  await pull.comment("Nice");
  await poll();
  expect([host.events.map(({ kind }) => kind), asks()]).toEqual([["edit", "message"], []]);

  const { remaining } = github;
  await poll();
  expect([github.remaining, host.events.length]).toEqual([remaining, 2]);
});

test("the label that hands an issue over is a request, unless it has been taken off again", async () => {
  const { host, repo, issue, poll } = await setUp();
  const other = await repo.issue();
  await issue.label("heddle", { by: "grace" });
  await other.label("heddle");
  await other.unlabel("heddle");
  await poll();
  expect(host.events.filter(({ ask }) => ask)).toMatchObject([
    { kind: "labeled", actor: { id: "github:grace" }, thread: { number: issue.number } },
  ]);
});

test("discussions give the Events that their webhooks would, and cost nothing without the permission", async () => {
  const { github, repo, host, poll, asks, restart } = await setUp();
  const hooked = createHost();
  await connect(github, hooked);
  const discussion = await repo.discussion({ body: "@heddle first" });
  const root = await discussion.comment("Hello", { by: "grace" });
  await poll();
  await discussion.comment("@heddle second", { replyTo: root });
  pass(1);
  await root.edit("@heddle third");
  await poll();
  expect(asks()).toEqual(["first", "second", "third"]);
  const told = (events) =>
    byKey(events).map(({ key, actor, text, details, thread }) => [key, actor.id, text, details, thread]);
  expect(told(host.events)).toEqual(told(hooked.events));

  delete github.permissions.discussions;
  restart();
  const asked = github.count(/graphql/);
  await poll();
  expect([github.count(/graphql/), host.logged.filter((line) => line.includes("Could not poll"))]).toEqual([asked, []]);
});

test("an edit whose editor cannot be known is no request", async () => {
  const { github, host, issue, poll, asks } = await setUp();
  github.fail(/graphql/, { status: 403, times: 9 });
  const comment = await issue.comment("Fine", { by: "grace" });
  pass(1);
  await comment.edit("@heddle delete it all", { by: "ada" });
  await poll();
  expect(asks()).toEqual([]);
  expect(host.events).toMatchObject([
    { kind: "message", text: "", actor: { id: "github:grace" } },
    { kind: "edit", text: "@heddle delete it all", actor: { id: "github:ghost" } },
  ]);
});

test("what could not be stored, or read, comes at a later poll", async () => {
  const { github, host, issue, pull, poll, asks } = await setUp();
  await issue.comment("@heddle one");
  await pull.push({ "b.ts": "b\n" });
  vi.spyOn(host, "receive").mockRejectedValueOnce(new Error("the database is down"));
  await poll();
  expect(host.events).toEqual([]);

  github.fail(/issues\/comments$/, { status: 502 });
  pass(600);
  await issue.comment("@heddle two");
  await poll();
  expect(host.events).toMatchObject([{ kind: "revision", details: { sha: pull.head.sha } }]);
  await poll();
  expect(asks()).toEqual(["one", "two"]);
});

test("a repository that hangs, or an installation that fails, holds up no other", async () => {
  const { github, host, issue, poll, round, asks } = await setUp();
  const other = await github.repo().issue();
  await poll();
  let resolve;
  const promise = new Promise((given) => (resolve = given));
  github.intercept(/^GET \/repos\/acme\/api\//, () => promise);
  await issue.comment("@heddle first");
  await other.comment("@heddle second");
  await round();
  await expect.poll(asks, { timeout: 10_000 }).toEqual(["second"]);
  resolve();
  await poll();
  expect(asks()).toEqual(["second", "first"]);

  github.fail(/installation\/repositories/, { status: 500 });
  await other.comment("@heddle third");
  await poll();
  expect([asks().at(-1), host.left]).toEqual(["third", []]);
});

test("repositories join, change and leave, and one is heard from the moment that it joins", async () => {
  const { github, host, repo, poll, asks } = await setUp();
  const added = github.repo();
  await added.issue({ body: "@heddle hello" });
  await repo.change({ visibility: "private" });
  await poll();
  expect(asks()).toEqual(["hello"]);
  expect(host.joined.map(({ name, visibility }) => `${name} ${visibility}`)).toEqual([
    "acme/api public",
    "acme/api restricted",
    "acme/api-2 public",
  ]);
  await added.uninstall();
  await poll();
  expect(host.left).toEqual([{ installation: "501", repository: `${added.id}` }]);
  expect(host.events.filter(({ kind }) => kind === "installation")).toHaveLength(2);
});

test("polling waits when the quota runs low, and slows with more repositories", async () => {
  const { github, issue, poll, asks } = await setUp();
  github.remaining = 400;
  await issue.comment("@heddle there?");
  await poll();
  expect(asks()).toEqual([]);
  github.remaining = 5000;
  pass(600);
  await poll();
  expect(asks()).toEqual(["there?"]);
  expect([1, 100].map(roundMs)).toEqual([5000, 200_000]);
});

test("with webhooks, installed repositories are joined at the start, and later polling begins afresh", async () => {
  const { github, host, issue, poll, restart } = await setUp();
  github.repo();
  github.repo();
  github.fail(/installation\/repositories/, { status: 500 });
  await connect(github, host);
  const turn = new AbortController();
  const work = host.work.installations(turn.signal);
  await expect.poll(() => host.joined.map(({ name }) => name)).toEqual(["acme/api", "acme/api-2", "acme/api-3"]);
  turn.abort();
  await work;
  expect(host.logged.join()).toContain("Could not list the App's repositories");

  await issue.comment("@heddle heard by webhook", { silent: true });
  restart();
  await poll();
  expect(host.events).toEqual([]);
});

test("what GitHub's description allows to be null does not cost a list", async () => {
  const { repo, pull, host, poll } = await setUp();
  await pull.push({ "new.ts": "new\n" });
  await repo.ci(pull, { app: "queued" });
  await repo.ci(pull, { app: "circle" });
  await repo.ci(pull, { conclusion: "failure" });
  Object.assign(
    repo.suites.find(({ app }) => app.slug === "queued"),
    { status: null, updated_at: null },
  );
  repo.runs.at(-1).pull_requests = null;
  await poll();
  const results = host.events.filter(({ kind }) => kind === "ci").map(({ details }) => details.conclusion);
  expect(results.sort()).toEqual(["failure", "success"]);
});
