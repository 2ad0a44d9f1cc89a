import { expect, test } from "vitest";
import { startHeddle } from "../../support/heddle.ts";
import { takePen } from "../../support/model.ts";
import { barriers, cookieOf, openConsole } from "../browser.ts";

test("an answer shows as it is written, to those who may read its Thread", { timeout: 600_000 }, async () => {
  const heddle = await startHeddle();
  const pen = takePen();
  heddle.model.script = () => pen.answer;
  const page = await openConsole(heddle, "/threads");
  await page.getByLabel("Message to Heddle").fill("Why is the build slow?");
  await page.keyboard.press("Control+Enter");
  const answers = page.locator("article", { hasText: "never warm" });

  pen.write(
    "The **cache** is never warm, for two reasons:\n\n1. Its key holds the commit's hash.\n2. `npm ci` runs bef",
  );
  await answers.locator("strong", { hasText: "cache" }).waitFor();
  expect(await answers.innerText()).toMatch(/npm ci runs$/);
  expect(await barriers(page)).toEqual([]);

  const { id } = await heddle.db.thread.findFirst();
  const cookie = await cookieOf(heddle, "github:grace", "viewer");
  expect((await fetch(`${heddle.url}/live/${id}`, { headers: { cookie } })).status).toBe(404);
  expect((await fetch(`${heddle.url}/live/${id}`, { redirect: "manual" })).status).toBe(303);

  pen.end("ore it is restored.");
  await answers.getByText("before it is restored.").waitFor();
  await expect.poll(() => answers.count()).toBe(1);
});
