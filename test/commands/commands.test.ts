import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { terminalActor } from "../../core/tokens/actors.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { clientOf, commandOf, startApi } from "../support/api.ts";
import { acting } from "../support/authority.ts";
import { tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase } from "../support/servers.ts";

beforeAll(ensureBuild);

const SLOW = { timeout: 180_000 };
const failure = (words, code = 1) => ({ code, out: "", err: expect.stringContaining(words) });

async function start() {
  const api = await startApi();
  const heddle = commandOf({ HEDDLE_HOME: api.env.HEDDLE_HOME, DATABASE_URL: api.env.DATABASE_URL });
  return { ...api, heddle, inFolder: (...parts) => join(heddle.cwd, ...parts) };
}

test("a command says when it is misused, or when there is no database to work on", async () => {
  const stopped = commandOf({ HEDDLE_HOME: createFolder() });
  const unmigrated = commandOf({ DATABASE_URL: await createDatabase("TEMPLATE template0") });
  const runs = [
    stopped("budgets"),
    stopped("chat hi"),
    unmigrated("pause"),
    stopped("policy show x"),
    stopped("polcy"),
  ];
  expect(await Promise.all(runs)).toEqual([
    failure("Heddle is not running"),
    failure("Heddle is not running"),
    failure("not migrated"),
    failure("whole number", 2),
    failure("Did you mean policy?", 2),
  ]);
});

test("the help lists every command of docs/commands.md", async () => {
  const { out } = await commandOf({})("--help");
  const documented = [...readFileSync("docs/commands.md", "utf8").matchAll(/^\| `([a-z]+)/gm)].map(([, name]) => name);
  expect(documented).toContain("audit");
  expect(documented.filter((name) => !out.includes(`\n  ${name} `))).toEqual([]);
});

test("the policy and Roles go out to files and back, and an export of that is checked offline", SLOW, async () => {
  const { heddle, inFolder, db } = await start();
  const [{ out: policy }] = await Promise.all([heddle("policy show"), heddle("role export roles")]);
  writeFileSync(inFolder("bad.yml"), "rules:\n  - name: a\n    doo: ignore\n");
  const skill = inFolder("roles/assistant/SKILL.md");
  writeFileSync(skill, `\uFEFF${readFileSync(skill, "utf8")}Be brief.\n`.replaceAll("\n", "\r\n"));
  mkdirSync(inFolder("roles/zebra"));
  const zebra = (tools) => `---\nname: zebra\ndescription: Stripes.\nallowed-tools: ${tools}\n---\nCount them.\n`;
  writeFileSync(inFolder("roles/zebra/SKILL.md"), zebra("read_fiel"));
  expect(
    await Promise.all(["policy set bad.yml", "role import roles", "role export roles"].map((line) => heddle(line))),
  ).toEqual([
    failure('bad.yml:3:5: rules[0]: there is no key "doo". Did you mean "do"?'),
    failure("roles/zebra/SKILL.md:4:16: "),
    failure("never imported"),
  ]);
  expect(await db.roleVersion.count({ where: { author: terminalActor() } })).toBe(0);

  writeFileSync(inFolder("roles/zebra/SKILL.md"), zebra("read_file"));
  const [saved, imported] = await Promise.all([
    heddle("policy set -", `${policy}shadow: true\n`),
    heddle("role import roles"),
  ]);
  expect(saved).toEqual({ code: 0, out: "Version 1 is in force.\n", err: "" });
  expect(imported.out).toMatch(/^assistant: saved as version 2\n.*reviewer: unchanged.*zebra: saved as version 1\n$/s);
  const [history, diff, exported] = await Promise.all(
    ["policy history --json", "role diff assistant", "audit export"].map((line) => heddle(line)),
  );
  expect(JSON.parse(history.out)).toMatchObject([{ version: 1, author: terminalActor() }]);
  expect(diff.out.match(/^[+-]\w.*/gm)).toEqual(["+Be brief."]);

  const offline = commandOf({});
  const verify = `audit verify - --root ${/[\da-f]{64}/.exec(exported.err)[0]}`;
  expect(await offline(verify, exported.out)).toMatchObject({ code: 0, out: expect.stringMatching(/^Intact/) });
  expect(await offline(verify, exported.out.replace('"actor":"heddle"', '"actor":"other"'))).toMatchObject({
    code: 1,
    out: expect.stringContaining("Entry 1 was changed."),
  });
});

test(
  "`chat` needs no token on the server's machine, and an Approval that it meets is decided by command",
  SLOW,
  async () => {
    const { heddle, admin, model, db, url, env } = await start();
    expect(statSync(join(env.HEDDLE_HOME, "terminal.json")).mode & 0o777).toBe(0o600);
    model.script = () => "It is **fine**.\x1b[2J";
    expect(await heddle(["chat", "Is this right?"], "the piped diff\n")).toEqual({
      code: 0,
      out: "It is **fine**.\\u001b[2J\n",
      err: "",
    });
    expect(model.calls[0].last).toMatch(/Is this right\?\s+the piped diff/);
    expect(await db.place.findFirst()).toMatchObject({ owner: terminalActor(), visibility: "restricted" });

    const source = "rules: [{ name: all, do: requests }]\ngrants: [{ tools: list_repositories, do: approve }]";
    await admin("PUT /policy", { source });
    model.script = acting(tool("list_repositories"));
    const [asked, made] = await Promise.all([
      heddle("chat --continue Look"),
      heddle("token create bo --for github:bo"),
    ]);
    expect(asked).toMatchObject({ code: 3, out: expect.stringMatching(/^\*\*May I do this/) });
    const [{ id }, thread] = [await db.approval.findFirst(), await db.thread.findFirst()];
    expect((await heddle("approvals")).out).toMatch(new RegExp(`^${id}  waits for .*list_repositories`, "s"));
    expect(await heddle(`approvals approve ${id}`)).toMatchObject({ code: 0, out: "Approved.\n" });
    expect((await admin.settled(thread.id)).replies.at(-1).text).toMatch(/^Told:/);

    model.script = () => "Hello, Bo.";
    const token = made.out.trim();
    const [remote, tokenless] = await Promise.all([
      commandOf({ HEDDLE_API_TOKEN: token })(`chat --url ${url}/ --json hello`),
      heddle(`chat --url ${url} hello`),
    ]);
    expect(JSON.parse(remote.out)).toMatchObject({ text: "Hello, Bo." });
    expect(tokenless).toEqual(failure("needs a token"));
    expect((await clientOf(url, token)("GET /threads")).threads).toMatchObject([{ place: { id: "api:github:bo" } }]);
  },
);
