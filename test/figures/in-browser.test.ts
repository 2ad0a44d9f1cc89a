import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { DAY_MS, fromNow, HOUR_MS } from "../../core/time.ts";
import { countFigures, describeFigures } from "../../features/watchdog/figures.ts";
import { cookieOf, go, openConsole } from "../console/browser.ts";
import { operationsOf } from "../console/operations.ts";
import { startHeddle } from "../support/heddle.ts";
import { midnight, rows, storeRequests } from "./day.ts";

const check = expect.soft;

async function storeLongLists(db, { id: threadId, placeId }) {
  const kept = { placeId, visibility: "public", hasOutsiders: true };
  const requester = "github:ada";
  await db.task.createMany({
    data: rows(23, (n) => ({ ...kept, id: `tsk_${n}`, title: `Task ${n}`, requester, state: "done" })),
  });
  await db.plan.createMany({
    data: rows(11, (n) => ({
      ...kept,
      id: `pln_${n}`,
      title: `Plan ${n}`,
      requester,
      threadId,
      eventId: "evt_day1",
      autonomy: "start",
      state: "done",
    })),
  });
  await db.place.createMany({
    data: rows(11, (n) => ({
      id: `github:r${n}`,
      channel: "github",
      name: `acme/r${n}`,
      visibility: "public",
      address: {},
      asOf: new Date(),
    })),
  });
  const finding = {
    reviewId: "ses_1",
    threadId,
    severity: "low",
    title: "A typo",
    body: "",
    path: "a",
    line: 1,
    site: {},
  };
  await db.review.create({ data: { id: "ses_1", threadId, sha: "a", account: {} } });
  await db.finding.createMany({ data: rows(11, (n) => ({ ...finding, id: `fnd_${n}`, placeId: `github:r${n}` })) });
  const spend = {
    tokens: 900,
    microUsd: 4000,
    reservedTokens: 0,
    reservedMicroUsd: 0,
  };
  // Tomorrow's too, in case it comes before the page is read.
  for (const period of [midnight(), midnight(-1)].map((day) => day.toISOString().slice(0, 10)))
    await db.spend.createMany({
      data: ["total", ...rows(11, (n) => `place github:r${n}`)].map((budget) => ({ ...spend, period, budget })),
    });
  await db.artifact.create({ data: { ...kept, id: "art_1", name: "log", text: "A log.", sessionId: "ses_1" } });
  await db.schedule.create({
    data: {
      ...kept,
      id: "sch_1",
      kind: "reminder",
      text: "Stand-up.",
      cron: "25 9 * * 1-5",
      timeZone: "Europe/London",
      creator: requester,
      eventId: "evt_day1",
      threadId,
      nextAt: fromNow(HOUR_MS),
    },
  });
}

async function checkFigures({ db, setPolicy }, page, thread, today) {
  const main = page.getByRole("main");
  await go(page, "/");
  if (midnight() > today) {
    await storeRequests(db, thread.id, midnight(), "next");
    await db.effect.delete({ where: { id: "eff_nextrefused" } });
    await go(page, "/");
  }
  check(await main.textContent()).toMatch(/1 min 15 s.*median of 149 requests today.*leaving out 1 with none/);
  check(await main.getByText(/did not arrive/).allTextContents()).toEqual([expect.stringContaining("message")]);
  await go(page, "/bulletins");
  check(await main.textContent()).toMatch(/149Replies.*325KTokenscost unknownSpent/);
  const lists = [
    [
      "/findings",
      "Only the 8 repositories",
      main
        .getByRole("table")
        .first()
        .getByText(/^acme\/r/),
      8,
      11,
    ],
    ["/tasks", "Only the 20 latest", page.getByRole("region", { name: "Closed" }).getByRole("article"), 20, 23],
    ["/tasks?view=plans", "Only the 10 latest closed", main.getByRole("heading", { name: /^Plan \d/ }), 10, 11],
    ["/settings/budgets", "Only the 10 that spent most", main.getByText(/^acme\/r/), 10, 11],
  ];
  for (const [path, words, items, first, all] of lists) {
    await go(page, path);
    check(await main.textContent()).toContain(words);
    check(await items.count(), path).toBe(first);
    await main.getByRole("link", { name: "Show more" }).click();
    await main.getByText(words).waitFor({ state: "detached" });
    check(await items.count(), path).toBe(all);
  }
  check(await main.textContent()).toContain("$0.004 · 900 tokens");
  await setPolicy({ budgets: { total: { day: { tokens: 600 } } } });
  await go(page, "/settings/budgets");
  check(await main.textContent()).toContain("150% of 600 tokens");
}

