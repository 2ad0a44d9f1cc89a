import { expect, test } from "vitest";
import { startHeddle } from "../../support/heddle.ts";
import { barriers, go, openConsole } from "../browser.ts";

const UNSET = "APP_ID PRIVATE_KEY WEBHOOK_SECRET OPENAI_BASE_URL OPENAI_API_KEY HEDDLE_FAST_MODEL HEDDLE_STRONG_MODEL";
const check = expect.soft;

test("an admin does the whole job on a fresh install", { timeout: 600_000 }, async () => {
  const heddle = await startHeddle(Object.fromEntries(UNSET.split(" ").map((name) => [name, undefined])));
  const page = await openConsole(heddle, "/", { timezoneId: "Europe/Berlin" });
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  const press = (name, within = main) => within.getByRole("button", { name, exact: true }).click();
  const read = async (path) => (await go(page, path), main.innerText());

  check(await read("/activity")).toContain("connected to no repository or chat yet");
  for (const path of ["/sessions", "/memory", "/schedules", "/tasks"])
    check(await read(path), path).toContain("no model yet");

  await press("Add a task");
  await dialog.getByLabel("What is to be done").fill("Renew the certificate");
  await press("Add", dialog);
  await main.getByText("Renew the certificate").waitFor();

  await go(page, "/memory");
  await press("Add a Memory");
  await dialog.getByLabel("Text").fill("Releases freeze on Thursdays.");
  await press("Add", dialog);
  await main.getByRole("link", { name: "Releases freeze on Thursdays." }).waitFor();

  await go(page, "/schedules");
  await press("Add a Schedule");
  const times = dialog.getByRole("status", { name: "Next times" });
  await dialog.getByLabel("What it says").fill("Water the plants");
  await dialog.getByLabel(/^Day/).fill("2020-01-01");
  await times.getByText("has passed").waitFor();
  await dialog.getByLabel("Repeats").selectOption("Every weekday");
  await dialog.getByLabel("Starting on").fill("2030-03-28");
  await times.getByText("Mon 1 Apr 2030 at 09:00").waitFor();
  check(await times.innerText()).toMatch(/Europe\/Berlin\s+Thu 28 Mar.*\s+Fri 29 Mar.*\s+Mon 1 Apr/);
  check(await barriers(page)).toEqual([]);
  await press("Add", dialog);
  await press("Change this Schedule");
  await times.getByText("Thu 28 Mar 2030 at 09:00").waitFor();
  await dialog.getByLabel("Repeats").selectOption("Once");
  await dialog.getByLabel(/^Day/).fill("2030-06-01");
  await dialog.getByLabel(/^Time(?! zone)/).fill("16:30");
  await press("Save", dialog);
  await dialog.waitFor({ state: "hidden" });
  await page.setViewportSize({ width: 390, height: 800 });
  check(await read("/schedules")).toContain("Sat 1 Jun 2030 at 16:30");

  const task = await heddle.db.task.findFirst();
  const copies = Array.from({ length: 55 }, (_, index) => ({ ...task, id: `tsk_${index}`, title: `Certify ${index}` }));
  await heddle.db.task.createMany({ data: copies });
  await go(page, "/search?q=ertif");
  await main.getByRole("link", { name: "more than these 8" }).click();
  await main.getByRole("link", { name: "Next page" }).click();
  await main.getByRole("link", { name: "First page" }).waitFor();
  check(await main.getByRole("link", { name: /ertif/ }).count()).toBe(6);

  check(await read("/activity?q=memor&person=ada&result=Done")).toContain("Added a Memory");
  await main.getByLabel("To", { exact: true }).fill("2020-01-01");
  await press("Apply");
  await main.getByText("Nothing matches").waitFor();
  check(page.url()).toContain("zone=Europe%2FBerlin");

  await go(page, "/threads");
  await main.getByLabel("Message to Heddle").fill("Anyone there?");
  await press("Send");
  await main.getByText("no model is set up yet").waitFor();
  check(await read("/settings/queues")).toContain("Nothing waits to be tried again");
  await main.getByRole("link", { name: "See requests that failed" }).click();
  await main.getByRole("link", { name: "Anyone there?" }).waitFor();

  const bad =
    "kind=bad before=x before=99999999999999999 from=2026-02-30 to=9999-12-31 zone=Mars result=x q=%00 q=a&q=b";
  for (const path of ["/activity", "/search", "/schedules", "/memory", "/tasks"])
    for (const query of bad.split(" "))
      check((await page.request.get(`${path}?${query}`)).status(), `${path}?${query}`).toBe(200);
  check((await page.request.get("/threads/%E0")).status()).toBe(400);
});
