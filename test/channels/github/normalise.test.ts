import { expect, test } from "vitest";
import { normalise } from "../../../apps/bot/channels/github/normalise.ts";
import { setUp } from "./setup.ts";

test("a comment is a message in its issue's Thread, under one key however often it comes", async () => {
  const { host, repo, last } = await setUp();
  const issue = await repo.issue({ title: "Flaky", labels: ["bug"] });
  const text = '@heddle is {"id": 12345678901234567890} \u0000 \ud83d right?';
  const comment = await issue.comment(text, { by: "Grace" });
  await comment.redeliver();
  expect(last()).toEqual(host.events.at(-2));
  expect(last()).toMatchObject({
    kind: "message",
    text,
    ask: text.slice("@heddle ".length),
    actor: { id: "github:grace", name: "Grace", kind: "person" },
    details: { labels: ["bug"] },
    thread: { kind: "issue", number: 2, title: "Flaky", requester: "github:ada" },
  });
  expect(last().thread.place).toMatchObject({ id: `github:${repo.id}`, name: "acme/api", visibility: "public" });
});

test("a bot is known by its type, under one id with or without its suffix", async () => {
  const { repo, issue } = await setUp();
  const comment = issue.add("comments", { body: "@heddle hi" });
  const actorOf = (user) => {
    const payload = { action: "created", repository: repo.json, issue: issue.json, comment: { ...comment, user } };
    return normalise({ id: "1", name: "issue_comment", payload }, "heddle").events[0].actor;
  };
  expect(actorOf({ login: "helper", type: "Bot" })).toMatchObject({ id: "github:helper[bot]", kind: "bot" });
  expect(actorOf({ login: "helper[bot]", type: "Bot" })).toMatchObject({ id: "github:helper[bot]", kind: "bot" });
  expect(actorOf({ login: "Heddle", type: "Bot" }).kind).toBe("self");
  expect(actorOf({ login: "heddle", type: "User" }).kind).toBe("person");
  expect(actorOf(null).id).toBe("github:ghost");
});

test("an edit asks only when the message's own author adds the mention", async () => {
  const { host, issue, last } = await setUp();
  const comment = await issue.comment("why?");
  const subject = last().key;
  await comment.edit("@heddle why?", { by: "grace" });
  expect(last()).toMatchObject({ kind: "edit", subject, ask: undefined, actor: { id: "github:grace" } });
  await comment.edit("`@heddle` why?");
  await comment.edit("@heddle why?");
  expect(last().ask).toBe("why?");
  await comment.edit("@heddle why so?");
  expect(last()).toMatchObject({ ask: undefined, text: "@heddle why so?" });
  await comment.remove({ by: "grace" });
  expect(last()).toMatchObject({ kind: "deletion", subject, text: "", actor: { id: "github:grace" } });
  expect(new Set(host.events.map(({ key }) => key)).size).toBe(host.events.length);
});

test("an issue's body is a message too, and its changes are told", async () => {
  const { host, repo, last } = await setUp();
  const issue = await repo.issue({ body: null });
  const subject = last().key;
  await issue.edit("@heddle look");
  expect(last()).toMatchObject({ kind: "edit", subject, ask: "look" });
  await issue.label("bug");
  await issue.close();
  await issue.reopen();
  expect(host.events.slice(-3).map(({ kind, text, ask }) => [kind, text, ask])).toEqual([
    ["labeled", 'Added the label "bug".', undefined],
    ["closed", "Closed the issue.", undefined],
    ["reopened", "Reopened the issue.", undefined],
  ]);
  await issue.emit("opened", { changes: { old_issue: { number: 9 } } });
  expect(last().ask).toBeUndefined();
});

