import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { storeSettings } from "../../apps/bot/connections/stored.ts";
import { checkSpelling } from "../../apps/bot/doctor/spelling.ts";
import { ensureSecret } from "../../core/config/secret.ts";
import { connect } from "../../core/database/client.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { commandOf } from "../support/api.ts";
import { findFreePort } from "../support/free-port.ts";
import { startGitHub } from "../support/github/index.ts";
import { http, startModel, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase, createRedis, query } from "../support/servers.ts";
import { startSlack } from "../support/slack/index.ts";
import { startTelegram } from "../support/telegram/index.ts";
import { doctor } from "./setup.ts";

await ensureBuild();

const PUBLIC = { HEDDLE_PUBLIC_URL: "https://heddle.example.com" };
const ALWAYS = { times: Infinity };

const faults = async (section, env) => (await doctor(section, env)).filter((line) => /^(warn|fail)/.test(line));
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

const codesIn = (text) => (text.match(/\d{6}/g) ?? []).join(" ");
const able = ({ tools, called, last }) =>
  tools.length > 0 && called.length === 0 ? tool(tools[0], { ticket: Number(codesIn(last)) }) : codesIn(last);

test("metrics that are closed for want of a token are named, with the fix", async () => {
  const metrics = async (env) => (await doctor("settings", env)).filter((line) => line.includes(" metrics:"));
  expect(await metrics(PUBLIC)).toEqual(like(/^off .*HEDDLE_PUBLIC_URL is set.*Set HEDDLE_METRICS_TOKEN/));
  expect(await metrics({ ...PUBLIC, HEDDLE_METRICS_TOKEN: "short" })).toEqual(like(/^fail .*16 characters/));
  expect(await metrics({ ...PUBLIC, HEDDLE_METRICS_TOKEN: "a-token-for-prometheus" })).toEqual([]);
  expect(await metrics({})).toEqual([]);
});

test("a model is tried for its key, its tool calls and a window that is cut in silence", async () => {
  const model = await startModel();
  const env = { ...model.env, HEDDLE_FAST_MODEL: "" };
  const withScript = (script) => {
    model.script = script;
    return faults("model", env);
  };
  model.script = able;
  expect(await doctor("model", model.env)).toEqual(
    like(/^ok strong tools/, /^ok strong window/, /^ok fast tools/, /^ok fast window/),
  );

  expect(await withScript(({ last }) => codesIn(last))).toEqual(like(/^fail strong tools: .*did not call.*--jinja/));
  expect(await withScript((call) => (call.tools.length > 0 ? tool(call.tools[0], "{ticket") : able(call)))).toEqual(
    like(/wrong arguments/),
  );
  expect(await withScript((call) => (call.called.length > 0 ? "No idea." : able(call)))).toEqual(
    like(/^fail .*did not use the result/),
  );
  const cutting = (call) => {
    if (call.tools.length > 0) return able(call);
    const message = { role: "assistant", content: codesIn(call.last.slice(-16_000)) };
    return http(200, {
      choices: [{ message, finish_reason: "stop" }],
      usage: { prompt_tokens: 4096, completion_tokens: 3 },
    });
  };
  expect(await withScript(cutting)).toEqual(
    like(/^fail strong window: .*given 4,096.*OLLAMA_CONTEXT_LENGTH.*HEDDLE_STRONG_CONTEXT_TOKENS/),
  );
  const refused = await withScript(() => http(401, { error: { message: `Bad key ${model.env.OPENAI_API_KEY}` } }));
  expect(refused).toEqual(like(/^fail strong: .*\[redacted\].*Check OPENAI_API_KEY/));
  expect(await withScript(() => http(401, { error: { message: "Sign in.\n" } }))).toEqual(like(/Sign in\. Check/));
  expect(await faults("model", { OPENAI_API_KEY: "k" })).toEqual(
    like(/^fail settings: OPENAI_API_KEY is set, but no model/),
  );
});

