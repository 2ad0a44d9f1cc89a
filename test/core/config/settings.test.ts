import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadEnvironment, readSettings } from "../../../core/config/settings.ts";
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
  ])("reads a .env saved %s", (_, content, KEY) => {
    expect(load(content)).toMatchObject({ ONE: "a b", KEY });
  });

  test("lets the environment win", () => {
    vi.stubEnv("ONE", "environment");
    onTestFinished(() => vi.unstubAllEnvs());
    expect(load("ONE=file").ONE).toBe("environment");
  });

  test("needs no .env", () => expect(load()).toEqual({ ...process.env }));

  test("refuses UTF-16", () => {
    expect(() => load(Buffer.from("\uFEFFONE=a", "utf16le"))).toThrow("Save it again as UTF-8");
  });
});
