import { expect, test } from "vitest";
import { barriers, openConsole } from "../console/browser.ts";
import { startHeddle } from "../support/heddle.ts";
import { event, inMinutes, KEY, startFeed } from "./feed.ts";

test("an admin connects a calendar, changes who may read it, and removes it", async () => {
  const [heddle, feed] = await Promise.all([
    startHeddle(),
    startFeed(event("Retro", inMinutes(90)), event("Bad", "soon")),
  ]);
  const page = await openConsole(heddle, "/settings/calendars");
  const click = (name) => page.getByRole("button", { name, exact: true }).last().click();
  await click("Add a calendar");
  await page.getByLabel("Name").fill("Team");
  await page.getByLabel(/^Address/).fill(` ${feed.address} `);
  await page.getByLabel("Their account").fill("github:ada");
  feed.status = 404;
  await click("Add");
  await page.getByText("Nothing was saved.").waitFor();
  expect(await barriers(page)).toEqual([]);
  feed.status = 200;
  await click("Add");
  await page.getByText("Only github:ada may read it").waitFor();
  await page.getByRole("cell", { name: "Retro" }).waitFor();

  await click("Change team");
  await page.getByLabel("The whole team").check();
  await click("Save");
  await page.getByText("The whole team may read it").waitFor();
  feed.body = "<html>";
  await click("Read now");
  await page.getByText("unreadable").waitFor();
  expect(await page.content()).not.toContain(KEY);

  await click("Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.getByText("There are no calendars").waitFor();
});
