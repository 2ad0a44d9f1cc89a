import { expect, test } from "vitest";
import { createSignInLink } from "../../core/people/passes.ts";
import { setLevel } from "../../core/rights/levels.ts";
import { startHeddle } from "../support/heddle.ts";
import { barriers, cookieOf, go, openConsole, ready } from "./browser.ts";
import { CLIENT, serveSite } from "./github-site.ts";

test("GitHub signs in those who have a level, a link works once, and both can be taken back", {
  timeout: 600_000,
}, async () => {
  const heddle = await startHeddle(CLIENT);
  const { db, url } = heddle;
  const site = serveSite(heddle.github);
  const statusWith = async (cookie) =>
    (await fetch(`${url}/memory`, { headers: { cookie }, redirect: "manual" })).status;
  const page = await openConsole(heddle, "/threads", { as: null });
  const press = async (name) => ready(page).then(() => page.getByRole("button", { name }).click());
  expect(await barriers(page)).toEqual([]);

  site.login = "Grace";
  await press("Sign in with GitHub");
  await page.getByText("That account has no level here").waitFor();

  await setLevel(heddle.services, "@Grace", "viewer", "github:ada");
  await go(page, "/threads");
  await press("Sign in with GitHub");
  await page.waitForURL(`${url}/threads`);
  expect(await page.getByRole("navigation", { name: "Main" }).innerText()).toMatch(/github:grace\s+viewer/i);
  const pass = (await page.context().cookies()).find(({ name }) => name === "heddle.pass");
  expect(pass).toMatchObject({ httpOnly: true, sameSite: "Lax" });
  expect(await statusWith(`heddle.pass=${pass.value}`)).toBe(200);
  await press("Sign out");
  await page.waitForURL(`${url}/sign-in`);
  expect(await statusWith(`heddle.pass=${pass.value}`)).toBe(303);

  // A preview fetches the link, and a scanner even runs its page.
  const link = await createSignInLink(db, url, "github:grace", heddle.github.url.replace("http:", ""));
  await fetch(link);
  await go(page, link);
  await page.reload();
  await press("Sign in with this link");
  await page.waitForURL(`${url}/`);

  const stream = await fetch(`${url}/live`, { headers: { cookie: await cookieOf(heddle, "github:grace") } });
  await setLevel(heddle.services, "grace", null, "github:ada");
  await page.goto("/memory");
  expect(page.url()).toBe(`${url}/sign-in?to=%2Fmemory`);
  expect(await stream.text()).toMatch(/^: open/);

  await setLevel(heddle.services, "grace", "viewer", "github:ada");
  await go(page, link);
  await press("Sign in with this link");
  await page.getByText("This link has been used").waitFor();
});
