import { expect, test } from "vitest";
import { ensureBuiltInRoles, resetRole, roleHistory, saveRole } from "../../core/policy/roles.ts";
import { diffVersions, getPolicyVersion } from "../../core/policy/versions.ts";
import { findReceipts } from "../../core/receipts/receipts.ts";
import { rollBackPolicy, savePolicy } from "../../core/rights/save-policy.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { delegating, eventually, gate, REQUESTS, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

test("the policy has versions, a wrong one leaves the last good one in force, and every process follows", async () => {
  const { services, db, env, setPolicy } = await underPolicy();
  const other = await startServer(env);
  const second = await setPolicy({ voice: { tone: "Be dry." } });
  await eventually(() => other.services.live.policy.voice.tone).toBe("Be dry.");
  expect(diffVersions(await getPolicyVersion(db, 1), second)).toContain("+  tone: Be dry.");

  await expect(setPolicy({ vocie: {} })).rejects.toThrow('Did you mean "voice"?');
  await expect(savePolicy(services, { source: "rules: []", author: "b", base: 1 })).rejects.toThrow(
    "test has saved version 2 since",
  );
  expect(
    await savePolicy(services, { source: `\uFEFF${second.source.replaceAll("\n", "\r\n")}`, author: "b" }),
  ).toEqual(second);

  expect(await rollBackPolicy(services, 1, "b")).toMatchObject({ version: 3, author: "b", note: "Back to version 1" });
  await eventually(() => other.services.live.policy.voice).toEqual({});
});

test("rules decide in order, a candidate is judged by its rule's guidance, and receipts name the rule", async () => {
  const rules = [
    { name: "hands-off", when: { label: "security" }, do: "ignore" },
    {
      name: "migrations",
      when: { event: "revision", path: "db/**" },
      do: "start",
      role: "assistant",
      guidance: "Check the locks.",
    },
    { name: "crashes", when: { text: "/\\bcrash/i" }, do: "candidate", guidance: "Ask for a stack trace." },
    REQUESTS,
  ];
  const { repo, issue, model, db, idle, receipt } = await underPolicy({ rules, voice: { language: "German" } });
  model.script = () => "Bitte sehr.";
  await (await repo.issue({ labels: ["security"] })).comment("@heddle it crashes badly");
  await repo.pull({ changes: { "a.ts": "a\n" } });
  await repo.pull({ changes: { "db/1.sql": "a\n" } });
  await issue.comment("Crash for me too", { by: "mallory" });
  await idle();
  expect([await receipt("crashes badly"), await receipt("for me too")]).toEqual([
    "ignore: hands-off",
    "ignore: chatter",
  ]);
  expect(model.calls.map(({ last }) => last.includes("Check the locks."))).toEqual([true]);

  const { id } = await issue.comment("It crashed", { by: "grace" });
  await idle();
  expect(model.calls[1].text).toMatch(/Write in German.*Ask for a stack trace.*It crashed/s);
  expect(await db.turn.findFirst()).toMatchObject({ requester: null });
  await issue.comment("@heddle why");
  await idle();
  expect(issue.answers[1]).toMatch(
    /built-in rule `chatter`.*\n.*under the rule `crashes` of policy version 1\. That took 1 model call/,
  );
  expect(await findReceipts(db, `${issue.url}/?x=1#issuecomment-${id}`)).toMatchObject([
    {
      rule: "crashes",
      workers: [{ role: "router", state: "done" }],
      cost: { calls: 1, usd: null },
      effects: [{ kind: "message", state: "sent" }],
    },
  ]);
});

test("a space shares private repositories among its members, but not with a public one or a stranger", async () => {
  const policy = { rules: [{ ...REQUESTS, strangers: true }], spaces: { all: ["github:acme/*"] } };
  const { github, issue, model, idle } = await underPolicy(policy, { visibility: "private" });
  github.repo({ name: "acme/vault", visibility: "private", files: { "plan.md": "The plan" } });
  const open = await github.repo({ name: "acme/site" }).issue();
  model.script = acting(tool("read_file", { repo: "acme/vault", path: "plan.md" }));
  for (const [where, by] of [
    [issue, "grace"],
    [issue, "reader"],
    [open, "grace"],
  ]) {
    await where.comment("@heddle what is the plan?", { by });
    await idle();
  }
  const refused = expect.stringContaining("have an admin join the two in a space");
  expect([...issue.answers, ...open.answers]).toEqual([expect.stringContaining("The plan"), refused, refused]);
});

test("a repository's file counts only from the default branch, and a wrong one leaves the last good one", async () => {
  const path = ".github/heddle.yml";
  const { repo, issue, model, db, idle, receipt } = await underPolicy(
    {},
    { files: { [path]: "tools: { deny: [close_issue] }" } },
  );
  model.script = acting(tool("close_issue", { number: 1, confidence: 1 }));
  const ask = (where = issue) =>
    where
      .comment("@heddle close it")
      .then(idle)
      .then(() => where.answers.at(-1));
  expect(await ask(await repo.pull({ changes: { [path]: "" } }))).toContain("heddle.yml denies close_issue");
  await repo.push({ [path]: "tool: {}" });
  expect(await ask()).toContain("heddle.yml denies close_issue");
  expect((await db.alert.findFirst()).evidence).toBe('line 1, column 1: there is no key "tool". Did you mean "tools"?');

  await repo.push({ [path]: "ignore: [{ thread: issue }]" });
  await ask();
  expect(await receipt("close it")).toBe("ignore: repository-file");
});

