import { expect, test } from "vitest";
import { barriers, cookieOf, openConsole, ready } from "../console/browser.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { startWiki } from "./wiki.ts";

test("an admin adds a server behind OAuth and gives it to a Role, and a Session calls its tool", async () => {
  const [wiki, heddle] = await Promise.all([startWiki(), underPolicy({}, { visibility: "private" })]);
  // On another site than the sign-in server, as the cookie and the content security policy count that.
  const url = heddle.url.replace("127.0.0.1", "localhost");
  const page = await openConsole({ ...heddle, url }, "/settings/mcp");
  const click = (name) => page.getByRole("button", { name, exact: true }).last().click();
  await click("Add a server");
  await page.getByLabel("Name").fill("wiki");
  await page.getByLabel("Address").fill(wiki.url);
  await page.getByText("A client of your own").click();
  await page.getByLabel("None").check();
  await click("Add");
  await page.getByText("Nothing was saved. It wants a sign-in.").waitFor();
  await page.getByLabel("A header").check();
  await page.getByLabel("OAuth").check();
  expect(await barriers(page)).toEqual([]);
  await click("Add and sign in");

  const allow = page.getByRole("link", { name: "Allow" });
  const cookie = await cookieOf(heddle);
  const inAnotherBrowser = await fetch(await allow.getAttribute("href"), { headers: { cookie } });
  expect(await inAnotherBrowser.text()).toContain("not the latest sign-in that you began in this browser");
  await allow.click();
  await page.getByText("Finds pages by their words.").waitFor();
  await ready(page);
  await click("Roles and rules of wiki");
  for (const [label, value] of [
    ["Roles that get its tools", "assistant"],
    ["Roles that get its tools", "coder"],
    ["Tools that change nothing", "search"],
  ]) {
    await page.getByLabel(label).first().fill(value);
    await page.keyboard.press("Enter");
    await page.getByLabel(label).first().blur();
  }
  await click("Save");
  await page.getByRole("row", { name: /search.*assistant, coder.*only reads/ }).waitFor();

  heddle.model.script = acting(tool("mcp_wiki_search", { words: "releases" }));
  await heddle.issue.comment("@heddle when do we ship?");
  await eventually(() => heddle.issue.answers).toEqual([expect.stringContaining("ship on Tuesdays")]);

  wiki.revoke();
  await heddle.repo.issue({ body: "@heddle and now?" });
  await page.getByText("Its sign-in has expired or was revoked").waitFor();
  expect(await barriers(page)).toEqual([]);
  await page.setViewportSize({ width: 390, height: 800 });
  await click("Sign in again");
  await allow.click();
  await page.getByText("connected", { exact: true }).waitFor();
  await ready(page);
  const html = await page.content();
  expect(wiki.issued.filter((token) => html.includes(token))).toEqual([]);
  await click("Change wiki");
  await click("Cancel");
  await click("Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.getByText("There are no MCP servers").waitFor();
});
