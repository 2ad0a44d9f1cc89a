import definitions from "@octokit/webhooks-examples" with { type: "json" };
import { expect, test } from "vitest";
import { normalise } from "../../../apps/bot/channels/github/normalise.ts";

const examples = definitions.flatMap(({ name, examples }) =>
  examples.map((payload, index) => ({ name, payload, ...normalise({ id: `${name}-${index}`, name, payload }, "x") })),
);

test("every recorded payload is read", () => {
  expect(examples).toHaveLength(329);
  expect(examples.filter(({ fault }) => fault).map(({ name, fault }) => `${name}: ${fault}`)).toEqual([]);
  expect(examples.filter(({ events }) => events.length === 0)).toEqual([]);
});

test("these are all that become more than a receipt", () => {
  const told = examples.flatMap(({ name, payload, events }) =>
    events
      .filter(({ kind, thread }) => thread || kind !== "other")
      .map(({ kind, thread }) => `${name}.${payload.action ?? "*"}: ${kind} in ${thread?.kind ?? "no Thread"}`),
  );
  expect([...new Set(told)].sort((a, b) => a.localeCompare(b))).toMatchInlineSnapshot(`
    [
      "check_suite.completed: ci in pull",
      "check_suite.rerequested: message in repository",
      "discussion_comment.created: message in discussion",
      "discussion_comment.deleted: deletion in discussion",
      "discussion_comment.edited: edit in discussion",
      "discussion.created: opened in discussion",
      "discussion.edited: other in discussion",
      "discussion.labeled: labeled in discussion",
      "installation_repositories.added: installation in no Thread",
      "installation_repositories.removed: installation in no Thread",
      "installation.created: installation in no Thread",
      "installation.deleted: installation in no Thread",
      "installation.new_permissions_accepted: installation in no Thread",
      "installation.suspend: installation in no Thread",
      "installation.unsuspend: installation in no Thread",
      "issue_comment.created: message in issue",
      "issue_comment.deleted: deletion in issue",
      "issue_comment.edited: edit in issue",
      "issues.deleted: deletion in issue",
      "issues.labeled: labeled in issue",
      "issues.opened: opened in issue",
      "issues.reopened: reopened in issue",
      "merge_group.checks_requested: other in pull",
      "pull_request_review_comment.created: message in review_thread",
      "pull_request_review_comment.deleted: deletion in review_thread",
      "pull_request_review_comment.edited: edit in review_thread",
      "pull_request.closed: closed in pull",
      "pull_request.labeled: labeled in pull",
      "pull_request.opened: opened in pull",
      "pull_request.opened: revision in pull",
      "pull_request.ready_for_review: revision in pull",
      "pull_request.reopened: reopened in pull",
      "pull_request.reopened: revision in pull",
      "pull_request.synchronize: revision in pull",
      "push.*: push in branch",
      "release.published: release in repository",
      "status.*: ci in repository",
      "workflow_run.completed: ci in branch",
    ]
  `);
});

test("a recorded comment keeps its words, author, place and time", () => {
  const { payload, events } = examples.find(({ name }) => name === "issue_comment");
  expect(events).toMatchObject([
    {
      text: payload.comment.body,
      url: payload.comment.html_url,
      sentAt: new Date(payload.comment.created_at),
      actor: { id: "github:codertocat" },
      thread: { title: payload.issue.title, place: { name: "Codertocat/Hello-World", visibility: "public" } },
    },
  ]);
});

test("repositories added to and removed from an installation are joined and left", () => {
  const [added, , removed] = examples.filter(({ name }) => name === "installation_repositories");
  expect(added.joined.map(({ name }) => name)).toEqual(["Codertocat/Space"]);
  expect(removed.left).toEqual([{ installation: "2", repository: "1296269" }]);
});
