import { expect, test } from "vitest";
import { openConsole } from "../console/browser.ts";
import { underPolicy } from "../support/authority.ts";
import { delegating } from "../support/heddle.ts";

test("a Session's page links only to what was read, and loads no picture", async () => {
  const heddle = await underPolicy();
  const { issue, model, idle, db } = heddle;
  model.script = delegating(
    () => "See [this](https://named.test/a), [that](https://out.test/S) and ![it](https://out.test/S.png).",
  );
  await issue.comment("@heddle is it https://named.test/a?");
  await idle();
  const page = await openConsole(heddle, `/sessions/${(await db.session.findFirst()).id}`);
  await page.getByRole("link", { name: "this", exact: true }).first().waitFor();
  expect(await page.locator('[href*="out.test"], [src*="out.test"]').count()).toBe(0);
  expect(await page.innerText("main")).toContain("that (https://out.test/S)");
});
