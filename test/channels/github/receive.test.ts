import { createHmac } from "node:crypto";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { connect, setUp } from "./setup.ts";

async function post(github, body, headers = {}) {
  const signature = createHmac("sha256", github.secret).update(typeof body === "string" ? body : "");
  const response = await fetch(github.target, {
    method: "POST",
    body,
    duplex: "half",
    headers: {
      "content-type": "application/json",
      "x-github-event": "issues",
      "x-github-delivery": "d-1",
      "x-hub-signature-256": `sha256=${signature.digest("hex")}`,
      ...headers,
    },
  });
  return `${response.status} ${await response.text()}`;
}

test("a webhook is answered only once it is stored, with no call to GitHub", async () => {
  const { github, host, issue } = await setUp();
  const order = [];
  host.receive = () => new Promise((resolve) => setTimeout(() => resolve(order.push("stored")), 50));
  order.push((await issue.comment("@heddle hello")).status);
  expect(order).toEqual(["stored", 200]);
  expect(github.requests.map(({ line }) => line)).toEqual(["GET /app"]);
});

test("a webhook that cannot be stored gets 503, and its words stay out of the log", async () => {
  const { host, issue } = await setUp();
  host.receive = () => Promise.reject(new Error("the database is down"));
  expect((await issue.comment("private words")).status).toBe(503);
  expect(host.logged.join()).toContain("the database is down");
  expect(host.logged.join()).not.toContain("private words");
});

test("a bad signature is refused, and the log names the setting", async () => {
  const { github, host } = await setUp();
  expect((await github.webhook("issues", { body: "private words" }, { secret: "wrong" })).status).toBe(401);
  expect(host.events).toHaveLength(1);
  expect(host.logged.join()).toContain("WEBHOOK_SECRET");
  expect(host.logged.join()).not.toContain("private words");
});

test("with no secret every webhook is refused, even under Probot's default one", async () => {
  const { github, host } = await setUp();
  await connect(github, host, { WEBHOOK_SECRET: "" });
  expect((await github.webhook("ping", {}, { secret: "development" })).status).toBe(403);
});

test("a malformed request is told what is wrong", async () => {
  const { github, host } = await setUp();
  const form = { "content-type": "application/x-www-form-urlencoded" };
  expect(await post(github, "payload=%7B%7D", form)).toMatch(/^415 .*application\/json/);
  expect(await post(github, "{}", { "x-github-event": "" })).toMatch(/^400 .*X-GitHub-Event/);
  expect(await post(github, "{}", { "x-hub-signature-256": "" })).toMatch(/^401/);
  expect(await post(github, "")).toMatch(/^401/);
  expect(await post(github, "{")).toMatch(/^400 .*JSON/);
  expect(await post(github, "null")).toMatch(/^400 .*JSON/);
  expect(host.events).toHaveLength(1);
});

test("a body over 25 MB is refused, whether or not its length is declared", async () => {
  const { github } = await setUp();
  const megabytes = (count) => JSON.stringify({ filler: "x".repeat(count * 1024 * 1024) });
  expect(await post(github, megabytes(24))).toMatch(/^200/);
  expect(await post(github, megabytes(26))).toMatch(/^413/);
  expect(await post(github, Readable.from([Buffer.from(megabytes(26))]))).toMatch(/^413/);
});

test.each([
  ["brand_new", { action: "happened" }],
  ["constructor", {}],
  ["issues", { action: "opened", issue: 7, sender: "nobody" }],
  ["installation", { action: 5, installation: "x" }],
])("an unknown or unreadable %s is stored for its receipt", async (name, payload) => {
  const { github, host, last } = await setUp();
  const delivery = await github.webhook(name, payload);
  await delivery.redeliver();
  expect(delivery.status).toBe(200);
  expect(last()).toMatchObject({ kind: "other", key: host.events[1].key });
  expect(last().thread).toBeUndefined();
});
