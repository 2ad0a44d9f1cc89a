import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { beforeAll, expect, test, vi } from "vitest";
import { run } from "../../apps/bot/commands/index.ts";
import { storedModel } from "../../apps/bot/commands/stored-model.ts";
import { storeSettings } from "../../apps/bot/connections/stored.ts";
import { readSecret } from "../../core/config/secret.ts";
import { terminalActor } from "../../core/people/actors.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { clientOf, commandOf, startApi } from "../support/api.ts";
import { acting } from "../support/authority.ts";
import { http, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase, query } from "../support/servers.ts";

beforeAll(ensureBuild);

const failure = (words, code = 1) => ({ code, out: "", err: expect.stringContaining(words) });

/** As `commandOf`, but in this process, which saves loading Heddle for each. So run one at a time. */
function inProcess(env) {
  const cwd = createFolder();
  async function heddle(args, input = "") {
    const said = { out: "", err: "" };
    const before = process.cwd();
    for (const [key, stream, method] of [
      ["out", process.stdout, "log"],
      ["err", process.stderr, "error"],
    ]) {
      vi.spyOn(stream, "write").mockImplementation((text) => Boolean((said[key] += text)));
      vi.spyOn(console, method).mockImplementation((text) => stream.write(`${text}\n`));
    }
    vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(input)]));
    for (const [name, value] of Object.entries({ HEDDLE_HOME: cwd, DATABASE_URL: "", HEDDLE_API_TOKEN: "", ...env }))
      vi.stubEnv(name, value);
    process.chdir(cwd);
    try {
      await run(typeof args === "string" ? args.split(" ") : args);
      return { code: process.exitCode ?? 0, ...said };
    } finally {
      process.exitCode = undefined;
      process.chdir(before);
      vi.unstubAllEnvs();
      vi.restoreAllMocks();
    }
  }
  return Object.assign(heddle, { cwd });
}

async function start() {
  const api = await startApi();
  const heddle = inProcess({ HEDDLE_HOME: api.env.HEDDLE_HOME, DATABASE_URL: api.env.DATABASE_URL });
  return { ...api, heddle, inFolder: (...parts) => join(heddle.cwd, ...parts) };
}

test("a command says when it is misused, or when there is no database to work on", async () => {
  const stopped = inProcess({});
  const unmigrated = inProcess({ DATABASE_URL: await createDatabase("TEMPLATE template0") });
  expect(await stopped("budgets")).toEqual(failure("Heddle is not running"));
  expect(await stopped("chat hi")).toEqual(failure("Heddle is not running"));
  expect(await unmigrated("pause")).toEqual(failure("not migrated"));
  expect(await stopped("policy show x")).toEqual(failure("whole number", 2));
  expect(await stopped("runner")).toEqual(failure("Give the server's address", 2));
  expect(await stopped("polcy")).toEqual(failure("Did you mean policy?", 2));
});

test("a database that a newer Heddle has migrated is refused, and left as it is", async () => {
  const DATABASE_URL = await createDatabase();
  await query(DATABASE_URL, "INSERT INTO _heddle_migrations VALUES ('99990101000000_later')");
  const refusal = failure("migrated by a newer Heddle: this one does not know 99990101000000_later");
  expect(await inProcess({ DATABASE_URL })("pause")).toEqual(refusal);
  expect(await commandOf({ DATABASE_URL, HEDDLE_HOME: createFolder(), PORT: "0" })("start")).toEqual(refusal);
  expect(await query(DATABASE_URL, 'SELECT FROM "Pause" UNION ALL SELECT FROM "RoleVersion"')).toEqual([]);
});

test("each command that only looks prints JSON on request, and words otherwise", async () => {
  const { heddle } = await start();
  const lines = [
    "ahead",
    "alerts",
    "approvals",
    "budgets",
    "findings",
    "login",
    "mcp",
    "pair --list",
    "policy history",
  ];
  for (const line of [...lines, "role", "runner list", "schedules", "token", "workflow"]) {
    expect(await heddle(line), line).toEqual({ code: 0, out: expect.stringMatching(/^[A-Z]/), err: "" });
    expect(JSON.parse((await heddle(`${line} --json`)).out), line).toBeTypeOf("object");
  }
});

