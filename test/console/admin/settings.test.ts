import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { raiseAlert } from "../../../core/alerts/alerts.ts";
import { audit } from "../../../core/audit/audit.ts";
import { verifyAudit } from "../../../core/audit/verify.ts";
import { codeIn, startEverywhere } from "../../support/chats.ts";
import { delegating, eventually, startHeddle, until } from "../../support/heddle.ts";
import { passingTrial } from "../../support/model.ts";
import { createFolder } from "../../support/product.ts";
import { GRACE } from "../../support/telegram/chat.ts";
import { go, openConsole } from "../browser.ts";
import { operationsOf } from "../operations.ts";

test("under a dollar ceiling, a model is priced before it is chosen, and no partial sum looks whole", async () => {
  const heddle = await startHeddle({
    HEDDLE_FAST_MODEL: undefined,
    HEDDLE_STRONG_MODEL: undefined,
    OPENAI_BASE_URL: undefined,
    OPENAI_API_KEY: undefined,
  });
  const { policy, overview } = await operationsOf(heddle);
  const { services, model, github, idle } = heddle;
  const change = (path, value) => policy.change({ base: services.live.policyVersion, changes: [{ path, value }] });
  const page = await openConsole(heddle, "/settings/connections");
  const card = page.locator("section", { has: page.getByRole("heading", { name: "Model", exact: true }) });
  async function choose(strong, answer) {
    const fields = { Server: model.env.OPENAI_BASE_URL, "Fast model": "small", "Strong model": strong };
    for (const [label, value] of Object.entries(fields)) await card.getByLabel(label).first().fill(value);
    await page.keyboard.press("Tab");
    await card.getByRole("button", { name: "Test and save" }).click();
    await page.getByText(answer).first().waitFor();
  }
  model.script = passingTrial(() => "Yes.");
  await card.getByLabel("Provider", { exact: true }).selectOption("compatible");
  await choose("large", "Saved.");
  await change(["models", "prices", "small"], { input: 100, output: 100 });
  model.script = delegating(() => "Report.");
  await (await github.repo().issue()).comment("@heddle look");
  await idle();
  expect((await overview.get()).days.at(-1)).toMatchObject({ hasUnpriced: true });

  await go(page, "/settings/budgets");
  await page
    .getByText(/^at least \$0\.\d\d/)
    .first()
    .waitFor();
  const ceiling = () => change(["budgets", "total", "day"], { tokens: 1e6, usd: 5 });
  await expect(ceiling()).rejects.toThrow("`large` has no price");
  await page.getByRole("button", { name: "Give the price of large" }).click();
  for (const label of [/^Input/, /^Output/]) await page.getByRole("dialog").getByLabel(label).fill("0");
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await eventually(() => services.live.policy.models.prices.large).toEqual({ input: 0, output: 0 });
  await ceiling();
  await go(page, "/settings/connections");
  await card.getByRole("button", { name: "Change" }).click();
  await choose("dear", /dear.? has no price.*budgets.total.day/);
  expect(services.models.inUse({})).toEqual(["small", "large"]);
});

