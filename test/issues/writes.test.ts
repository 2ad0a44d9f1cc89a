import { expect, test } from "vitest";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

test("someone with write access has issues opened, labelled, assigned, commented on, closed and reopened", async () => {
  const { repo, issue, model, db, idle } = await underPolicy();
  repo.labels.Perf = "";
  const sure = (name, args) => tool(name, { ...args, confidence: 0.9 });
  model.script = acting(
    sure("open_issue", { title: "Split the build", body: "From #1." }),
    sure("label_issue", { number: 2, add: ["made-up"] }),
    sure("label_issue", { number: 2, add: ["perf"] }),
    sure("assign_issue", { number: 2, add: ["grace"] }),
    sure("comment_on_issue", { number: 2, text: "See #1." }),
    sure("close_issue", { number: 2 }),
    sure("reopen_issue", { number: 2 }),
    sure("close_issue", { number: 1, reason: "not_planned" }),
  );
  await issue.comment("@heddle move this to a new issue", { by: "grace" });
  await eventually(() => issue.answers).toEqual([expect.stringMatching(/^Told: Closed acme\/api#1 as not planned/)]);
  await idle();
  expect(repo.items[1]).toMatchObject({
    title: "Split the build",
    labels: ["Perf"],
    assignees: ["grace"],
    answers: ["See #1."],
    state: "open",
  });
  expect(issue.state).toBe("closed");
  expect(model.calls.at(-1).text).toMatch(
    new RegExp(`Opened an issue in acme/api. ${repo.items[1].url}.*has no label "made-up"`, "s"),
  );
  expect(await db.approval.count()).toBe(0);
});

test("under a grant, the triager assigns a stranger's issue to a maintainer, and no other issue", async () => {
  const { repo, issue, model, db, idle, setPolicy } = await underPolicy();
  await idle();
  await setPolicy({
    rules: [{ name: "triage", when: { event: "opened", thread: "issue" }, do: "start", role: "triager" }],
    grants: [{ tools: "assign_issue", role: "triager", for: "unasked", do: "allow" }],
  });
  const assign = (number) => tool("assign_issue", { number, add: ["grace"], confidence: 1 });
  model.script = ({ called }) => [assign(2), assign(1)][called.length] ?? tool("end_quietly");
  const opened = await repo.issue({ by: "mallory" });
  await eventually(() => db.approval.count()).toBe(1);
  expect([opened.assignees, issue.assignees]).toEqual([["grace"], []]);
});
