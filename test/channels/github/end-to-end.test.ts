import definitions from "@octokit/webhooks-examples" with { type: "json" };
import { createEmulator } from "emulate";
import { expect, onTestFinished, test } from "vitest";
import { findFreePort } from "../../support/free-port.ts";
import { eventually, startHeddle } from "../../support/heddle.ts";

test("a mention is answered on an emulator of GitHub that others wrote", async () => {
  const [port, emulatorPort] = [await findFreePort(), await findFreePort()];
  const url = `http://127.0.0.1:${emulatorPort}`;
  const app = {
    app_id: 12,
    slug: "weaver",
    name: "Weaver",
    permissions: { issues: "write", metadata: "read" },
    events: ["issue_comment"],
    webhook_url: `http://127.0.0.1:${port}/api/github/webhooks`,
    webhook_secret: "an-emulated-webhook-secret",
    installations: [{ installation_id: 34, account: "grace", repository_selection: "all" }],
  };
  const github = { users: [{ login: "grace" }], repos: [{ owner: "grace", name: "api", private: true }], apps: [app] };
  const seed = { tokens: { "grace-token": { login: "grace" } }, github };
  const emulator = await createEmulator({
    service: "github",
    hostname: "127.0.0.1",
    port: emulatorPort,
    baseUrl: url,
    seed,
  });
  onTestFinished(() => emulator.close());
  const { model, db, receipt } = await startHeddle({
    PORT: String(port),
    GITHUB_API_URL: url,
    APP_ID: String(app.app_id),
    PRIVATE_KEY: emulator.generatedSecrets[0].value,
    WEBHOOK_SECRET: app.webhook_secret,
  });
  model.script = () => "The cache is cold.";
  async function asGrace(path, fields) {
    const headers = { authorization: "token grace-token", "content-type": "application/json" };
    const request = fields ? { method: "POST", body: JSON.stringify(fields) } : {};
    return (await fetch(`${url}/repos/grace/api${path}`, { headers, ...request })).json();
  }

  await asGrace("/issues", { title: "Slow build", body: "It began on Tuesday." });
  await asGrace("/issues/1/comments", { body: "@weaver why is that?" });
  await eventually(() => asGrace("/issues/1/comments")).toMatchObject([
    { user: { login: "grace" } },
    { user: { login: "weaver[bot]" }, body: expect.stringContaining("The cache is cold.") },
  ]);
  expect(await receipt("why is that?")).toMatch(/^request/);
  // The App is not subscribed to issues, so this came from the Thread's history.
  expect(model.calls[0].text).toContain("It began on Tuesday.");
  await eventually(() => db.event.count({ where: { actorKind: "self" } })).toBe(1);
});

test("with no webhook secret a mention is found by polling, and answered", async () => {
  const { github, model, db } = await startHeddle({ WEBHOOK_SECRET: "" });
  model.script = () => "The cache is cold.";
  await eventually(() => db.channelState.count({ where: { key: "github:roster" } })).toBe(1);
  const issue = await github.repo().issue({ body: "@heddle why is the build slow?" });
  expect(issue.opened.status).toBe(403);
  await eventually(() => issue.answers).toEqual(["The cache is cold."]);
});

test("every recorded payload is stored, and every Event gets a receipt", async () => {
  const { github, db, idle, logs } = await startHeddle();
  const statuses = new Set();
  for (const { name, examples } of definitions) {
    for (const payload of examples) statuses.add((await github.webhook(name, payload)).status);
  }
  await idle();
  expect([...statuses]).toEqual([200]);
  expect(await db.event.count()).toBeGreaterThan(250);
  expect(await db.event.findMany({ where: { OR: [{ outcome: null }, { rule: null }] } })).toEqual([]);
  // Reviews of the recorded pull requests are begun, but the fake has no such repository.
  expect(logs.filter(({ level, evidence }) => level >= 50 && !evidence?.includes("is not installed"))).toEqual([]);
});
