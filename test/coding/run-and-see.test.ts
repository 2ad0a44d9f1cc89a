import { expect, test } from "vitest";
import { addRunner } from "../../features/runners/runners.ts";
import { operationsOf } from "../console/operations.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { push, run, startRunner } from "../support/runner.ts";
import { HEDDLE } from "../support/slack/index.ts";

const files = { "sum.js": "console.log(0.1 + 0.2);\n" };
const lastResult = (model) => model.calls.at(-1).messages.findLast(({ role }) => role === "tool").content;

test("the assistant reproduces a stranger's report with no Approval, and nothing can be pushed or taken over", async () => {
  const heddle = await underPolicy({}, { files });
  const { repo, model, db } = heddle;
  await startRunner(heddle);
  const issue = await repo.issue({ by: "mallory", body: "sum.js prints too many digits" });
  model.script = acting(run("echo 'console.log(1)' >> sum.js; node sum.js"), push());
  await issue.comment("@heddle run it and see");
  await eventually(() => issue.answers).toEqual([expect.stringContaining('There is no tool "push_changes"')]);
  expect(model.calls.at(-1).text).toContain("Exit code 0.\n\n0.30000000000000004\n1");
  expect(await db.approval.count()).toBe(0);

  const { id } = await db.session.findFirst();
  expect((await (await operationsOf(heddle)).sessions.get({ id })).controls).toEqual(["steer"]);
  await issue.comment("@heddle take over");
  await eventually(() => issue.answers[1]).toContain("no checkout");
});

test("a fork's code exposes, and the repository's own does not", async () => {
  const heddle = await underPolicy({}, { files });
  const { repo, issue, model, db } = heddle;
  await startRunner(heddle);
  const pull = await repo.pull({ fork: true, changes: { "sum.js": "console.log(3);\n" } });
  const exposure = async () => (await db.session.findFirst({ orderBy: { createdAt: "desc" } })).exposure;
  model.script = acting(run("node sum.js"));
  await issue.comment("@heddle run it");
  await eventually(() => issue.answers[0]).toContain("0.3000");
  expect(await exposure()).not.toContain("fork");

  await pull.comment("@heddle run it");
  await eventually(() => pull.answers[0]).toMatch(/Exit code 0.\s+3$/);
  expect(await exposure()).toContain("fork");
});

test("from a chat it checks out what the Audience may read, under that repository's grants", async () => {
  const heddle = await startEverywhere();
  const { github, slack, model, db, link, setPolicy } = heddle;
  await startRunner(heddle);
  const repo = github.repo({ files });
  await repo.issue();
  await github.repo({ name: "acme/vault", visibility: "private" }).issue();
  const pull = await repo.pull({ changes: { "sum.js": "console.log(3);\n" } });
  const general = slack.channel();
  async function ask(...calls) {
    const before = general.answers.length;
    model.script = acting(...calls);
    await general.say(`${HEDDLE} run it and see`);
    await until(() => general.answers.length > before);
    return lastResult(model);
  }
  const checkOut = (ref?, name = "acme/api") => tool("check_out", { repo: name, ref });

  expect(await ask(checkOut())).toContain("takes write access");
  await link("slack:u0ada", "github:ada");
  const both = [run("touch stray"), checkOut(), run("node sum.js"), checkOut(`pull/${pull.number}/head`)];
  expect(await ask(...both, run("node sum.js; ls"))).toBe("Exit code 0.\n\n3\nsum.js");
  expect(model.calls.at(-1).text).toContain("0.30000000000000004");
  expect(await db.approval.count()).toBe(0);
  expect(await ask(checkOut(undefined, "acme/vault"))).toContain("cannot be read from this Thread");

  await setPolicy({ grants: [{ tools: "run_command", place: "github:acme/api", do: "deny" }] });
  expect(await ask(checkOut(), run("true"))).toContain("The policy denies run_command");

  await setPolicy({ runners: { places: [{ place: "github:acme/api", hosts: ["example.com"] }] } });
  expect(await ask(checkOut(), run("ls /proxy"))).toContain("No such file");
});

test("with no Runner, or none online, it is said at once", async () => {
  const { issue, model, idle, services } = await underPolicy({ runners: { local: false } });
  model.script = acting(run("true"));
  await issue.comment("@heddle run it").then(idle);
  await addRunner(services, { name: "gone", repos: ["*"], labels: [] }, "test");
  await issue.comment("@heddle and now?").then(idle);
  expect(issue.answers).toEqual([
    expect.stringContaining("No Runner may serve"),
    expect.stringContaining("is offline"),
  ]);
});

test("commands are waited for, in turn, with no model call meanwhile, and run once across a restart", async () => {
  const heddle = await underPolicy();
  const { issue, model, db, env, services } = heddle;
  const token = await addRunner(services, { name: "runner", repos: ["*"], labels: [] }, "test");
  let { url } = heddle;
  await startRunner(heddle, { token, server: () => ({ url, token }) });
  const calls = [run("echo begun | tee -a log; sleep 3; echo built >> log"), run("cat log")];
  model.script = delegating((call) => (call.called.length > 0 ? call.last : calls));
  await issue.comment("@heddle build it and test it");
  await until(() => db.job.findFirst({ where: { text: { contains: "begun" } } }));
  await heddle.stop();
  ({ url } = await startServer(env));
  await eventually(() => issue.answers).toEqual(["Exit code 0.\n\nbegun\nbuilt"]);
  expect(model.calls).toHaveLength(3);
});
