/**
 * The console in Chromium, for a Heddle from `startHeddle`.
 *
 *   const page = await openConsole(heddle, "/sessions");   // as the admin github:ada; it closes when the test ends
 *   await page.getByRole("button", { name: "Stop" }).click();
 *   await page.getByText("stopped").waitFor();
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import axe from "axe-core";
import { chromium, type Page } from "playwright-core";
import { expect, inject, onTestFinished } from "vitest";
import { createPass } from "../../core/people/passes.ts";
import { setLevel } from "../../core/rights/levels.ts";
import { ensureConsole } from "../../scripts/outputs.js";
import { needs } from "../support/programs.ts";

await ensureConsole();

async function launch() {
  needs("chromium");
  const loopbackOnly =
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost";
  const browser = await chromium.launch({
    executablePath: inject("chromiumPath"),
    args: [loopbackOnly, "--disable-gpu"],
  });
  onTestFinished(() => browser.close());
  return browser;
}

/** The `cookie` header of someone who is signed in. `level` makes them a viewer or an operator first. */
export async function cookieOf({ services }, as = "github:ada", level?) {
  if (level) await setLevel(services, as, level, "github:ada");
  return `heddle.pass=${await createPass(services.store.db, "browser", as)}`;
}

/** `as: null` is not signed in. The test fails on an error in the page, or a breach of the content security policy. */
export async function openConsole(heddle, path = "/", { as = "github:ada", level = "", ...options } = {}) {
  const defaults = { baseURL: heddle.url, viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" } as const;
  const context = await (await launch()).newContext({ ...defaults, ...options });
  context.setDefaultTimeout(30_000);
  if (as) {
    const [name, value] = (await cookieOf(heddle, as, level)).split("=");
    await context.addCookies([{ name, value, url: heddle.url }]);
  }
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", ({ message }) => faults.push(`${page.url()}: ${message}`));
  page.on("console", (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.log(page.url(), await page.innerText("body").catch(String));
    await context.close();
    expect(faults).toEqual([]);
  });
  await go(page, path);
  return page;
}

/** Loads a page, and waits until its controls work. */
export async function go(page: Page, path: string) {
  const response = await page.goto(path);
  await ready(page);
  return response;
}

export const ready = (page: Page) => page.waitForSelector("html[data-ready]", { state: "attached" });

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

const LESSER_RULES = axe._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");

/** What axe finds that is serious, or worse. */
export async function barriers(page: Page): Promise<string[]> {
  if (await page.evaluate("!window.axe")) await page.evaluate(AXE);
  const rules = Object.fromEntries(LESSER_RULES.map(({ id }) => [id, { enabled: false }]));
  const violations = await page.evaluate(async (options) => (await window.axe.run(options)).violations, {
    rules,
    resultTypes: ["violations"],
  });
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map(({ html, any }) => `${page.url()} ${id}: ${any[0]?.message ?? ""} ${html.slice(-200)}`),
  );
}