test("in shadow mode the work is done and its Effects recorded, and nothing is sent", async () => {
  const { github, issue, model, db, idle } = await underPolicy({ shadow: true });
  model.script = acting(tool("close_issue", { number: 1, confidence: 1 }));
  await issue.comment("@heddle close this");
  await idle();
  const effects = await db.effect.findMany({ orderBy: { seq: "asc" } });
  expect(effects.map(({ content, state }) => `${content.kind} ${state}`)).toEqual([
    "reaction shadow",
    "state shadow",
    "message shadow",
  ]);
  expect(github.count(/^(?:POST|PATCH|PUT|DELETE) .*\/repos\//)).toBe(0);
});

test("quiet hours hold back what nobody asked for, and no answer", async () => {
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
  const rules = [{ name: "greet", when: { event: "labeled" }, do: "start", role: "assistant" }, REQUESTS];
  const { issue, model, db, idle } = await underPolicy({
    rules,
    quiet_hours: { from: inHours(-1), to: inHours(2), time_zone: "UTC" },
  });
  model.script = ({ tier }) => (tier === "fast" ? "Asked." : "Unasked.");
  await issue.label("bug");
  await idle();
  await issue.comment("@heddle hello");
  await idle();
  expect(issue.answers).toEqual(["Asked."]);
  const [held] = await db.effect.findMany({ where: { state: "pending" } });
  expect(Math.round((held.dueAt - Date.now()) / 3_600_000)).toBe(2);
});

const skill = (name, prompt, more = "") =>
  `---\nname: ${name}\ndescription: A Role.\nallowed-tools: wait start_child\n${more}---\n${prompt}\n`;

test("a Session keeps the version of its Role that it began with", async () => {
  const { services, issue, model, idle } = await underPolicy();
  await saveRole(services, { source: skill("scout", "Old words."), author: "a" });
  model.script = delegating(({ called }) => (called.length > 0 ? "Report." : tool("wait", { minutes: 60 })), "scout");
  await issue.comment("@heddle watch");
  await idle();
  await saveRole(services, {
    source: skill("scout", "New words.", "metadata: { tier: fast }\n").replace("wait", "ask"),
    author: "b",
  });
  await issue.comment("go on");
  await idle();
  expect(model.calls.at(-1)).toMatchObject({
    tier: "strong",
    tools: ["show_progress", "wait"],
    text: expect.stringContaining("Old words."),
  });
  expect(await roleHistory(services.store.db, "scout")).toMatchObject([
    { version: 2, author: "b" },
    { version: 1, author: "a" },
  ]);
});

test("an upgrade improves built-in Roles and never overwrites an admin's edit", async () => {
  const { services } = await underPolicy();
  const prompts = () =>
    services.live.refresh().then(() => ["assistant", "reviewer"].map((name) => services.live.roles.get(name).prompt));
  const upgrade = () =>
    ensureBuiltInRoles(
      services.store,
      new Map(["assistant", "reviewer"].map((name) => [name, skill(name, "Better.")])),
    );
  await saveRole(services, { source: skill("reviewer", "Ours."), author: "ada" });
  await upgrade();
  expect(await prompts()).toEqual(["Better.", "Ours."]);
  await resetRole(services, "reviewer", "ada");
  await upgrade();
  expect(await prompts()).toEqual(["Better.", "Better."]);
});

test("a Role starts only the children that it may, side by side, and stopping it stops them", async () => {
  const { services, repo, issue, model, db, idle } = await underPolicy();
  await saveRole(services, { source: skill("lead", "You lead.", "metadata: { may-call: assistant }\n"), author: "a" });
  const child = (role, brief) => tool("start_child", { role, brief });
  const both = gate();
  const script = (work) =>
    delegating((call) => {
      if (!call.text.includes("You lead.")) return work(call);
      if (call.called.length === 0)
        return [child("assistant", "Part A"), child("reviewer", "Part X"), child("assistant", "Part B")];
      return call.messages
        .slice(-3)
        .map(({ content }) => content)
        .join(" | ");
    }, "lead");
  model.script = script(({ last }) => both.opened.then(() => `${last.match(/Part ./)[0]} done.`));
  await issue.comment("@heddle split it");
  await until(() => model.calls.length === 4);
  both.open();
  await eventually(() => issue.answers).toEqual([
    "Part A done. | Error: You may start only: assistant. | Part B done.",
  ]);

  model.script = script(() => gate().opened);
  const other = await repo.issue();
  await other.comment("@heddle split it");
  await until(async () => (await db.session.count()) === 6);
  await other.comment("@heddle stop");
  await idle();
  expect(await db.session.count({ where: { state: "stopped" } })).toBe(3);
});
