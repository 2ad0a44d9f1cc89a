import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../../apps/bot/channels/github/settings.ts";
import { SettingError } from "../../../core/config/settings.ts";
import { startGitHub } from "../../support/github/index.ts";
import { connect, createHost } from "./setup.ts";

const otherKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});

test.each([
  [{ WEBHOOK_SECRET: "s" }, /^APP_ID is missing/],
  [{ APP_ID: "1" }, /^PRIVATE_KEY is missing/],
  [{ APP_ID: "heddle", PRIVATE_KEY: otherKey }, /^APP_ID must be the number/],
  [{ APP_ID: "1", PRIVATE_KEY: "-----BEGIN RSA PRIVATE KEY-----" }, /^PRIVATE_KEY does not give a whole/],
  [{ APP_ID: "1", PRIVATE_KEY: "SHA256:fingerprint=" }, /^PRIVATE_KEY does not give a whole/],
  [{ APP_ID: "1", PRIVATE_KEY_PATH: "/no/such.pem" }, /^PRIVATE_KEY_PATH cannot be read \(ENOENT\)/],
  [{ APP_ID: "1", PRIVATE_KEY: otherKey, PRIVATE_KEY_PATH: "a.pem" }, /both set/],
  [{ APP_ID: "1", PRIVATE_KEY: otherKey, GITHUB_API_URL: "git.example.com" }, /^GITHUB_API_URL must be a URL/],
])("a wrong setting is named (%#)", (env, reason) => {
  expect(() => readSettings(env)).toThrow(SettingError);
  expect(() => readSettings(env)).toThrow(reason);
});

test.each([
  ["escaped line breaks", (pem) => pem.replaceAll("\n", "\\n")],
  ["escaped CRLF, in quotes", (pem) => `"${pem.replaceAll("\n", "\\r\\n")}"`],
  ["spaces for line breaks", (pem) => pem.replaceAll("\n", " ")],
  ["no line breaks", (pem) => pem.replaceAll("\n", "")],
  ["indented lines", (pem) => pem.replaceAll("\n", "\r\n    ")],
  ["base64", (pem) => btoa(pem).replace(/.{76}/g, "$&\n")],
])("a key pasted with %s works", async (_, paste) => {
  const github = await startGitHub({ slug: "weaver" });
  const channel = await connect(github, createHost(), { PRIVATE_KEY: paste(github.env.PRIVATE_KEY) });
  expect(channel.mention()).toBe("@weaver");
});

test("a key file saved with a byte order mark and CRLF works", async () => {
  const github = await startGitHub({ slug: "weaver" });
  const path = join(github.folder, "key.pem");
  writeFileSync(path, `\uFEFF${github.env.PRIVATE_KEY.replaceAll("\n", "\r\n")}`);
  const channel = await connect(github, createHost(), { PRIVATE_KEY: "", PRIVATE_KEY_PATH: path });
  expect(channel.mention()).toBe("@weaver");
});

test.each([
  [undefined, "https://github.com"],
  ["https://git.example.com/api/v3/", "https://git.example.com"],
  ["https://api.acme.ghe.com", "https://acme.ghe.com"],
])("the API at %s belongs to %s", (GITHUB_API_URL, webUrl) => {
  expect(readSettings({ APP_ID: "1", PRIVATE_KEY: otherKey, GITHUB_API_URL }).webUrl).toBe(webUrl);
});

test("another App's key stops the start", async () => {
  const starting = connect(await startGitHub(), createHost(), { PRIVATE_KEY: otherKey });
  await expect(starting).rejects.toThrow(SettingError);
  await expect(starting).rejects.toThrow(/^APP_ID and PRIVATE_KEY/);
});

test("an Enterprise Server's address without its API path stops the start", async () => {
  const github = await startGitHub({ apiPath: "/api/v3" });
  const start = () => connect(github, createHost(), { GITHUB_API_URL: github.url });
  await expect(start()).rejects.toThrow(/^GITHUB_API_URL.*api\/v3/);
  github.fail(/app$/, { headers: { "content-type": "text/html" }, body: "<h1>Sign in</h1>" });
  await expect(start()).rejects.toThrow(/^GITHUB_API_URL.*web page/);
});

test("a start while GitHub is down uses the name learnt before", async () => {
  const [github, host] = [await startGitHub({ slug: "weaver" }), createHost()];
  await connect(github, host);
  await github.down();
  await connect(github, host);
  await github.repo().issue({ body: "@weaver hello" });
  expect(host.events[0].ask).toBe("hello");
});

test("a first start while GitHub is down takes no webhook until the name is known", async () => {
  const [github, host] = [await startGitHub({ slug: "weaver" }), createHost()];
  await github.down();
  await connect(github, host);
  const { opened } = await github.repo().issue({ body: "@weaver hello" });
  expect(opened.status).toBe(503);
  await github.up();
  expect(await opened.redeliver()).toBe(200);
  expect(host.events.map(({ ask }) => ask)).toEqual(["hello"]);
});