test("what waits and what is scheduled can be seen and answered while a plugin is broken", async () => {
  const { env } = await start();
  const heddle = inProcess({ ...env, HEDDLE_PLUGINS: "./missing.js" });
  expect(await heddle("role reset coder")).toEqual(failure("missing.js"));
  expect(await heddle("approvals")).toMatchObject({ code: 0, out: "Nothing waits for a decision.\n" });
  expect(await heddle("schedules")).toMatchObject({ code: 0, out: "Nothing is scheduled.\n" });
  for (const line of ["approvals answer dbt_0 Yes", "approvals pass dbt_0"])
    expect(await heddle(line)).toEqual(failure("dbt_0"));
});

test("a review takes the model from the console, unless the environment says anything of one", async () => {
  const { env, services } = await start();
  const { HEDDLE_HOME, DATABASE_URL } = env;
  const values = { OPENAI_BASE_URL: env.OPENAI_BASE_URL, OPENAI_API_KEY: "sk-stored", HEDDLE_STRONG_MODEL: "stored" };
  const secret = readSecret({ home: HEDDLE_HOME });
  await services.store.transaction(({ db }) => storeSettings(db, secret, { name: "model", values, author: "test" }));
  expect(await storedModel({ HEDDLE_HOME, DATABASE_URL })).toEqual(values);
  expect(await storedModel({ HEDDLE_HOME, DATABASE_URL, OPENAI_BASE_URL: "http://127.0.0.1:1/v1" })).toEqual({});
  expect(await storedModel({ HEDDLE_HOME: createFolder(), DATABASE_URL: "mysql://another/program" })).toEqual({});
});

test("the policy and Roles go out to files and back, and an export of that is checked offline", async () => {
  const { heddle, inFolder, db } = await start();
  const { out: policy } = await heddle("policy show");
  await heddle("role export roles");
  writeFileSync(inFolder("bad.yml"), "rules:\n  - name: a\n    doo: ignore\n");
  const skill = inFolder("roles/assistant/SKILL.md");
  writeFileSync(skill, `\uFEFF${readFileSync(skill, "utf8")}Be brief.\n`.replaceAll("\n", "\r\n"));
  mkdirSync(inFolder("roles/zebra"));
  const zebra = (tools) => `---\nname: zebra\ndescription: Stripes.\nallowed-tools: ${tools}\n---\nCount them.\n`;
  writeFileSync(inFolder("roles/zebra/SKILL.md"), zebra("read_fiel"));
  expect([
    await heddle("policy set bad.yml"),
    await heddle("role import roles"),
    await heddle("role export roles"),
  ]).toEqual([
    failure('bad.yml:3:5: rules[0]: there is no key "doo". Did you mean "do"?'),
    failure("roles/zebra/SKILL.md:4:16: "),
    failure("never imported"),
  ]);
  expect(await db.roleVersion.count({ where: { author: terminalActor() } })).toBe(0);

  writeFileSync(inFolder("roles/zebra/SKILL.md"), zebra("read_file"));
  const saved = await heddle("policy set -", `${policy}shadow: true\n`);
  const imported = await heddle("role import roles");
  expect(saved).toEqual({ code: 0, out: "Version 1 is in force.\n", err: "" });
  expect(imported.out).toMatch(/^assistant: saved as version 2\n.*reviewer: unchanged.*zebra: saved as version 1\n$/s);
  const history = await heddle("policy history --json");
  const diff = await heddle("role diff assistant");
  const exported = await heddle("audit export");
  expect(JSON.parse(history.out)).toMatchObject([{ version: 1, author: terminalActor() }]);
  expect(diff.out.match(/^[+-]\w.*/gm)).toEqual(["+Be brief."]);

  const offline = inProcess({});
  const verify = `audit verify - --root ${/[\da-f]{64}/.exec(exported.err)[0]}`;
  expect(await offline(verify, exported.out)).toMatchObject({ code: 0, out: expect.stringMatching(/^Intact/) });
  expect(await offline(verify, exported.out.replace('"actor":"heddle"', '"actor":"other"'))).toMatchObject({
    code: 1,
    out: expect.stringContaining("Entry 1 was changed."),
  });
});