test("budgets and spaces change the policy, where only an edit of the same value conflicts", async () => {
  const heddle = await startHeddle();
  const { policy, budgets, spaces } = await operationsOf(heddle);
  heddle.model.script = () => "Yes.";
  await (await heddle.github.repo({ visibility: "private" }).issue()).comment("@heddle well?", { by: "grace" });
  await heddle.idle();
  const change = (path, value) => policy.change({ base: 0, changes: [{ path: path.split("."), value }] });

  expect((await spaces.list()).apart).toMatchObject([{ name: "acme/api", pattern: "github:acme/api" }]);
  expect(await change("budgets.total.day", { tokens: 70_000 })).toBe("Version 1 is in force.");
  expect(await change("spaces.code", ["github:acme/*"])).toBe("Version 2 is in force.");
  await expect(change("budgets.total.day", null)).rejects.toThrow("conflict: This was changed meanwhile");
  await expect(change("budgets.muse.day", { usd: 1 })).rejects.toThrow(
    "invalid: budgets.muse.day.tokens: this is missing",
  );

  expect((await policy.get()).source).toMatch(/^# The first rule/);
  expect(await spaces.list()).toMatchObject({ apart: [], spaces: [{ name: "code", places: [{ name: "acme/api" }] }] });
  const { inputTokens, outputTokens } = await heddle.db.modelCall.findFirstOrThrow();
  const day = { tokens: inputTokens + outputTokens };
  expect(await budgets.get()).toMatchObject({
    total: { day: { ...day, ceiling: { tokens: 70_000 } } },
    places: [{ name: "acme/api", day }],
    people: [{ id: "github:grace", day }],
  });
  await expect(policy.rollBack({ version: 0, base: 1 })).rejects.toThrow("conflict");
});

test("a Role is made, edited, refused a stale edit, withdrawn and restored", async () => {
  const heddle = await startHeddle();
  const { roles } = await operationsOf(heddle);
  const name = "security";
  const wanted = { name, description: "Rules: on #security", prompt: "Be careful.", tools: ["read_file"] };
  await expect(roles.create({ ...wanted, tools: ["read_fil"] })).rejects.toThrow('Did you mean "read_file"?');
  await roles.create(wanted);
  await expect(roles.create(wanted)).rejects.toThrow("already a Role");
  expect(heddle.services.live.roles.get(name)).toMatchObject(wanted);

  const { source } = (await roles.get({ name })).latest;
  await roles.save({ name, source: source.replace("careful", "bold"), base: 1 });
  await expect(roles.save({ name, source, base: 1 })).rejects.toThrow("conflict");
  await expect(roles.save({ name: "coder", source, base: 1 })).rejects.toThrow("This is the Role coder");
  expect((await roles.get({ name })).diff).toContain("-Be careful.\n+Be bold.");
  expect((await roles.draft({ source: source.replace("strong", "huge") })).problems).toMatchObject([{ line: 6 }]);

  await roles.reset({ name });
  expect((await roles.list()).roles.map((role) => role.name)).not.toContain(name);
  await roles.save({ name, source, base: 3 });
  expect(heddle.services.live.roles.get(name)).toMatchObject({ version: 4, prompt: "Be careful." });
});

test("people are let in, given levels and unlinked, tokens are shown once, and all of it is on record", async () => {
  const heddle = await startEverywhere();
  const { people, tokens, runners, audit: record } = await operationsOf(heddle);
  const chat = heddle.telegram.dm(GRACE);
  chat.say("hello");
  const code = codeIn(await until(() => chat.answers[0]));
  expect((await people.list()).pairings).toMatchObject([{ actor: "telegram:1002", state: "waiting" }]);
  await heddle.link("github:grace", "telegram:1002");
  await people.pair({ code });
  await people.setLevel({ account: "@Grace", level: "operator" });
  expect(await people.list()).toMatchObject({
    holders: [{ source: "HEDDLE_ADMINS" }, {}, { actor: "github:grace", level: "operator", source: "github:ada" }],
    pairings: [{ state: "trusted" }],
    linked: [[{ actor: "github:grace" }, { actor: "telegram:1002" }]],
  });
  await people.unlink({ account: "github:grace" });
  await people.unpair({ account: "telegram:1002" });
  expect(await people.list()).toMatchObject({ pairings: [], linked: [] });

  const { token } = await tokens.create({ name: "ci", scopes: ["read"] });
  const status = async () =>
    (await fetch(`${heddle.url}/api/v1/policy`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(await status()).toBe(200);
  await tokens.revoke({ name: "ci" });
  expect(await status()).toBe(401);
  await expect(runners.add({ name: "idle" })).rejects.toThrow("it would get no work");
  await runners.add({ name: "box", repos: ["acme/*"] });
  await runners.revoke({ name: "box" });
  expect((await runners.list()).runners).toContainEqual(expect.objectContaining({ name: "box", state: "revoked" }));
  expect(JSON.stringify([await tokens.list(), await runners.list()])).not.toMatch(/hdl_|hash/);

  expect(await record.verify()).toMatchObject({ ok: true, otherRoots: [] });
  expect((await record.list({ kind: "decision", q: "UNLINKED" })).entries).toMatchObject([
    { subject: "github:grace", actor: "github:ada" },
  ]);
});

test("the audit log pages, exports what verifies, and shows an entry that was altered", async () => {
  const heddle = await startHeddle();
  const { db } = heddle;
  const { audit: record } = await operationsOf(heddle);
  for (let index = 0; index < 60; index++)
    await audit(db, { kind: "effect", action: "probe", subject: `${index}`, outcome: "sent", actor: null });
  let exported = "";
  for await (const batch of await record.export()) exported += batch;
  const first = await record.list({ q: "probe" });
  const second = await record.list({ q: "probe", before: first.next });
  expect([...first.entries, ...second.entries].map(({ subject }) => Number(subject)).reverse()).toEqual([
    ...Array(60).keys(),
  ]);
  expect(second.next).toBeNull();
  expect(await verifyAudit(exported.split("\n"), [first.root])).toMatchObject({ ok: true });

  await db.$executeRaw`ALTER TABLE "AuditEntry" DISABLE TRIGGER USER`;
  await db.auditEntry.update({ where: { seq: 3 }, data: { at: new Date(0) } });
  expect(await record.verify()).toEqual({ ok: false, message: "Entry 3 was changed." });
});

test("MCP servers show their state and tools, and an Alert is redacted and acknowledged", async () => {
  const main = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
  const mcpServers = {
    demo: { command: process.execPath, args: [main] },
    dead: { command: process.execPath, args: ["-e", "console.error('No licence.')"] },
  };
  const path = join(createFolder(), "mcp.json");
  writeFileSync(path, JSON.stringify({ mcpServers }));
  const heddle = await startHeddle({ HEDDLE_MCP_CONFIG: path });
  const { mcp, policy, alerts } = await operationsOf(heddle);
  await expect(mcp.connect({ name: "dead" })).rejects.toThrow("dead still cannot be reached");
  await mcp.connect({ name: "demo" });
  await policy.change({ base: 0, changes: [{ path: ["mcp", "demo"], value: { tools: "echo", read: "echo" } }] });
  const [demo, dead] = (await mcp.list()).servers;
  expect([demo.state, dead.state]).toEqual(["connected", "unreachable"]);
  expect(demo.tools.filter(({ isOffered }) => isOffered)).toMatchObject([{ name: "echo", onlyReads: true }]);

  const { services, env } = heddle;
  const fault = { key: "leak", title: "A leak", evidence: `It said ${env.WEBHOOK_SECRET}`, done: "Restarted it." };
  await services.store.transaction((tx) => raiseAlert(tx, services.log, fault));
  const { id } = (await alerts.list()).alerts.find(({ title }) => title === "A leak");
  await alerts.acknowledge({ id });
  await eventually(() => alerts.get({ id })).toMatchObject({
    state: "acknowledged",
    acknowledgedBy: "github:ada",
    evidence: expect.not.stringContaining(env.WEBHOOK_SECRET),
    actions: [{ text: "Restarted it." }],
  });
  expect((await alerts.list({ state: "open" })).alerts.map((alert) => alert.id)).not.toContain(id);
});
