import { expect, test } from "vitest";
import { getPolicyVersion } from "../../core/policy/versions.ts";
import { savePolicy } from "../../core/rights/save-policy.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { delegating, eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

const close = (confidence = 1) => tool("close_issue", { number: 1, confidence });
const ASK_TO_CLOSE = { grants: [{ tools: "close_issue", do: "approve" }] };

test("an Approval shows the exact action, is decided only by someone with the right, and is used once", async () => {
  const { github, issue, model, db, idle, approval } = await underPolicy(ASK_TO_CLOSE, { roles: { linus: "write" } });
  model.script = acting(close());
  await issue.comment("@heddle close this", { by: "grace" });
  const { id } = await approval();
  await idle();
  expect(issue.answers).toEqual([
    expect.stringMatching(/Close acme\/api#1 as completed.*Reply `approve` or `deny`.*`@heddle always allow`$/s),
  ]);
  expect(issue.answers[0]).not.toContain(id);
  expect(await db.session.findFirst()).toMatchObject({ state: "waiting" });

  await issue.comment(`@heddle approve ${id}`, { by: "mallory" });
  await issue.comment(`@heddle approve ${id}`, { by: "linus" });
  await issue.comment(`@heddle always ${id}`, { by: "grace" });
  await idle();
  expect(issue.answers.slice(1)).toEqual([
    "Only whoever asked for it or an admin can decide this.",
    expect.stringContaining("Only an admin can allow something for good."),
  ]);
  expect(issue.state).toBe("open");

  await issue.comment(`@heddle approve ${id}`, { by: "grace" });
  await eventually(() => issue.answers.at(-1)).toMatch(/^Told: Closed/);
  await issue.comment(`@heddle approve ${id}`);
  await eventually(() => issue.answers.at(-1)).toBe("That is already approved.");
  expect([issue.state, github.count(/PATCH .*issues\/1$/)]).toEqual(["closed", 1]);
  expect(issue.answers[0]).toMatch(/\*\*Approved\*\* by grace\.$/);
});

test("a Session that awaits an Approval answers a follow-up, and more confidence does not get round a denial", async () => {
  const { issue, model, db, idle, approval } = await underPolicy();
  model.script = delegating(({ last, called }) =>
    last.includes("why?") ? "It is fixed." : called.length < 2 ? close(called.length) : `Told: ${last}`,
  );
  await issue.comment("@heddle close this");
  const { id } = await approval();
  await issue.comment("why?");
  await eventually(() => issue.answers.at(-1)).toBe("It is fixed.");
  await issue.comment(`@heddle deny ${id}`);
  await idle();
  expect(issue.answers.at(-1)).toContain("Told: Error: A person denied this");
  expect([issue.state, await db.approval.count()]).toEqual(["open", 1]);
});

test.each([
  ["has expired", ({ db }) => db.approval.updateMany({ data: { expiresAt: new Date(0) } }), "is already expired"],
  [
    "is for other arguments",
    ({ db }) => db.approval.updateMany({ data: { args: { number: 2, reason: "completed" } } }),
    "no longer the one",
  ],
  [
    "the policy has since denied",
    ({ setPolicy }) => setPolicy({ grants: [{ tools: "*_issue", do: "deny" }] }),
    "The policy denies",
  ],
  ["a stop has withdrawn", ({ issue }) => issue.comment("@heddle stop"), "is already withdrawn"],
])("an Approval that %s does nothing", async (_, change, reply) => {
  const heddle = await underPolicy(ASK_TO_CLOSE);
  const { github, issue, model, idle, approval } = heddle;
  model.script = acting(close());
  await issue.comment("@heddle close this");
  const { id } = await approval();
  await change(heddle);
  await issue.comment(`@heddle approve ${id}`);
  await eventually(() => issue.answers.join()).toContain(reply);
  await idle();
  expect(github.count(/PATCH .*issues\/\d+$/)).toBe(0);
});

test("an Approval that nobody decides runs out by itself", async () => {
  const { issue, model } = await underPolicy({ ...ASK_TO_CLOSE, approvals: { expire_hours: 0.0002 } });
  model.script = acting(close());
  await issue.comment("@heddle close this");
  await eventually(() => issue.answers).toEqual([
    expect.stringMatching(/\*\*Expired\*\*, as nobody decided in time\.$/),
    expect.stringContaining("Nobody approved this in time"),
  ]);
});

test("low confidence adds an Approval, and an admin's 'always' edits the policy so that the next needs none", async () => {
  const { services, repo, issue, model, db } = await underPolicy();
  await savePolicy(services, { source: "# Our rules\nrules: [{ name: all, do: requests }]\n", author: "test" });
  model.script = acting(close(0.3));
  await issue.comment("@heddle close this", { by: "grace" });
  await eventually(() => issue.answers).toHaveLength(1);
  await issue.comment("@heddle always allow");
  await eventually(() => issue.state).toBe("closed");
  expect(await getPolicyVersion(db)).toMatchObject({
    author: "github:ada",
    source: expect.stringMatching(/^# Our rules.*tools: close_issue\s+do: allow\s+place: github:acme\/api/s),
  });

  await until(() => services.live.policy.grants.length);
  const next = await repo.issue();
  model.script = acting(tool("close_issue", { number: next.number, confidence: 0.3 }));
  await next.comment("@heddle and this", { by: "grace" });
  await eventually(() => next.state).toBe("closed");
  expect(await db.approval.count()).toBe(1);
});

test("writing from a private repository to a public one takes the requester's own Approval, whatever is granted", async () => {
  const { github, issue, model, idle, approval } = await underPolicy(
    { grants: [{ tools: "*", do: "allow" }] },
    { visibility: "private" },
  );
  const open = await github.repo().issue();
  const text = `<!-- hidden -->\`\`\`${"Long. ".repeat(600)}End.`;
  model.script = acting(tool("comment_on_issue", { repo: open.repo.name, number: 1, text, confidence: 1 }));
  await issue.comment("@heddle tell them", { by: "grace" });
  const { id } = await approval();
  await issue.comment(`@heddle approve ${id}`);
  await idle();
  expect(issue.answers[0]).toContain(`\`\`\`\`\nComment on ${open.repo.name}#1\n\n${text}\n\`\`\`\``);
  expect([issue.answers.at(-1), open.answers]).toEqual(["Only whoever asked for it can decide this.", []]);
  await issue.comment(`@heddle approve ${id}`, { by: "grace" });
  await eventually(() => open.answers).toEqual([text]);
});

test("where the policy also asks for an admin, a wider write takes both Approvals", async () => {
  const grants = [{ tools: "*_issue", do: "approve", approvers: "admins" }];
  const { github, issue, model, idle, approval } = await underPolicy({ grants }, { visibility: "private" });
  const open = await github.repo().issue();
  model.script = acting(tool("comment_on_issue", { repo: open.repo.name, number: 1, text: "News", confidence: 1 }));
  await issue.comment("@heddle tell them", { by: "grace" });
  for (const by of ["grace", "grace", "ada"]) {
    expect(open.answers).toEqual([]);
    await issue.comment(`@heddle approve ${(await approval()).id}`, { by });
    await idle();
  }
  expect(open.answers).toEqual(["News"]);
});

test("steering a Session lends the steerer none of its requester's rights", async () => {
  const { issue, model, idle } = await underPolicy({ trust: { trusted: ["github:helper"] } });
  model.script = acting(tool("wait", { minutes: 60 }));
  await issue.comment("@heddle watch this");
  await idle();
  const session = acting(undefined, close());
  model.script = (call) =>
    call.tier === "fast" ? tool("feed_session", { session: call.last.match(/ses_\w+/)[0] }) : session(call);
  await issue.comment("@heddle close it", { by: "helper" });
  await eventually(() => issue.answers).toEqual([expect.stringContaining("close_issue takes write access there")]);
  expect(issue.state).toBe("open");
});

test("beside another open card an Approval has a number, which stays its own, and a bare word lists both", async () => {
  const { issue, model, db, idle } = await underPolicy();
  model.script = acting(close(0.3));
  for (const _ of [1, 2]) await issue.comment("@heddle close this").then(idle);
  await issue.comment("approve").then(idle);
  expect(issue.answers).toEqual([
    expect.not.stringContaining("approve 1"),
    expect.stringContaining("Approve: `@heddle approve 2` · Deny: `@heddle deny 2`"),
    expect.stringMatching(/say which.*Close acme\/api#1.*`@heddle approve 1`.*`@heddle approve 2`/s),
  ]);
  for (const words of ["deny 1", "@heddle approve 1", "@heddle approve 3"]) await issue.comment(words).then(idle);
  expect(issue.answers.slice(-2)).toEqual([
    expect.stringContaining("already denied"),
    expect.stringContaining("the number 3"),
  ]);
  expect(issue.state).toBe("open");
  await issue.comment("@heddle approve 2").then(idle);
  expect(await db.approval.findMany({ orderBy: { createdAt: "asc" } })).toMatchObject([
    { state: "denied" },
    { state: "used" },
  ]);
  expect(issue.state).toBe("closed");
});
