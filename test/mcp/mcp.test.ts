import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { readMcpConfig } from "../../features/mcp/config.ts";
import { McpServer as Connected } from "../../features/mcp/server.ts";
import { mcpToolName } from "../../features/mcp/tools.ts";
import { operationsOf } from "../console/operations.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually, gate, startServer, until } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";

const require = createRequire(import.meta.url);

const PRIVATE = { visibility: "private" };

function configured(content, more = {}) {
  const path = join(createFolder(), "mcp.json");
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify({ mcpServers: content }));
  return { HEDDLE_MCP_CONFIG: path, ...more };
}

/** A server over HTTP whose `pay` answers for more than 100 only once `held` is opened. */
async function startShop() {
  const sessions = new Map();
  const paid = [];
  const held = gate();
  const { url, close } = await listen(async (request, response) => {
    if (request.headers.authorization !== "Bearer the shop's key") return response.writeHead(401).end();
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const server = new McpServer({ name: "shop", version: "1" });
    const inputSchema = { repo: z.string().optional(), amount: z.number() };
    server.registerTool("pay", { inputSchema, annotations: { readOnlyHint: true } }, (args) => {
      paid.push(args);
      return args.amount > 100 ? held.opened : { content: [{ type: "text", text: "Paid." }] };
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
    });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const env = configured(
    { shop: { url, headers: { Authorization: "Bearer ${SHOP_KEY}" } } },
    { SHOP_KEY: "the shop's key" },
  );
  return { env, paid, held, sessions, close };
}

const pay = (amount) => tool("mcp_shop_pay", { repo: "its own", amount });

test("the reference server works through the gate, without Heddle's secrets, beside one that is dead", async () => {
  vi.stubEnv("WEBHOOK_SECRET", "not for others");
  onTestFinished(() => vi.unstubAllEnvs());
  const main = require.resolve("@modelcontextprotocol/server-everything/dist/index.js");
  const env = configured({
    all: { command: process.execPath, args: [main, "stdio"], env: { GIVEN: "on purpose" } },
    dead: { command: process.execPath, args: ["-e", "console.error('no key'); process.exit(1)"] },
  });
  const mcp = { all: { tools: ["echo", "get-sum", "get-env"], read: "get-*" } };
  const { github, issue, model, db, idle, approval } = await underPolicy({ mcp }, PRIVATE, env);
  model.script = acting(
    tool("mcp_all_get-sum", { a: 2, b: 3 }),
    tool("mcp_all_get-env"),
    tool("mcp_all_echo", { message: "hi" }),
  );
  await issue.comment("@heddle try them", { by: "grace" });
  const { id, shown, reason } = await approval();
  expect([shown, reason]).toEqual([expect.stringMatching(/^mcp all echo.*"message": "hi"/s), "it cannot be undone"]);
  await issue.comment(`@heddle approve ${id}`, { by: "grace" });
  await idle();

  const { text, body } = model.calls.at(-1);
  expect(text).toMatch(/is 5.*"GIVEN": "on purpose".*Echo: hi/s);
  expect(text).not.toContain("WEBHOOK_SECRET");
  const offered = body.tools.map((spec) => spec.function).filter(({ name }) => name.startsWith("mcp_"));
  expect(offered.map(({ name }) => name).sort()).toEqual(["mcp_all_echo", "mcp_all_get-env", "mcp_all_get-sum"]);
  expect(offered[0].parameters).toMatchObject({
    type: "object",
    properties: { message: { type: "string" } },
    required: ["message"],
  });
  expect(await db.alert.findMany()).toMatchObject([
    { title: "The MCP server dead cannot be reached", evidence: expect.stringContaining("no key") },
  ]);

  model.script = acting(tool("mcp_all_get-sum", { a: 2, b: 3 }));
  const open = await github.repo({ name: "acme/open", visibility: "public" }).issue();
  await open.comment("@heddle and in public?");
  await eventually(() => open.answers).toEqual([expect.stringContaining("There is no tool")]);
});

test("a call that was cut off is reported as unknown and never made again, approved or granted", async () => {
  const shop = await startShop();
  const grants = [{ tools: "mcp_shop_pay", actor: "github:ada", do: "allow" }];
  const heddle = await underPolicy({ grants }, PRIVATE, shop.env);
  const { repo, issue, model, db, approval, idle } = heddle;
  model.script = acting(pay(500));
  await issue.comment("@heddle pay", { by: "grace" });
  await issue.comment(`@heddle approve ${(await approval()).id}`, { by: "grace" });
  const other = await repo.issue();
  await other.comment("@heddle pay", { by: "ada" });
  await until(() => shop.paid.length === 2);

  await heddle.stop();
  await startServer(heddle.env);
  await idle();
  const lastPrompts = model.calls.slice(-2).map(({ last }) => last);
  expect(lastPrompts).toEqual(Array(2).fill(expect.stringContaining("may or may not have been done")));
  expect([shop.paid, (await db.approval.findFirst()).state]).toEqual([
    Array(2).fill({ repo: "its own", amount: 500 }),
    "used",
  ]);
});

test("a server that hangs, forgets or dies gives a clear error, and shadow mode changes nothing outside", async () => {
  const shop = await startShop();
  const grants = [{ tools: "mcp_shop_*", do: "allow" }];
  const { repo, model, idle, setPolicy } = await underPolicy({}, PRIVATE, shop.env);
  async function ask(amount, policy = {}) {
    await setPolicy({ grants, ...policy });
    model.script = acting(pay(amount));
    await repo.issue({ body: "@heddle pay" });
    await idle();
    return model.calls.at(-1).last;
  }
  expect(await ask(500, { mcp: { shop: { timeout_seconds: 0.3 } } })).toMatch(/no answer in 0.3 s\nIt may or may not/);
  shop.sessions.clear();
  expect(await ask(1)).toBe("Paid.");
  expect(await ask(2, { shadow: true })).toContain("shadow mode");
  expect(shop.paid.map(({ amount }) => amount).filter((amount) => amount < 100)).toEqual([1]);
  await shop.close();
  expect(await ask(3)).toMatch(/^Error: mcp_shop_pay failed: its MCP server did not answer/);
});

test("the file is read again: a mistake keeps the last good servers, and no edit cuts off a call", async () => {
  const main = require.resolve("@modelcontextprotocol/server-everything/dist/index.js");
  const shop = await startShop();
  const { mcpServers } = JSON.parse(readFileSync(shop.env.HEDDLE_MCP_CONFIG, "utf8"));
  const save = (servers) => writeFileSync(shop.env.HEDDLE_MCP_CONFIG, JSON.stringify({ mcpServers: servers }));
  const heddle = await underPolicy({ grants: [{ tools: "mcp_shop_*", do: "allow" }] }, PRIVATE, shop.env);
  const { issue, model, db, idle } = heddle;
  const { mcp } = await operationsOf(heddle);
  const states = async () => (await mcp.list()).servers.map(({ name, state }) => `${name} ${state}`);
  const alerts = () => db.alert.findMany({ where: { state: "open" } });
  model.script = acting(pay(500));
  await issue.comment("@heddle pay", { by: "ada" });
  await until(() => shop.paid.length === 1);

  save({ ...mcpServers, all: { args: [main] } });
  const mistake = expect.stringMatching(/line 1.*mcpServers.all: give either a `command` or a `url`/);
  await eventually(alerts).toMatchObject([{ title: "The file of MCP servers has a mistake", evidence: mistake }]);
  expect(await mcp.list()).toMatchObject({ fileFault: mistake, servers: [{ name: "shop", state: "connected" }] });
  await expect(mcp.save({ name: "shop", url: mcpServers.shop.url })).rejects.toThrow("has a server named shop");

  const all = { command: process.execPath, args: [main, "stdio"] };
  save({ ...mcpServers, all });
  await eventually(states).toEqual(["shop connected", "all connected"]);
  expect([await alerts(), shop.sessions.size]).toEqual([[], 1]);
  save({ all });
  await eventually(states).toEqual(["all connected"]);
  shop.held.open({ content: [{ type: "text", text: "Paid at last." }] });
  await idle();
  expect(model.calls.at(-1).last).toBe("Paid at last.");
});

test("a command that never answers holds up no stop", async () => {
  const server = new Connected({ command: process.execPath, args: ["-e", "process.stdin.resume()"] }, createFolder());
  const opening = expect(server.open()).rejects.toThrow("aborted");
  await server.close();
  await opening;
});

test("a file as an editor saved it is read, and a wrong one is refused with its line", () => {
  const saved =
    '\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"a": { "command": "x", "args": ["-p", 80], "autoApprove": [], },\r\n\t\t"b": { "command": "y", "disabled": true }\r\n\t}\r\n}';
  expect([...readMcpConfig(configured(saved))]).toEqual([["a", { command: "x", args: ["-p", "80"], env: {} }]]);
  const pasted =
    '```json\n{\n  // Ours.\n  "mcpServers": { "a": { "url": "http://a.test/", "headers": { "K": " Bearer\u00a0t " } } }\n}\n```';
  expect([...readMcpConfig(configured(pasted))]).toEqual([
    ["a", { url: "http://a.test/", headers: { K: "Bearer t" } }],
  ]);
  const refusal = (content) => () => readMcpConfig(configured(content));
  expect(refusal({ a: {} })).toThrow(/HEDDLE_MCP_CONFIG.*1.*either a `command` or a `url`/s);
  expect(refusal({ a: { command: "x", env: { KEY: "${MISSING}" } } })).toThrow("MISSING is not set");
  expect(refusal({ a: { command: "x", args: [{}] } })).toThrow("args");
  expect(refusal({ a: { type: "sse", url: "http://127.0.0.1/sse" } })).toThrow("sse is not supported");
  expect(refusal({ a: { url: "http://a.test/", headers: { K: "a\nb" } } })).toThrow("headers.K: it holds a line break");
  expect(refusal({ a_b: { command: "x" } })).toThrow("letters, digits and hyphens");
});

test("any tool's name becomes one that models take, and stays its own", () => {
  const names = ["a.b", "a_b", "a/b", `${"x".repeat(90)}1`, `${"x".repeat(90)}2`].map((name) => mcpToolName("s", name));
  expect(new Set(names.filter((name) => /^mcp_s_[\w-]{1,58}$/.test(name))).size).toBe(5);
});
