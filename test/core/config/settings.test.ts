import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readSettings as readGitHubSettings } from "../../../apps/bot/channels/github/settings.ts";
import { loadEnvironment, readSettings } from "../../../apps/bot/settings.ts";
import { createFolder } from "../../support/product.ts";

describe("readSettings", () => {
  test("needs nothing, and takes a blank for nothing", () => {
    const defaults = { host: "127.0.0.1", port: 3000, admins: [], logLevel: "info", databaseUrl: undefined };
    expect(readSettings({ PORT: " ", DATABASE_URL: "" })).toMatchObject(defaults);
  });

  test.each([
    ["HOST", "::", { host: "::" }],
    ["PORT", " 8080 ", { port: 8080 }],
    ["HEDDLE_HOME", "data", { home: resolve("data") }],
    ["HEDDLE_HOME", "~/data/", { home: join(homedir(), "data") }],
    ["HEDDLE_HOME", "$HOME/data", { home: join(homedir(), "data") }],
    ["HEDDLE_PUBLIC_URL", "https://example.com/heddle/", { publicUrl: "https://example.com/heddle" }],
    ["DATABASE_URL", "postgres://ada@/db?host=/run", { databaseUrl: "postgres://ada@/db?host=/run" }],
    ["HEDDLE_ADMINS", "github:@Ada, slack:U0ADA telegram:1,", { admins: ["github:ada", "slack:u0ada", "telegram:1"] }],
    ["LOG_LEVEL", "DEBUG", { logLevel: "debug" }],
  ])("reads %s=%s", (name, value, expected) => {
    expect(readSettings({ [name]: value })).toMatchObject(expected);
  });

  test.each([
    ["HOST", "http://localhost"],
    ["HOST", "localhost:3000"],
    ["PORT", "80a"],
    ["PORT", "65536"],
    ["HEDDLE_PUBLIC_URL", "example.org"],
    ["DATABASE_URL", "mysql://localhost/heddle"],
    ["DATABASE_URL", "postgresql://ada:pass#word@localhost/heddle"],
    ["REDIS_URL", "localhost:6379"],
    ["HEDDLE_API_TOKEN", "short"],
    ["HEDDLE_SECRET_KEY", "short"],
    ["LOG_LEVEL", "loud"],
  ])("refuses %s=%s by name, without repeating the value", (name, value) => {
    expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name} must `));
    expect(() => readSettings({ [name]: value })).not.toThrow(value);
  });

  test.each(["ada", "slack:ada", "telegram:@ada", "gitlab:ada"])("refuses the admin %s", (admin) => {
    expect(() => readSettings({ HEDDLE_ADMINS: `github:bo,${admin}` })).toThrow(`HEDDLE_ADMINS cannot hold "${admin}"`);
  });
});

describe("loadEnvironment", () => {
  function load(content?) {
    const before = process.cwd();
    process.chdir(createFolder());
    onTestFinished(() => process.chdir(before));
    if (content) writeFileSync(".env", content);
    return loadEnvironment();
  }

  test.each([
    ["plainly", "ONE=a b\nKEY=first\n", "first"],
    ["with a BOM and CRLF", "\uFEFFONE=a b\r\nKEY=first\r\n", "first"],
    ["for a shell", "# note\nexport ONE='a b' # why\n  KEY = \"first#1\"", "first#1"],
    ["with a key on many lines", 'ONE=a b\r\nKEY="first\r\nsecond"\r\n', "first\nsecond"],
    ["with a key on one line", 'ONE=a b\nKEY="first\\nsecond"\n', "first\nsecond"],
    ["with spaces and tabs after values", "ONE=a b \t\nKEY='first' \n", "first"],
    ["with # in a bare value, as a shell reads it", "ONE=a b\nKEY=fir#st#1 # why\n", "fir#st#1"],
    ["with a setting commented out", "ONE=a b\n# MY_KEY=old\nKEY= # none\n", ""],
    ["with a comment in Latin-1", Buffer.from("# café\nONE=a b\nKEY=first", "latin1"), "first"],
  ])("reads a .env saved %s", (_, content, KEY) => {
    expect(load(content)).toMatchObject({ ONE: "a b", KEY });
  });

  test("lets the environment win", () => {
    vi.stubEnv("ONE", "environment");
    onTestFinished(() => vi.unstubAllEnvs());
    expect(load("ONE=file").ONE).toBe("environment");
  });

  test("needs no .env", () => expect(load()).toEqual({ ...process.env }));

  test("takes a Python environment named .env for none", () => {
    load();
    mkdirSync(".env");
    expect(loadEnvironment()).toEqual({ ...process.env });
  });

  test("finds the home folder in each setting that names files", () => {
    const env = load("PRIVATE_KEY_PATH=~/app.pem\nHEDDLE_MCP_CONFIG=$HOME/mcp.json\nHEDDLE_PLUGINS=a~b, ~/b.js");
    const home = homedir();
    expect([env.PRIVATE_KEY_PATH, env.HEDDLE_MCP_CONFIG, env.HEDDLE_PLUGINS]).toEqual([
      `${home}/app.pem`,
      `${home}/mcp.json`,
      `a~b,${home}/b.js`,
    ]);
  });

  test.each([
    [Buffer.from("\uFEFFMY_KEY=hunter2", "utf16le"), "Save it again as UTF-8"],
    [Buffer.from("MY_KEY=hunter2é", "latin1"), "line 1: MY_KEY is not UTF-8"],
    ["\nMY_KEY=“hunter2”", "line 2: MY_KEY is in curly quotes"],
    ['MY_KEY="hunter2\nPORT=1', "line 1: MY_KEY has a quote that does not close"],
    ['MY_KEY="hunter2\nAPP_ID=1"', "line 2: APP_ID is not read"],
    ['$env:MY_KEY = "hunter2"', "line 1: MY_KEY is not read"],
    ["set MY_KEY=hunter2", "line 1: MY_KEY is not read"],
  ])("refuses what would be misread, and quotes no value: %#", (content, message) => {
    expect(() => load(content)).toThrow(message);
    expect(loadEnvironment).not.toThrow("hunter2");
  });

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const PASTINGS = {
    "on many lines, bare": (pem) => pem,
    "on many lines, in quotes": (pem) => `"${pem}"`,
    "from Windows": (pem) => `'${pem.replaceAll("\n", "\r\n")}'`,
    "with \\n": (pem) => pem.replaceAll("\n", "\\n"),
    "with \\n, in quotes": (pem) => JSON.stringify(pem),
    "with spaces": (pem) => pem.replaceAll("\n", " "),
    "in base64": (pem) => btoa(pem),
    "in base64 on many lines": (pem) => `"${btoa(pem).replace(/.{76}/g, "$&\n")}"`,
  };

  test.each(Object.keys(PASTINGS))("reads a private key pasted %s", (how) => {
    load();
    for (const type of ["pkcs1", "pkcs8"]) {
      writeFileSync(".env", `PRIVATE_KEY=${PASTINGS[how](privateKey.export({ type, format: "pem" }))}\nAPP_ID=7\n`);
      expect(readGitHubSettings(loadEnvironment())).toMatchObject({
        appId: "7",
        privateKey: privateKey.export({ type: "pkcs8", format: "pem" }),
      });
    }
  });
});
