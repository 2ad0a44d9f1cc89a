import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { alertOfBudget } from "../../core/budgets/alerts.ts";
import { findReceipts } from "../../core/receipts/receipts.ts";
import { serversOf } from "../../features/mcp/servers.ts";
import { startWithAdmin } from "../alerts/setup.ts";
import { openConsole } from "../console/browser.ts";
import { operationsOf } from "../console/operations.ts";
import { setUp } from "../memory/setup.ts";
import { underPolicy } from "../support/authority.ts";
import { delegating, eventually, gate, startHeddle, until } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { http, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { runJob } from "../watchdog/setup.ts";

const never = () => new Promise(() => {});

async function receiptFor({ db, idle }, words) {
  await idle();
  const { id } = await db.event.findFirst({ where: { text: { contains: words } } });
  return (await findReceipts(db, id))[0];
}

test("a used-up budget fails a request wherever that is told, and its Alert closes once it is raised", async () => {
  const heddle = await startWithAdmin();
  const { github, model, setPolicy, api, dm, db } = heddle;
  const budget = (tokens) => ({ budgets: { total: { day: { tokens } } } });
  await setPolicy(budget(10));
  const issue = await github.repo().issue({ body: "@heddle hello" });
  const { event } = await receiptFor(heddle, "hello");
  expect((await api(`GET /explain?event=${event.id}`)).receipts).toMatchObject([
    { result: { label: "Failed", why: expect.stringContaining("budget is used up") }, workers: [{ state: "failed" }] },
  ]);
  await issue.comment("@heddle why");
  await eventually(() => issue.answers[1]).toContain("budget is used up");
  await issue.comment("@heddle close task: Nothing");
  expect((await receiptFor(heddle, "close task")).result.label).toBe("Refused");

  await setPolicy({ ...budget(10), shadow: false });
  expect(await db.alert.findMany()).toMatchObject([{ state: "open" }]);
  await setPolicy(budget(5_000_000));
  await eventually(() => dm.answers.at(-1)).toMatch(/^Cleared: The budget "total" .* is used up/);

  model.script = () => http(429, { error: { code: "insufficient_quota", message: "No credit" } });
  await issue.comment("@heddle and now");
  await until(() => db.hold.count());
  expect((await receiptFor(heddle, "and now")).result.label).toBe("Waiting");
});

test("the chat follows a pause, a resume and a retry at once, and a retried Session stays its asker's", async () => {
  const heddle = await underPolicy();
  const { model, issue, db, idle } = heddle;
  const ada = await operationsOf(heddle);
  let work = never;
  model.script = delegating(() => work());
  await issue.comment("@heddle look into this", { by: "grace" });
  const { id, eventId } = await until(() => db.session.findFirst());
  const asked = async () => (await ada.activity.get({ id: eventId })).event;

  await ada.sessions.pause({ id });
  await eventually(() => issue.answers).toEqual([expect.stringContaining("This is paused")]);
  expect((await asked()).result.label).toBe("Paused");
  await ada.sessions.resume({ id });
  await eventually(() => issue.answers).toEqual([expect.stringContaining("I am on it")]);
  await ada.sessions.stop({ id });
  await eventually(() => issue.answers).toEqual([expect.stringContaining("stopped by ada")]);
  const ending = gate();
  work = () => ending.opened.then(() => "It was the cache.");
  await ada.sessions.retry({ id });
  await eventually(() => issue.answers.at(-1)).toContain("I am on it");
  expect(await db.session.findFirst()).toMatchObject({
    eventId,
    requester: "github:grace",
    trust: "trusted",
    steerers: ["github:ada"],
  });
  ending.open();
  await idle();
  expect(await asked()).toMatchObject({ result: { label: "Answered" }, sessions: [{ id }] });

  // New words make it a new request, whose Session the first still names.
  await ada.sessions.steer({ id, text: "And the index?" });
  expect(await asked()).toMatchObject({ result: { label: "Answered" }, sessions: [{ id }] });
});

test("each Session that loops has an Alert of its own, which admins are told of", async () => {
  const heddle = await startWithAdmin();
  const { github, model, db, dm, api } = heddle;
  async function read(id) {
    await runJob(heddle, `read ${id}`);
    await until(async () => (await db.lease.count({ where: { id: `read ${id}` } })) === 0);
  }
  model.script = delegating(async ({ called }) => {
    if (called.length % 4 === 0) await read((await db.session.findFirst({ where: { state: "running" } })).id);
    return tool("recall", { query: "cache" });
  });
  const repo = github.repo();
  await repo.issue({ body: "@heddle look into the cache" });
  const first = await until(() => db.alert.findFirst());
  await api(`POST /alerts/${first.id}/acknowledge`);
  await repo.issue({ body: "@heddle look into the index" });
  await eventually(() => dm.answers).toEqual(Array(2).fill(expect.stringContaining("round in circles")));
  expect(await db.alert.findMany({ orderBy: { createdAt: "asc" } })).toMatchObject([
    { state: "acknowledged", evidence: first.evidence },
    { state: "open" },
  ]);

  model.script = () => "It was the cache.";
  await (await operationsOf(heddle)).sessions.retry({ id: /ses_\w+/.exec(first.evidence)[0] });
  await heddle.idle();
  await runJob(heddle, "outside");
  await eventually(() => dm.answers.at(-1)).toMatch(/^Cleared/);
  expect(await db.alert.count({ where: { state: "open" } })).toBe(1);
});

test("the Alerts of a reply that has arrived after all, and of a budget whose day is over, close", async () => {
  const heddle = await underPolicy();
  const { github, issue, model, db, services, idle } = heddle;
  model.script = () => "Hello.";
  github.fail(/POST .*comments$/, { status: 422 });
  await issue.comment("@heddle hello");
  await idle();
  const today = new Date().toISOString().slice(0, 10);
  for (const period of ["2020-01-01", today, today.slice(0, 7)])
    await alertOfBudget(services, { budget: "total", period, ceiling: null }, "used up");
  async function countOpen() {
    await runJob(heddle, "outside");
    await idle();
    return db.alert.count({ where: { state: "open" } });
  }
  expect(await countOpen()).toBe(3);
  await db.effect.updateMany({ where: { state: "failed" }, data: { state: "sent" } });
  expect(await countOpen()).toBe(2);
});

test("a request that could not be admitted has failed, one whose reply waits says so, and a mended key closes its Alert", async () => {
  const heddle = await underPolicy();
  const { github, repo, model, db, idle } = heddle;
  github.fail(/GET .*grace.*permission/, { status: 422, times: Infinity });
  await repo.issue({ body: "@heddle unadmitted", by: "grace" });
  expect((await receiptFor(heddle, "unadmitted")).result.label).toBe("Failed");

  async function stateOfAlert() {
    await runJob(heddle, "outside");
    await idle();
    return (await db.alert.findFirst({ where: { title: { contains: "refused Heddle's key" } } })).state;
  }
  model.script = delegating(() => http(401));
  await repo.issue({ body: "@heddle look into it" }).then(idle);
  model.script = () => "The fast model works.";
  await repo.issue({ body: "@heddle a quick one" }).then(idle);
  expect(await stateOfAlert()).toBe("open");
  model.script = delegating(() => "Both work.");
  await repo.issue({ body: "@heddle look again" }).then(idle);
  expect(await stateOfAlert()).toBe("closed");

  github.fail(/POST .*comments$/, { status: 429, headers: { "retry-after": "600" } });
  await repo.issue({ body: "@heddle a late one" });
  expect((await receiptFor(heddle, "a late one")).result).toMatchObject({
    label: "Sending",
    why: expect.stringContaining("try again"),
  });
});

test("pins are whole in a prompt and crowd nothing out, and one too many is refused with the room left", async () => {
  const heddle = await setUp();
  const { github, calling, during, db, model } = heddle;
  const { memory } = await operationsOf(heddle);
  const repo = github.repo();
  const issue = await repo.issue();
  await calling(tool("remember", { text: "Releases freeze on Thursdays." }), () => issue.comment("@heddle remember"));
  const like = await db.memory.findFirst();
  const texts = [...Array(8).fill(185), 520, 900].map((length, index) => `Pin ${index} `.padEnd(length, "x"));
  await db.memory.createMany({ data: texts.map((text, index) => ({ ...like, id: `mem_${index}`, text })) });
  for (let index = 0; index < 9; index++) await memory.pin({ id: `mem_${index}`, pinned: true });

  model.script = () => "On Thursdays.";
  const [{ text }] = await during(() => repo.issue({ body: "@heddle when do releases freeze?" }));
  expect([...texts.slice(0, 9), like.text].filter((each) => !text.includes(each))).toEqual([]);

  const refusal = await memory.pin({ id: "mem_9", pinned: true }).catch(String);
  const left = Number(/room for (\d+) more characters, and this Memory has 900/.exec(refusal)[1]);
  await db.memory.update({ where: { id: "mem_9" }, data: { text: "y".repeat(left) } });
  await memory.pin({ id: "mem_9", pinned: true });
  await expect(memory.edit({ id: "mem_0", text: "z".repeat(400), topic: "", importance: 3 })).rejects.toThrow("room");
});

test("a level is that of all a person's accounts, and is refused where it would not take effect", async () => {
  const heddle = await underPolicy({ trust: { admins: ["github:grace"], untrusted: ["github:mallory"] } });
  const { people } = await operationsOf(heddle);
  await expect(people.setLevel({ account: "github:grace", level: "viewer" })).rejects.toThrow("The policy makes");
  await expect(people.setLevel({ account: "github:mallory", level: "viewer" })).rejects.toThrow("trust.untrusted");
  const data = ["github:olive", "github:olive2"].map((actor) => ({ actor, personId: "github:olive" }));
  await heddle.db.account.createMany({ data });
  await people.setLevel({ account: "github:olive", level: "operator" });
  await people.setLevel({ account: "github:olive2", level: "viewer" });
  expect(await heddle.db.levelGrant.findMany()).toMatchObject([{ level: "viewer" }]);
});

test("an MCP server that has stopped answering is not called connected", async () => {
  const stall = { until: Promise.resolve() };
  const { url, close } = await listen(async (request, response) => {
    await stall.until;
    if (request.method !== "POST") return response.writeHead(405).end();
    const [server, transport] = [new McpServer({ name: "shop", version: "1" }), new StreamableHTTPServerTransport({})];
    server.registerTool("stock", {}, () => ({ content: [] }));
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const path = join(createFolder(), "mcp.json");
  writeFileSync(path, JSON.stringify({ mcpServers: { shop: { url } } }));
  const heddle = await startHeddle({ HEDDLE_MCP_CONFIG: path });
  const { mcp } = await operationsOf(heddle);
  const state = async () => (await mcp.list()).servers[0].state;
  await eventually(state).toBe("connected");
  const page = await openConsole(heddle, "/settings/mcp");
  await page.getByText("connected", { exact: true }).waitFor();

  const held = gate();
  stall.until = held.opened;
  serversOf(heddle.services).running.get("shop").server.checkedAt -= 60_000;
  expect(await state()).toBe("connecting");
  await close();
  held.open();
  await eventually(state).toBe("unreachable");
  await page.reload();
  await page.getByText("unreachable", { exact: true }).waitFor();
});