async function checkExplaining({ db }, page, { url }) {
  const reply = `${url}#issuecomment-7`;
  await db.effect.update({ where: { id: "eff_day1" }, data: { sent: [{ id: "7", url: reply }] } });
  await go(page, `/activity?link=${encodeURIComponent(reply.toUpperCase())}`);
  await page.getByText("Heddle wrote that, in answer to this:").waitFor();
}

const PARAMETERS =
  "kind before part state show step version more limit id place channel outcome fate severity q link role view";

/** Pages are found, not listed. A refusal hides what the other parameters would do, until it is left out. */
async function checkAddresses(heddle, page, ids) {
  const headers = { cookie: await cookieOf(heddle) };
  const paths = readdirSync("apps/web/app/(console)", { recursive: true })
    .flatMap((file) => `/${file}`.match(/^(.*)\/page\.tsx$/)?.[1] ?? [])
    .map((path) => path.replace(/\[.*?\]/, (name) => ids[path.split("/")[1]] ?? name))
    .filter((path) => path && !path.includes("[") && !path.endsWith("/signed-in"));
  for (const path of paths)
    for (const values of [["0"], ["9".repeat(18)], ["1-x\0"], ["1", "2"]]) {
      const query = new URLSearchParams(PARAMETERS.split(" ").flatMap((name) => values.map((value) => [name, value])));
      const response = await fetch(`${heddle.url}${path}?${query}`, { headers });
      await response.text();
      check([200, 404], `${path} with ${JSON.stringify(values)}`).toContain(response.status);
    }
  for (const path of ["/memory?before=x", `/artifacts/${ids.artifacts}?part=0`, "/schedules?state=ended&kind=bad"]) {
    check((await go(page, path)).status()).toBe(200);
    await page.getByText(`what its address gave for “${path.match(/(\w+)=\w+$/)[1]}”`).waitFor();
  }
  check(new URL(page.url()).search).toBe("?state=ended");
}

async function checkTrouble(heddle, page, placeId) {
  const ada = await operationsOf(heddle);
  const badGateway = (route) => route.fulfill({ status: 502, contentType: "text/html", body: "Bad Gateway" });
  await page.route("**/live", badGateway);
  await go(page, "/tasks");
  const box = page.getByLabel("Search everything");
  await box.fill("half a thought");
  const away = page.getByText("Heddle cannot be reached");
  await away.waitFor();
  await ada.tasks.add({ placeId, title: "Added meanwhile" });
  await page.route(/\/tasks\?_rsc=/, badGateway, { times: 1 });
  await page.unroute("**/live");
  await page.getByText("Added meanwhile").waitFor();
  await away.waitFor({ state: "detached" });
  check(await box.inputValue()).toBe("half a thought");

  await page.getByRole("button", { name: "Move or edit: Added meanwhile" }).click();
  await page.context().clearCookies();
  await ada.tasks.add({ placeId, title: "News for a page that is signed out" });
  await page.getByRole("link", { name: "Sign in again in a new tab" }).waitFor();
  check(await box.inputValue()).toBe("half a thought");
  await page.getByRole("menuitem", { name: "Mark as done" }).click();
  await page.getByText("Nothing was done, since you are no longer signed in.").waitFor();
}

test("the console's figures are true, its lists say where they stop, and it survives trouble", {
  timeout: 600_000,
}, async () => {
  const heddle = await startHeddle();
  const { db, github, idle } = heddle;
  await github.repo().issue().then(idle);
  const thread = await db.thread.findFirst();
  const page = await openConsole(heddle, "/schedules");
  const from = midnight();
  const to = new Date(Number(from) + DAY_MS);
  await storeRequests(db, thread.id, from);
  await storeLongLists(db, thread);
  const figures = {
    ...(await countFigures(db, from, to)),
    spend: { calls: 1, tokens: 325_000, usd: 0, hasUnpriced: true },
  };
  await db.bulletin.create({ data: { id: "bul_1", from, to, figures, text: describeFigures(figures, to) } });
  await checkFigures(heddle, page, thread, from);
  await checkExplaining(heddle, page, thread);

  await page.setViewportSize({ width: 390, height: 800 });
  await go(page, "/schedules");
  check(await page.getByRole("table").innerText()).toMatch(/at 09:25.*Europe\/London/s);
  await page.setViewportSize({ width: 1280, height: 800 });

  await checkAddresses(heddle, page, { threads: thread.id, events: "evt_day1", roles: "reviewer", artifacts: "art_1" });
  await checkTrouble(heddle, page, thread.placeId);
});
