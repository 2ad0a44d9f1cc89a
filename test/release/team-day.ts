import { readFileSync } from "node:fs";
import { expect, vi } from "vitest";
import { storeSettings } from "../../apps/bot/connections/stored.ts";
import { raiseAlert } from "../../core/alerts/alerts.ts";
import { readSecret } from "../../core/config/secret.ts";
import { setLevel } from "../../core/rights/levels.ts";
import { saveWorkflow } from "../../features/workflows/workflows.ts";
import { finding, submitting } from "../review/setup.ts";
import { tool } from "../support/model.ts";
import { run, startRunner, write } from "../support/runner.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

const FAR_OFF = new Date("2099-01-01");

const patiently = (check) => vi.waitFor(check, { timeout: 90_000, interval: 200 });

/** Fills the database by use. Two Sessions are left waiting, on an Approval and on a doubt. */
export async function liveADay(heddle, api, folder) {
  const { github, slack, telegram, model, db, services, env, link, setPolicy } = heddle;
  const file = (name) => readFileSync(`${folder}/${name}`, "utf8");
  const [routes, steps] = [[], []];
  model.script = (call) => {
    if (call.tools.includes("submit_review")) return submitting(finding(1, "Loops for ever"))(call);
    if (call.tools.includes("give_verdict")) return tool("give_verdict", { verdict: "pass", reasons: "I read it." });
    return (call.tools.includes("start_session") ? routes : steps).shift() ?? "Done, and naïvely so 🧵";
  };
  const settled = () => patiently(heddle.settled);
  async function work(say, role, ...next) {
    routes.push(tool("start_session", { role, brief: "See to it." }));
    steps.push(...next);
    await say();
    await patiently(() => expect([...routes, ...steps]).toEqual([]));
    await settled();
  }

  expect(await api("PUT /roles/historian", { source: file("SKILL.md") })).toMatchObject({ status: 200 });
  await saveWorkflow(services, file("workflow.yml"), "github:ada");
  expect(await api("PUT /policy", { source: file("policy.yml") })).toMatchObject({ status: 200 });
  await setPolicy({
    rules: [
      { name: "reviews", when: { event: "revision" }, do: "start", role: "reviewer" },
      { name: "requests", do: "requests" },
    ],
    grants: [{ tools: "list_repositories", do: "approve" }],
    reviews: { block: { severity: "high" } },
    muse: { reads: false },
    retention: { events_days: null, sessions_days: null, calls_days: null },
  });
  await link("slack:u0grace", "github:grace", "telegram:1002");
  await setLevel(heddle.services, "github:grace", "operator", "github:ada");
  await startRunner(heddle);

  const long = `${"A line of the notes. ".repeat(10)}\n`.repeat(300);
  const repo = github.repo({ name: "acme/api", files: { "run.ts": "step(1);\n", "notes.txt": long } });
  await repo.pull({ changes: { "run.ts": "while (true) step(1);\n" } });
  await settled();
  const issue = await repo.issue();
  const ask = (words) => () => issue.comment(`@heddle ${words}`);
  await work(ask("keep Fridays in mind"), "assistant", tool("remember", { text: "Nobody deploys on a Friday." }));
  await work(ask("mend it"), "coder", write("run.ts", "step(2);\n"), run("cat notes.txt"), "It is mended.");
  const tasks = [
    { title: "Tag it", owner: "ada" },
    { title: "Announce it", role: "assistant" },
  ];
  await work(ask("plan the release"), "planner", tool("propose_plan", { title: "Release", autonomy: "offer", tasks }));
  await ask("run workflow release-notes")();
  await patiently(async () => expect(await db.session.count({ where: { role: "conductor", state: "done" } })).toBe(1));
  await settled();
  await work(
    () => slack.channel({ name: "general" }).say(`${HEDDLE} remind me each year`, { by: "grace" }),
    "scheduler",
    tool("set_time_zone", { time_zone: "Europe/Berlin" }),
    tool("create_schedule", { kind: "reminder", text: "Renew the certificate", cron: "0 9 1 1 *" }),
  );
  telegram.dm(GRACE).say("Is Friday a good day?");
  await settled();
  await work(
    () => api("POST /messages", { text: "Which name is right?" }),
    "assistant",
    tool("escalate", { question: "Which name?" }),
  );
  await work(
    () => api("POST /messages", { text: "Which repositories are there?" }),
    "assistant",
    tool("list_repositories"),
  );

  const values = { GITHUB_CLIENT_ID: "client", GITHUB_CLIENT_SECRET: "not-a-real-secret" };
  await services.store.transaction(async (tx) => {
    await storeSettings(tx.db, readSecret({ home: env.HEDDLE_HOME }), {
      name: "sign-in",
      values,
      author: "github:ada",
    });
    await raiseAlert(tx, services.log, { key: "disk", title: "The disk is filling", evidence: "91% is used." });
  });
  await settled();
  // A status line goes out some seconds late, and would change a Thread after its answer is recorded.
  await patiently(async () => expect(await db.effect.count({ where: { dueAt: { not: null } } })).toBe(0));
  await settled();
  await patiently(async () => expect(await db.unindexed.count()).toBe(0));
  // These must still wait whenever the data is opened.
  await db.approval.updateMany({ where: { state: "pending" }, data: { expiresAt: FAR_OFF } });
  await db.doubt.updateMany({ data: { heldUntil: FAR_OFF } });
  await db.schedule.updateMany({ data: { nextAt: FAR_OFF } });
  await db.lease.updateMany({
    where: { queue: { in: ["session", "schedule"] }, dueAt: { not: null } },
    data: { dueAt: FAR_OFF },
  });
}
