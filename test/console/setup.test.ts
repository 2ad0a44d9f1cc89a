import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readSettings } from "../../apps/bot/settings.ts";
import { readSecret } from "../../core/config/secret.ts";
import { unseal } from "../../core/secrets/seal.ts";
import { eventually, startHeddle, startServer } from "../support/heddle.ts";
import { http, passingTrial } from "../support/model.ts";
import { startSlack } from "../support/slack/index.ts";
import { startTelegram } from "../support/telegram/index.ts";
import { barriers, cookieOf, go, openConsole, ready } from "./browser.ts";
import { CLIENT, serveSite } from "./github-site.ts";
import { operationsOf } from "./operations.ts";

const KEY = "a-model-key-of-no-known-shape";
const UNSET = "APP_ID PRIVATE_KEY WEBHOOK_SECRET OPENAI_BASE_URL OPENAI_API_KEY HEDDLE_FAST_MODEL HEDDLE_STRONG_MODEL";

test("a new Heddle is set up in the browser, and answers with no restart", { timeout: 600_000 }, async () => {
  const [slack, telegram] = await Promise.all([startSlack({ socketMode: true }), startTelegram()]);
  const heddle = await startHeddle({
    ...Object.fromEntries(UNSET.split(" ").map((name) => [name, undefined])),
    HEDDLE_ADMINS: undefined,
    SLACK_API_URL: slack.env.SLACK_API_URL,
    TELEGRAM_API_URL: telegram.url,
  });
  const { github, model, db, env } = heddle;
  const site = serveSite(github);
  const other = await startServer(env, { parts: ["workers"] });
  expect(other.nextSteps.join()).not.toContain("#");

  const page = await openConsole(heddle, heddle.nextSteps[0].match(/http\S+/)[0], { as: null });
  const card = (name) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
  const press = (title, name) => card(title).getByRole("button", { name, exact: true }).click();
  async function enter(title, fields, answer) {
    for (const [label, value] of Object.entries(fields)) await card(title).getByLabel(label).first().fill(value);
    await page.keyboard.press("Tab");
    await press(title, "Test and save");
    await page.getByText(answer).first().waitFor();
  }
  await page.getByRole("button", { name: "Sign in with this link" }).click();
  await page.waitForURL(`${heddle.url}/setup`);
  await ready(page);
  expect(await barriers(page)).toEqual([]);
  const overview = async () => (await page.request.get("/")).url();
  expect(await overview()).toBe(`${heddle.url}/setup`);

  await page.getByLabel("Just me").check();
  await page.getByLabel("Admins", { exact: true }).fill("@Ada");
  await page.getByLabel("Shadow mode").check();
  await press("Policy", "Save the policy");
  await page.getByText("Heddle is in shadow mode").waitFor();
  await page.getByRole("status").getByText("Shadow mode is on").waitFor();
  expect(heddle.services.live.policy).toMatchObject({
    shadow: true,
    trust: { members: false, admins: ["github:ada"] },
  });

  model.script = (call) => {
    if (call.headers.authorization !== `Bearer ${KEY}`) return http(401, { error: { message: "Incorrect API key" } });
    return passingTrial(() => "I review and answer.")(call);
  };
  await card("Model").getByLabel("Provider", { exact: true }).selectOption("compatible");
  const server = { Server: model.env.OPENAI_BASE_URL, "Strong model": "test-strong" };
  await enter("Model", { ...server, "API key": "a-key-that-is-wrong" }, "The test call failed");
  expect(await db.storedSettings.count()).toBe(0);
  await enter("Model", { "API key": KEY }, "test-strong called a tool, used its result");
  expect(await overview()).toBe(`${heddle.url}/`);

  // Someone else's App is not taken on a link's word.
  await go(page, "/setup/github/webhooks?code=made&state=guessed");
  await page.getByText("You did not ask for this App here").waitFor();
  await go(page, "/setup");
  expect(await page.getByLabel("Polling").isChecked()).toBe(true);
  await page.getByLabel("App name").fill("acme-heddle");
  await page.getByLabel("Organisation").fill("acme");
  await page.getByLabel("Webhooks").check();
  await page.getByLabel("Public address").fill(heddle.url);
  await press("GitHub", "Create the App on GitHub");
  await page.getByRole("link", { name: "Create GitHub App" }).click();
  await page.getByRole("link", { name: "Install" }).click();
  await card("GitHub").getByText("connected").waitFor();
  await ready(page);
  expect(site.manifest).toMatchObject({
    ...parse(readFileSync("app.yml", "utf8")),
    name: "acme-heddle",
    hook_attributes: { url: github.target, active: true },
  });

  await press("Slack", "Connect");
  await enter(
    "Slack",
    { "Bot token": "xoxb-wrong", "App-level token": slack.appToken },
    "SLACK_BOT_TOKEN is not accepted",
  );
  await enter("Slack", { "Bot token": slack.token }, "Connected as @heddle.");
  await press("Telegram", "Connect");
  await enter("Telegram", { "Bot token": telegram.token }, "It trusts only those");
  await eventually(() => [...other.services.channels.keys()].sort()).toEqual(["api", "github", "slack", "telegram"]);

  const issue = await github.repo().issue({ title: "Hello" });
  await issue.comment(`@heddle what can you do? My key is ${KEY}`);
  await card("The first Event").getByText("message from ada on github").waitFor();
  // The answer, and the warning of the pasted key.
  await eventually(() =>
    db.effect.count({ where: { state: "shadow", content: { path: ["kind"], not: "reaction" } } }),
  ).toBe(2);
  expect(issue.answers).toEqual([]);
  expect(model.calls.at(-1).text).toContain("My key is [redacted]");

  await page.getByLabel("Shadow mode").uncheck();
  await press("Policy", "Save the policy");
  await eventually(() => [heddle, other].some(({ services }) => services.live.policy.shadow)).toBe(false);
  await issue.comment("@heddle and now?");
  await eventually(() => issue.answers).toEqual(["I review and answer."]);

  await press("Telegram", "Make me an admin there");
  const invitation = await card("Telegram")
    .getByText(/^start HDL/)
    .textContent();
  await telegram.dm().say(invitation);
  await eventually(() => db.account.count({ where: { trust: "admin" } })).toBe(1);

  await go(page, "/threads");
  await page.locator('.tabler-icon-brand-github[aria-label="GitHub"]').first().waitFor();

  await go(page, "/settings/connections");
  await press("GitHub sign-in", "Test");
  await page.getByText("GitHub knows this client").waitFor();
  await press("Model", "Change");
  await enter("Model", { Server: `${server.Server}/other` }, "A saved key is not sent to a new address");
  await press("Telegram", "Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await eventually(() => other.services.channels.has("telegram")).toBe(false);

  const stored = (await db.storedSettings.findMany()).map(({ sealed }) => Buffer.from(sealed).toString("latin1"));
  const seen = [await page.content(), ...stored, JSON.stringify([heddle.logs, other.logs])].join();
  const secrets = [KEY, slack.token, slack.appToken, telegram.token, github.secret, CLIENT.GITHUB_CLIENT_SECRET];
  expect([...secrets, github.env.PRIVATE_KEY.split("\n")[3]].filter((secret) => seen.includes(secret))).toEqual([]);
});

test("an App that is made for polling sends no webhooks, and no webhook secret is kept", async () => {
  const heddle = await startHeddle({ APP_ID: undefined, PRIVATE_KEY: undefined, WEBHOOK_SECRET: undefined });
  const { github, db, env, services } = heddle;
  serveSite(github);
  const { setup } = await operationsOf(heddle);
  const form = await setup.beginApp({ name: "acme-heddle", organisation: "acme", intake: "polling" });
  const manifest = JSON.parse(form.manifest);
  expect(manifest.hook_attributes.active).toBe(false);

  const back = `${manifest.redirect_url}?code=made&state=${new URL(form.url).searchParams.get("state")}`;
  const { headers } = await fetch(back, { headers: { cookie: await cookieOf(heddle) }, redirect: "manual" });
  expect(headers.get("location")).toBe(`${github.url}/apps/heddle/installations/new`);
  const row = await db.storedSettings.findUnique({ where: { name: "github" } });
  expect(Object.keys(unseal(readSecret(readSettings(env)), row))).toEqual(["APP_ID", "PRIVATE_KEY"]);
  expect(services.channels.has("github")).toBe(true);
});