test("a pull request opens with its body and a revision; each new head or readiness is another", async () => {
  const { host, repo, last } = await setUp();
  const pull = await repo.pull({ body: "@heddle mind the retries", draft: true });
  const [opened, first] = host.events.slice(1);
  expect(opened).toMatchObject({ kind: "opened", ask: "mind the retries", thread: { kind: "pull" } });
  expect(first).toMatchObject({ kind: "revision", details: { sha: pull.head.sha, draft: true, byBot: false } });
  await pull.opened.redeliver();
  expect(last().key).toBe(first.key);
  await pull.ready();
  expect(last().key).not.toBe(first.key);
  expect(last().details).toMatchObject({ sha: first.details.sha, draft: false });
  await pull.push({ "b.ts": "b\n" });
  expect(last()).toMatchObject({ kind: "revision", details: { sha: pull.head.sha } });
  await pull.comment("hello");
  expect(last().thread).toEqual(opened.thread);
  await pull.close({ merged: true });
  expect(last().text).toBe("Merged the pull request.");
  await repo.pull({ by: "renovate[bot]" });
  expect(last().details.byBot).toBe(true);
});

test("a review comment and its replies share a Thread under the pull request", async () => {
  const { repo, last } = await setUp();
  const pull = await repo.pull({ changes: { "a.ts": "line\n".repeat(50) } });
  const parent = last().thread;
  const root = await pull.reviewComment("Why?", { by: "grace" });
  const { thread, details } = last();
  expect(thread).toMatchObject({ kind: "review_thread", parent, number: pull.number, requester: "github:grace" });
  expect(details).toMatchObject({ paths: ["a.ts"], quote: "+line\n".repeat(12).trim() });
  await pull.reviewComment("@heddle explain", { replyTo: root });
  expect(last()).toMatchObject({ ask: "explain", thread: { key: thread.key, requester: undefined } });

  await pull.review("");
  expect(last().thread).toBeUndefined();
  await pull.review("@heddle fix it", { state: "CHANGES_REQUESTED" });
  expect(last()).toMatchObject({ kind: "review", ask: "fix it", details: { conclusion: "changes_requested" } });
});

test("a workflow gives one CI result, on its pull request or else its branch", async () => {
  const { host, repo, last } = await setUp();
  const pull = await repo.pull();
  const pullKey = last().thread.key;
  const fork = await repo.pull({ fork: true, branch: "main" });
  const { sha } = await repo.push({ "a.ts": "a\n" }, { message: "Add a\n\nAt length." });
  const pushed = last();
  expect(pushed).toMatchObject({ kind: "push", text: `Pushed ${sha.slice(0, 7)} to main: Add a` });
  expect(pushed.details).toEqual({ sha, paths: ["a.ts"] });

  await repo.ci(pull, { conclusion: "failure" });
  await repo.ci("main");
  await repo.ci(fork);
  const results = host.events.filter(({ kind }) => kind === "ci");
  expect(results).toMatchObject([
    { thread: { key: pullKey }, details: { conclusion: "failure", sha: pull.head.sha } },
    { thread: { key: pushed.thread.key }, details: { conclusion: "success" } },
    { thread: { kind: "branch", title: "someone/fork:main" } },
  ]);
});

test("a commit status counts once it is final, on the branch that it heads", async () => {
  const { repo, last } = await setUp();
  const branches = [
    { name: "later", commit: { sha: "def" } },
    { name: "main", commit: { sha: "abc" } },
  ];
  const status = { id: 1, sha: "abc", context: "deploy", updated_at: repo.updatedAt, branches };
  await repo.emit("status", { ...status, state: "pending" });
  expect(last().kind).toBe("other");
  await repo.emit("status", { ...status, state: "error" });
  expect(last()).toMatchObject({ kind: "ci", text: "deploy finished on abc: error.", thread: { title: "main" } });
  await repo.emit("status", { ...status, state: "error", branches: [] });
  expect(last()).toMatchObject({
    details: { sha: "abc" },
    thread: { key: `github:${repo.id}:repository`, kind: "repository" },
  });
});

test("installations and changes to a repository reach the host", async () => {
  const { host, repo, place } = await setUp();
  await repo.install();
  await repo.change({ visibility: "internal" });
  await repo.change({ name: "acme/core" });
  expect(host.joined).toMatchObject([
    { id: place.id, visibility: "public", address: place.address },
    { id: place.id, visibility: "restricted" },
    { id: place.id, name: "acme/core", asOf: new Date(repo.updatedAt) },
  ]);
  await repo.uninstall();
  expect(host.left).toEqual([{ installation: place.address.installation }]);
});
