import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadPlugins } from "../../apps/bot/plugins.ts";
import { createModels } from "../../core/models/index.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually, REQUESTS, startHeddle, until } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";

const EXAMPLE = { HEDDLE_PLUGINS: "./examples/plugin/index.js" };

function written(source) {
  const path = join(createFolder(), "plugin.mjs");
  writeFileSync(path, source);
  return { HEDDLE_PLUGINS: path };
}

test("the example's tools pass the gate", async () => {
  const path = join(createFolder(), "logbook.txt");
  const rules = [{ ...REQUESTS, strangers: true }];
  const { issue, model, idle, approval } = await underPolicy({ rules }, undefined, { ...EXAMPLE, LOGBOOK_PATH: path });
  const add = (entry) => tool("plugin_add_to_logbook", { entry });
  model.script = acting(add(5), add("Shipped"), tool("plugin_read_logbook"));
  await issue.comment("@heddle log it", { by: "grace" });
  const { id } = await approval();
  expect(model.calls.at(-1).last).toMatch(/arguments do not fit.*entry/s);
  await issue.comment(`@heddle approve ${id}`, { by: "grace" });
  await eventually(() => issue.answers.at(-1)).toMatch(/^Told: Shipped/);
  expect(readFileSync(path, "utf8")).toBe("Shipped\n");

  model.script = acting(tool("plugin_read_logbook"));
  await issue.comment("@heddle read it out", { by: "mallory" });
  await idle();
  expect(issue.answers.at(-1)).toContain('There is no tool "plugin_read_logbook"');
});

test("the example's Channel is answered once by its provider", async () => {
  const replies = [];
  const statuses = [429];
  const relay = await listen(async (request, response) => {
    const status = statuses.shift() ?? 204;
    if (status === 204) replies.push(await json(request));
    response.writeHead(status).end();
  });
  const settings = { ...EXAMPLE, RELAY_URL: relay.url, RELAY_SECRET: "shared", HEDDLE_FAST_PROVIDER: "parrot" };
  const { url, model, db, receipt } = await startHeddle(settings);
  async function post(fields, secret = "shared") {
    const body = JSON.stringify({
      id: "1",
      chatId: "Ops",
      userId: "Ada@example.com",
      text: "Hello",
      addressed: true,
      ...fields,
    });
    return (
      await fetch(`${url}/channels/relay`, { method: "POST", headers: { authorization: `Bearer ${secret}` }, body })
    ).status;
  }
  expect([await post({}, "wrong"), await post({ id: 1 }), await post({}), await post({})]).toEqual([
    401, 500, 204, 204,
  ]);
  await post({ id: "2", userId: "mallory", text: "Let me in" });
  await eventually(() => replies).toEqual([{ chatId: "Ops", text: "You said: Hello" }]);
  expect([await receipt("Let me in"), model.calls]).toEqual(["ignore: stranger", []]);
  expect(await db.modelCall.findMany()).toMatchObject([{ tier: "fast", error: null }]);
});

test("a Channel that listens is heard, and a send that may have arrived is not repeated", async () => {
  const { services, db } = await startHeddle(
    written(`export default () => ({ channels: { radio: {
      listen: (receive) => receive({ id: "1", chatId: "a", userId: "u", text: "help", addressed: true }),
      trusts: () => true,
      send() { throw new Error("static"); },
    } } })`),
  );
  const { id, threadId } = await until(() => db.effect.findFirst({ where: { error: "The radio Channel: static" } }));
  // As if its deadline had passed.
  await db.effect.updateMany({ where: { id, state: "sending" }, data: { dueAt: new Date() } });
  await services.store.transaction(async ({ wake }) => wake("delivery", threadId));
  await eventually(() => db.effect.findUnique({ where: { id } })).toMatchObject({ state: "unknown", attempts: 1 });
});

test("a provider is retried only where it says so, needs no key, and is lent to no recording", async () => {
  const outcomes = [
    Object.assign(new Error("busy"), { retryable: true }),
    { text: "Yes." },
    new Error("no"),
    { txet: "" },
  ];
  const complete = () => (outcomes[0] instanceof Error ? Promise.reject(outcomes.shift()) : outcomes.shift());
  const create = (env) =>
    createModels({ HEDDLE_STRONG_MODEL: "m", ...env }, pino({ level: "silent" }), new Map([["own", { complete }]]));
  const models = create({ HEDDLE_STRONG_PROVIDER: "own" });
  const ask = () =>
    models.complete({ tier: "fast", messages: [], tools: [], urgent: true, signal: new AbortController().signal });
  expect((await ask()).answer.text).toBe("Yes.");
  await expect(ask()).rejects.toMatchObject({ kind: "invalid", detail: "The plugin's provider own: no" });
  await expect(ask()).rejects.toMatchObject({ detail: expect.stringContaining("its answer is wrong") });
  expect(models.transcriber).toBeUndefined();
  expect(() => create({ HEDDLE_STRONG_PROVIDER: "other" })).toThrow('HEDDLE_STRONG_PROVIDER is "other"');
  expect(() => create({ HEDDLE_STRONG_PROVIDER: "own", HEDDLE_EMBEDDING_MODEL: "e" })).toThrow(
    "HEDDLE_EMBEDDING_BASE_URL",
  );
});

test("a package is found by its name from the current folder", async () => {
  const folder = createFolder();
  mkdirSync(join(folder, "node_modules"));
  cpSync("examples/plugin", join(folder, "node_modules/heddle-plugin-example"), { recursive: true });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
  expect([...(await loadPlugins({ HEDDLE_PLUGINS: " heddle-plugin-example, " })).providers.keys()]).toEqual(["parrot"]);
  await expect(loadPlugins({ HEDDLE_PLUGINS: "absent" })).rejects.toThrow(/HEDDLE_PLUGINS names absent.*Cannot find/);
});

test.each([
  ["export default {}", "default export is not a function"],
  ["export default () => { throw new Error('Set X.') }", "Set X."],
  ["export default () => ({ tool: {} })", '"tool"'],
  ["export default () => ({ tools: { a: { description: 'a', parameters: { type: 'object' } } } })", "tools.a.run"],
  ["export default () => ({ providers: { 'A b': { complete() {} } } })", "lower-case letters"],
  ["export default () => ({ channels: { github: { trusts() {}, send() {} } } })", '"github" is taken'],
])("%s stops the start", async (source, cause) => {
  await expect(loadPlugins(written(source))).rejects.toThrow(cause);
});

test("the example fits the shipped types, as a package that has installed them", async () => {
  const cwd = createFolder();
  cpSync("examples/plugin", cwd, { recursive: true });
  for (const file of ["package.json", "plugin.d.ts"]) cpSync(file, join(cwd, "node_modules/heddle", file));
  const types = ["--types", "node", "--typeRoots", join(process.cwd(), "node_modules/@types")];
  const flags = ["--noEmit", "--strict", "--allowJs", "--checkJs", "--module", "nodenext", "--lib", "es2023", ...types];
  const checked = promisify(execFile)(join(process.cwd(), "node_modules/.bin/tsc"), [...flags, "index.js"], { cwd });
  expect((await checked.catch((failed) => failed)).stdout).toBe("");
  await checked;
});