test("the App is held against app.yml, its installations and its deliveries", async () => {
  const github = await startGitHub();
  const env = { ...github.env, ...PUBLIC };
  const { default_permissions: permissions, default_events: events } = parse(readFileSync("app.yml", "utf8"));
  const delivery = (guid, code) => ({
    guid,
    delivered_at: "2027-01-04T10:00:00Z",
    status: `Status ${code}`,
    status_code: code,
  });
  const sound = {
    "": {
      slug: "heddle",
      owner: { login: "acme", type: "Organization" },
      html_url: "/apps/heddle",
      permissions,
      events,
    },
    "/installations": [{ account: { login: "acme" }, html_url: "/installations/1", permissions, events }],
    "/hook/config": { url: "https://heddle.example.com/api/github/webhooks", content_type: "json", secret: "********" },
    "/hook/deliveries": [delivery("a", 200), delivery("a", 502)],
  };
  let bodies = sound;
  for (const path of Object.keys(sound))
    github.intercept(new RegExp(`^GET /app${path}$`), () => ({ body: bodies[path] }), ALWAYS);
  const given = (changes, more?) => {
    bodies = { ...sound, ...changes };
    return faults("github", { ...env, ...more });
  };

  expect(await given({})).toEqual([]);
  const less = {
    permissions: { ...permissions, contents: "read" },
    events: events.filter((name) => name !== "issue_comment"),
  };
  expect(await given({ "": { ...sound[""], ...less } })).toEqual(
    like(
      /^warn permissions: .*contents \(write\).*organizations\/acme\/settings\/apps\/heddle\/permissions/,
      /^fail events: .*issue_comment/,
    ),
  );
  expect(await given({ "": { ...sound[""], events: [] }, "/hook/config": {} }, { WEBHOOK_SECRET: "" })).toEqual([]);
  expect(await given({ "/installations": [{ ...sound["/installations"][0], ...less }] })).toEqual(
    like(/acme has not accepted contents/),
  );
  const { discussions: _, members: __, ...older } = permissions;
  const personal = { ...sound["/installations"][0], account: { login: "ada", type: "User" }, permissions: older };
  expect(await given({ "/installations": [personal] })).toEqual(
    like(/^warn .*ada has not accepted discussions \(write\)\..*\/installations\/1/),
  );
  expect(await given({ "/installations": [] })).toEqual(like(/^fail .*apps\/heddle\/installations\/new/));
  expect(await given({ "/hook/config": { url: "https://old.example.com/hook" } })).toEqual(
    like(/^fail .*signs no/, /^warn .*old.example.com/),
  );
  expect(await given({ "/hook/deliveries": [delivery("b", 401), delivery("a", 200)] })).toEqual(
    like(/^fail deliveries: .*WEBHOOK_SECRET/),
  );
  expect(await given({ "/hook/deliveries": [delivery("b", 200), delivery("a", 502)] })).toEqual(
    like(/^warn .*1 of the latest 2/),
  );
  expect(github.count(/^(?!GET)/)).toBe(0);
});

test("Slack's scopes are held against the manifest, and the app-level token is tried", async () => {
  const slack = await startSlack({ socketMode: true });
  const all = parse(readFileSync("slack-manifest.yml", "utf8")).oauth_config.scopes.bot;
  const without = (scope, env?) => {
    const headers = { "x-oauth-scopes": all.filter((each) => each !== scope).join() };
    slack.intercept("auth.test", () => ({ headers, body: { ok: true, user: "heddle", team: "Acme" } }));
    return faults("slack", { ...slack.env, ...env });
  };
  expect(await without("nothing")).toEqual([]);
  expect(await without("files:read")).toEqual(like(/^warn scopes: .*files:read.*reinstall/));
  expect(await without("chat:write", { SLACK_APP_TOKEN: "xapp-wrong" })).toEqual(
    like(/^fail scopes: .*chat:write/, /^fail socket: .*connections:write/),
  );
});

test("Telegram's privacy mode and webhook are checked, and no update is taken", async () => {
  const telegram = await startTelegram();
  const hooked = { TELEGRAM_WEBHOOK_SECRET: "secret", ...PUBLIC };
  const url = "https://heddle.example.com/telegram/webhook";
  const given = (info, env?) => {
    telegram.intercept("getWebhookInfo", () => ({
      body: { ok: true, result: { url: "", pending_update_count: 0, ...info } },
    }));
    return faults("telegram", { ...telegram.env, ...env });
  };
  expect(await given({})).toEqual([]);
  expect(await given({ url: "https://other.example.com/hush" })).toEqual(
    like(/^fail webhook: A webhook at other.example.com takes/),
  );
  expect(await given({ url, last_error_message: "Connection refused" }, hooked)).toEqual([]);
  expect(await given({ url, last_error_message: "Connection refused", pending_update_count: 3 }, hooked)).toEqual(
    like(/^fail .*Connection refused/),
  );
  telegram.privacyMode = true;
  expect(await given({})).toEqual(like(/^warn privacy: .*\/setprivacy/));
  expect(telegram.count("getUpdates")).toBe(0);
});

test("the database is checked, and settings from the console are read from it", async () => {
  const [DATABASE_URL, telegram] = await Promise.all([createDatabase(), startTelegram()]);
  const env = {
    DATABASE_URL,
    HEDDLE_SECRET_KEY: "k".repeat(32),
    TELEGRAM_API_URL: telegram.url,
    HEDDLE_ADMINS: "github:ada",
  };
  const db = connect(DATABASE_URL, console);
  const edit = { name: "telegram", values: { TELEGRAM_BOT_TOKEN: telegram.token }, author: "github:ada" };
  await db.$transaction((tx) => storeSettings(tx, ensureSecret({ secretKey: env.HEDDLE_SECRET_KEY, home: "" }), edit));
  await db.pause.create({ data: { author: "github:ada" } }).finally(() => db.$disconnect());

  expect((await doctor("telegram", env))[0]).toMatch(/^ok token/);
  expect(await faults("settings", { ...env, HEDDLE_SECRET_KEY: "x".repeat(32) })).toEqual(
    like(/^fail stored telegram: .*another secret key/),
  );
  expect(await doctor("server", env)).toEqual(like(/^off processes/, /^warn pause: .*heddle resume/));

  await query(DATABASE_URL, "INSERT INTO _heddle_migrations VALUES ('99990101000000_later')");
  expect(await faults("database", env)).toContainEqual(expect.stringMatching(/^fail schema: .*newer Heddle/));
  const closed = `127.0.0.1:${await findFreePort()}`;
  expect(
    await faults("database", { DATABASE_URL: `postgresql://a:hush@${closed}/a`, REDIS_URL: `redis://${closed}` }),
  ).toEqual(like(/^fail postgres: DATABASE_URL gives no connection/, /^fail redis: .*ECONNREFUSED.*REDIS_URL/));
});

