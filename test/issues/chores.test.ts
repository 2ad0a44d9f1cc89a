import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const sure = (name, args) => tool(name, { confidence: 1, ...args });

test("its own Thread is locked after the report, which GitHub would then refuse, and another at once", async () => {
  const { repo, issue, model, db, idle } = await underPolicy();
  const other = await repo.issue();
  model.script = acting(sure("lock_issue", { number: 1 }), sure("lock_issue", { number: 2 }));
  await issue.comment("@heddle lock both").then(idle);
  expect([issue.locked, other.locked]).toEqual([true, true]);
  expect(issue.answers).toEqual([expect.stringContaining("Locked acme/api#2")]);
  expect(await db.effect.count({ where: { state: "failed" } })).toBe(0);

  model.script = acting(sure("lock_issue", { number: 1, unlock: true }));
  await issue.comment("@heddle unlock this").then(idle);
  expect([issue.locked, issue.answers.at(-1)]).toEqual([false, expect.stringContaining("Unlocked")]);
});

test("a new label and a new milestone can be used at once, and neither is made twice", async () => {
  const { github, issue, model, idle } = await underPolicy();
  const label = sure("create_label_or_milestone", { kind: "label", name: "breaking", colour: "#B60205" });
  const milestone = sure("create_label_or_milestone", { kind: "milestone", name: "2.0", due: "2031-03-01" });
  model.script = acting(
    label,
    milestone,
    label,
    milestone,
    sure("label_issue", { number: 1, add: ["breaking"] }),
    sure("update_pull_request", { number: 1, milestone: "2.0" }),
  );
  await issue.comment("@heddle make a 2.0 milestone and a breaking label, and put this in both").then(idle);
  await eventually(() => [issue.labels, issue.milestone]).toEqual([["breaking"], "2.0"]);
  const made = github.requests.filter(({ line }) => /^POST .*api\/(?:labels|milestones)$/.test(line));
  expect(made.map(({ body }) => body)).toEqual([
    { name: "breaking", color: "B60205" },
    { title: "2.0", due_on: "2031-03-01T12:00:00Z" },
  ]);
});

test("a workflow is started after an Approval of its inputs, and never again after a lost answer", async () => {
  const files = { ".github/workflows/deploy.yml": "on: workflow_dispatch\n" };
  const { github, repo, issue, model, approval, idle } = await underPolicy({}, { files });
  const wanted = { file: "deploy.yml", ref: "main", inputs: { to: "staging" } };
  model.script = acting(sure("start_ci_workflow", wanted));
  async function deploy() {
    await issue.comment("@heddle deploy to staging");
    const { id, shown } = await approval();
    expect(shown).toMatch(/^Start deploy.yml in acme\/api, on main \(\w{7}\)\nto: "staging"$/);
    await issue.comment(`@heddle approve ${id}`).then(idle);
  }
  await deploy();
  expect(issue.answers.at(-1)).toContain(`${repo.url}/actions/workflows/deploy.yml`);
  github.fail(/POST .*dispatches$/, { drop: true, after: true });
  await deploy();
  await eventually(() => issue.answers.at(-1)).toContain("may or may not");
  expect(repo.dispatches).toEqual([wanted, wanted]);
});

test("from a chat, a pull request is merged once it is green and that is approved", async () => {
  const { github, slack, model, db, link, settled } = await startEverywhere();
  await link("github:ada", "slack:u0ada");
  const [repo, general] = [github.repo(), slack.channel()];
  const pull = await repo.pull();
  const where = { repo: "acme/api", number: pull.number };
  model.script = acting(
    tool("wait", { for: "ci", ...where }),
    tool("merge_pull_request", { sha: pull.head.sha.slice(0, 12), ...where }),
  );
  await general.say(`${HEDDLE} merge acme/api#1 when it is green`).then(settled);
  expect(await db.approval.count()).toBe(0);
  await repo.ci(pull).then(settled);
  await until(() => db.approval.count());
  await general.press("Approve").then(settled);
  // The first lets it out of the chat, and covers the merge too.
  expect([pull.merged, await db.approval.count()]).toEqual([true, 1]);
});

test.each([
  ["yes", "label_issue", { add: ["bug"] }, 0],
  ["no", "label_issue", { add: ["bug"] }, 1],
  ["yes", "comment_on_issue", { text: "As we said in private." }, 1],
])("out of a chat, with a judge who says %s, %s %j takes %i Approvals", async (asked, name, args, approvals) => {
  const { github, slack, model, db, link, settled } = await startEverywhere();
  await link("github:ada", "slack:u0ada");
  const issue = await github.repo().issue();
  const script = acting(sure(name, { repo: "acme/api", number: 1, ...args }));
  model.script = (call) => (call.tools.includes("verdict") ? tool("verdict", { asked }) : script(call));
  await slack.channel().say(`${HEDDLE} label acme/api#1 as a bug`).then(settled);
  expect(await db.approval.count({ where: { reason: "more people can read it there than here" } })).toBe(approvals);
  expect([issue.labels, issue.answers]).toEqual([approvals ? [] : ["bug"], []]);
});

test("a chat's prompts name the only repository that it can read, and none of several", async () => {
  const { github, slack, model, settled } = await startEverywhere();
  model.script = acting(tool("list_labels", { repo: "acme/api" }));
  const general = slack.channel();
  async function namedOnceThereIs(options) {
    await github.repo(options).issue().then(settled);
    model.calls.length = 0;
    await general.say(`${HEDDLE} which labels are there?`).then(settled);
    return model.calls.slice(0, 2).map(({ text }) => text.match(/only repository known here is (\S+)\./)?.[1]);
  }
  expect(await namedOnceThereIs({ name: "acme/api" })).toEqual(["acme/api", "acme/api"]);
  expect(await namedOnceThereIs({ name: "acme/pay", visibility: "private" })).toEqual(["acme/api", "acme/api"]);
  expect(await namedOnceThereIs({ name: "acme/web" })).toEqual([undefined, undefined]);
});