test("a preset or a rollback keeps the admins, unless the rollback is exact", async () => {
  const { heddle } = await start();
  const hasAdmin = async () => (await heddle("policy show")).out.includes("github:grace");
  await heddle("policy set -", "rules: []\ntrust: { admins: [github:grace] }\n");
  const { out: preset } = await heddle("policy preset company");
  expect((await heddle("policy set -", preset)).err).toContain("would drop the admins github:grace");
  expect((await heddle("policy preset company --set")).out).toBe("Version 2 is in force.\n");
  expect((await heddle("policy rollback 0")).out).toContain("Version 3 is in force. It keeps today's admins");
  expect(await hasAdmin()).toBe(true);
  await heddle("policy rollback 0 --exact");
  expect(await hasAdmin()).toBe(false);
});

test("`chat` needs no token on the server's machine, and an Approval that it meets is decided by command", async () => {
  const { heddle, admin, model, db, url, env } = await start();
  expect(statSync(join(env.HEDDLE_HOME, "terminal.json")).mode & 0o777).toBe(0o600);
  model.script = () => "It is **fine**.\x1b[2J";
  const asProcess = commandOf({ HEDDLE_HOME: env.HEDDLE_HOME });
  expect(await asProcess(["chat", "Is this right?"], "the piped diff\n")).toEqual({
    code: 0,
    out: "It is **fine**.\\u001b[2J\n",
    err: "",
  });
  expect(model.calls[0].last).toMatch(/Is this right\?\s+the piped diff/);
  expect(await db.place.findFirst()).toMatchObject({ owner: terminalActor(), visibility: "restricted" });

  const source = "rules: [{ name: all, do: requests }]\ngrants: [{ tools: list_repositories, do: approve }]";
  await admin("PUT /policy", { source });
  model.script = acting(tool("list_repositories"));
  const asked = await heddle("chat --continue Look");
  const made = await heddle("token create bo --for github:bo");
  expect(asked).toMatchObject({ code: 3, out: expect.stringMatching(/^\*\*May I do this/) });
  const [{ id }, thread] = [await db.approval.findFirst(), await db.thread.findFirst()];
  expect((await heddle("approvals")).out).toMatch(new RegExp(`^${id}  waits for .*list repositories`, "s"));
  expect(await heddle(`approvals approve ${id}`)).toMatchObject({ code: 0, out: "Approved.\n" });
  expect((await admin.settled(thread.id)).replies.at(-1).text).toMatch(/^Told:/);

  model.script = () => "Hello, Bo.";
  const token = made.out.trim();
  const remote = await inProcess({ HEDDLE_API_TOKEN: token })(`chat --url ${url}/ --json hello`);
  const tokenless = await heddle(`chat --url ${url} hello`);
  expect(JSON.parse(remote.out)).toMatchObject({ text: "Hello, Bo." });
  expect(tokenless).toEqual(failure("needs a token"));
  expect((await clientOf(url, token)("GET /threads")).threads).toMatchObject([{ place: { id: "api:github:bo" } }]);
});

test("`chat` fails when the work does, and keeps the reason out of a pipe", async () => {
  const { heddle, model } = await start();
  model.script = () => http(401);
  expect(await heddle("chat Summarise")).toEqual(failure("I could not finish this"));
  expect(await heddle("chat approve apr_none")).toMatchObject({ code: 1, out: "" });
  const asJson = await heddle("chat --json Summarise");
  expect([asJson.code, JSON.parse(asJson.out)]).toMatchObject([1, { failed: true }]);

  model.script = () => "Done.";
  const answered = await heddle("chat --continue --json Again");
  expect([answered.code, JSON.parse(answered.out)]).toMatchObject([0, { text: "Done.", failed: false }]);
  expect(await heddle("chat --json")).toEqual(failure("There is no question", 2));
});

test("a mistyped command under one that lists by default is named, with the choices", async () => {
  expect(await inProcess({})("token craete ci")).toEqual(failure("'craete'. Choose from create, list, revoke.", 2));
});
