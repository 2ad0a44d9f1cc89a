import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FEATURES } from "../../../apps/bot/features.ts";
import { createArtifact } from "../../../workers/gate/artifacts.ts";
import { underPolicy } from "../../support/authority.ts";
import { delegating, eventually, gate, startHeddle } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { cookieOf, go, openConsole } from "../browser.ts";
import { operationsOf } from "../operations.ts";

const SLOW = { timeout: 600_000 };

test("a Session is asked for, watched as it works, paused and steered", SLOW, async () => {
  const heddle = await startHeddle();
  const [first, second] = [gate(), gate()];
  heddle.model.script = delegating(async ({ called, text }) => {
    if (called.length === 0) return first.opened.then(() => tool("recall", { query: "the slow build" }));
    return text.includes("Mind the cache") ? "It was the **cache**." : second.opened.then(() => "It is a mystery.");
  });
  const page = await openConsole(heddle, "/threads");
  await page.getByLabel("Message to Heddle").fill("Why is the build slow?");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("link", { name: "Look into it." }).click();

  const steps = page.getByRole("listitem");
  await steps.filter({ hasText: /Model\s*running/ }).waitFor();
  first.open();
  await steps.filter({ hasText: "query: the slow build" }).waitFor();
  await page.getByRole("link", { name: /Calls recall/ }).click();
  await page.getByText("Exactly as Heddle wrote it").waitFor();
  expect(await page.locator("pre").allTextContents()).toEqual(
    expect.arrayContaining(heddle.model.calls[1].messages.map(({ content }) => content)),
  );

  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await page.getByLabel("Message to this Session").fill("Mind the cache");
  await page.getByRole("button", { name: "Steer" }).click();
  await page.getByText("not read yet").waitFor();
  await page.getByRole("button", { name: "Resume" }).click();
  await page.getByRole("heading", { name: "Report" }).waitFor();
  await page.getByText("Exactly as Heddle wrote it").waitFor();
  const { id, threadId } = await heddle.db.session.findFirst();
  await go(page, `/threads/${threadId}`);
  await page.locator("article strong", { hasText: "cache" }).waitFor();

  const text = "<script>alert(1)</script>";
  const session = await heddle.db.session.findUnique({ where: { id } });
  await createArtifact(heddle.db, { features: FEATURES }, session, {
    id: "art_0000000000001",
    name: 'page".html',
    text,
  });
  await go(page, "/search?q=art_0000000000001");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download" }).click(),
  ]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "page-html-art_0000000000001.txt",
    text,
  ]);
  const { headers } = await fetch(download.url(), { headers: { cookie: await cookieOf(heddle) } });
  expect([headers.get("content-type"), headers.get("x-content-type-options")]).toEqual([
    "text/plain; charset=utf-8",
    "nosniff",
  ]);
  const asViewer = await fetch(download.url(), {
    headers: { cookie: await cookieOf(heddle, "github:vera", "viewer") },
  });
  expect(asViewer.status).toBe(404);
});

test("a Memory is found, edited by two people at once, and forgotten", SLOW, async () => {
  const heddle = await underPolicy();
  const { model, issue, db } = heddle;
  model.script = ({ called }) =>
    called.length === 0 ? tool("remember", { text: "Releases freeze on Thursdays." }) : "Noted.";
  await issue.comment("@heddle remember the freeze");
  await heddle.idle();
  const page = await openConsole(heddle, "/memory?q=freezing+releases");
  await page.getByRole("link", { name: "Releases freeze on Thursdays." }).click();
  await page.getByRole("link", { name: "@heddle remember the freeze" }).waitFor();

  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Text").fill("Releases freeze on Fridays.");
  const { id } = await db.memory.findFirst();
  const grace = await operationsOf(heddle, "github:grace", "operator");
  await grace.memory.edit({ id, text: "Releases freeze on Mondays.", topic: "", importance: 4 });
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("grace has changed this Memory").waitFor();
  await page.getByRole("dialog").getByText("Releases freeze on Mondays.").waitFor();
  await page.getByRole("button", { name: "Replace their version" }).click();
  await eventually(async () => (await db.memory.findFirst({ where: { supersededBy: null } })).text).toBe(
    "Releases freeze on Fridays.",
  );

  await page.getByRole("button", { name: "Forget" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await page.getByText("No Memories yet").waitFor();
  expect(await db.memory.count()).toBe(0);
});