test("an admin who is named only in the policy counts", async () => {
  const env = { DATABASE_URL: await createDatabase(), HEDDLE_SECRET_KEY: "k".repeat(32) };
  expect(await faults("settings", env)).toEqual(like(/^warn admins: No admin/));
  const db = connect(env.DATABASE_URL, console);
  const data = { version: 1, source: "rules: []\ntrust: { admins: [github:ada] }", author: "cli:ada" };
  await db.policyVersion.create({ data }).finally(() => db.$disconnect());
  expect(await faults("settings", env)).toEqual([]);
});

test("a data folder that cannot be made is a failure", async () => {
  const file = join(createFolder(), "file");
  writeFileSync(file, "");
  for (const HEDDLE_HOME of [file, join(file, "home")])
    expect(await faults("database", { HEDDLE_HOME })).toEqual(like(/^fail postgres: .*ENOTDIR.*Set HEDDLE_HOME/));
});

test.runIf(process.getuid() === 0)("as root, so is one that the database's user could not reach", async () => {
  const closed = join(createFolder(), "closed");
  mkdirSync(closed, 0o700);
  expect(await faults("database", { HEDDLE_HOME: join(closed, "new/home") })).toEqual(like(/only root can enter/));
  expect(readdirSync(closed)).toEqual([]);
  // A start opens the data folder itself.
  expect(await doctor("database", { HEDDLE_HOME: closed })).toContainEqual(expect.stringContaining("first start will"));
});

test("a port that another program holds is found before a start", async () => {
  const PORT = new URL((await startModel()).env.OPENAI_BASE_URL).port;
  expect(await faults("server", { PORT })).toEqual(like(/^warn port: PORT \d+ is taken/));
  expect(await faults("server", { PORT: String(await findFreePort()) })).toEqual([]);
});

test("a slip in a setting's name is noticed, and a setting that is real or another program's is not", () => {
  const fixes = (...names) => checkSpelling(names).map(({ fix }) => fix.match(/[A-Z_]{4,}/)[0]);
  expect(fixes("HEDDLE_STRONG_MODLE", "openai_api_key", "SLACK_BOTTOKEN", "HEDDLE_ADMIN")).toEqual([
    "HEDDLE_STRONG_MODEL",
    "OPENAI_API_KEY",
    "SLACK_BOT_TOKEN",
    "HEDDLE_ADMINS",
  ]);
  const real = readFileSync("test/release/0.1.0/surface.txt", "utf8").match(/(?<=^setting ).+/gm);
  expect(fixes(...real, "HOME", "POSTGRES_PASSWORD", "HEDDLE_JIRA_TOKEN")).toEqual([]);
});

test("Redis is asked how it evicts", async () => {
  expect(await doctor("database", { REDIS_URL: await createRedis() })).toContainEqual(
    expect.stringMatching(/^ok redis: Redis \d/),
  );
});

test("the command's exit code follows its findings", { timeout: 600_000 }, async () => {
  const run = (args, env?) => {
    const heddle = commandOf({ HEDDLE_HOME: join(createFolder(), "home"), PATH: process.env.PATH, ...env });
    writeFileSync(join(heddle.cwd, ".env"), "LOG_LEVEL=info\nHEDDLE_ADMIN=github:ada\n", { mode: 0o600 });
    return heddle(args);
  };
  const [fresh, strict, wrong, bare] = await Promise.all([
    run("doctor"),
    run("doctor settings --strict", { LOG_LEVEL: "warn" }),
    run("doctor --json", { PORT: "eighty" }),
    run("doctor sandbox", { PATH: createFolder() }),
  ]);
  expect(fresh).toMatchObject({
    code: 0,
    out: expect.stringMatching(/WARN {2}No model is set.*\n +Fix: Set HEDDLE_STRONG_MODEL/),
  });
  expect(strict).toMatchObject({ code: 1, out: expect.stringContaining("overrides what .env says of LOG_LEVEL") });
  expect(strict.out).toContain("If you mean HEDDLE_ADMINS");
  expect([wrong.code, JSON.parse(wrong.out)]).toMatchObject([
    1,
    { ok: false, checks: [{ section: "settings", status: "fail" }] },
  ]);
  expect(bare).toMatchObject({
    code: 1,
    out: expect.stringMatching(/FAIL {2}git is not.*WARN.*bubblewrap is not installed/s),
  });
});
