import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getPolicyVersion } from "../../../core/policy/versions.ts";
import { event, inMinutes, startFeed } from "../../calendars/feed.ts";
import { underPolicy } from "../../support/authority.ts";
import { eventually, gate, REQUESTS, until } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { createFolder } from "../../support/product.ts";
import { cookieOf, go, openConsole } from "../browser.ts";
import { operationsOf } from "../operations.ts";

const price = { input: 1, output: 1 };
const rule = (name) => ({ name, when: { text: name }, do: "ignore" });

async function setUp() {
  const path = join(createFolder(), "mcp.json");
  writeFileSync(path, JSON.stringify({ mcpServers: { tracker: { command: process.execPath, args: ["-e", ""] } } }));
  const policy = {
    rules: [...["one", "two", "three", "four", "five"].map(rule), REQUESTS],
    trust: { admins: ["github:grace"] },
    models: { prices: { "test-fast": price, "test-strong": price } },
  };
  const heddle = await underPolicy(policy, undefined, { HEDDLE_MCP_CONFIG: path });
  const { live } = heddle.services;
  const [page, grace] = [await openConsole(heddle, "/settings/budgets"), await operationsOf(heddle, "github:grace")];
  const dialog = page.getByRole("dialog");
  return {
    ...heddle,
    live,
    page,
    grace,
    dialog,
    button: (name, within = page) => within.getByRole("button", { name, exact: true }),
    see: (words) => page.getByText(words).first().waitFor(),
    theyChange: (path, value) =>
      grace.policy.change({ base: live.policyVersion, changes: [{ path: path.split("."), value }] }),
  };
}

async function budgets({ page, dialog, button, see, live, theyChange, db }) {
  const type = async (label, text) => {
    await page.getByLabel(label).clear();
    await page.getByLabel(label).pressSequentially(text);
  };
  await button("Edit the budget for everything").click();
  await type("Tokens a month", "400 million");
  await type("Dollars a month", "1.500");
  await button("Save", dialog).click();
  await see("could be read in two ways: write 1500 or 1.5");
  await see("Read as 400,000,000");
  expect(live.policyVersion).toBe(1);
  await type("Tokens a month", "300,000,000");
  await type("Dollars a month", "1,500");
  await button("Save", dialog).click();
  await dialog.waitFor({ state: "detached" });
  expect(live.policy.budgets.total.month).toEqual({ tokens: 3e8, usd: 1500 });
  expect((await getPolicyVersion(db)).source).not.toContain("day:");

  await button("Edit the budget for everything").click();
  await type("Dollars a day", "70");
  await theyChange("budgets.total.day", { tokens: 9e6, usd: 60 });
  await button("Save", dialog).click();
  await see("This was changed meanwhile");
  await see("Dollars a day has since been saved as");
  await button("Replace their version").click();
  await eventually(() => live.policy.budgets.total.day).toEqual({ tokens: 9e6, usd: 70 });
}

async function mcpTools({ page, dialog, button, live }) {
  await go(page, "/settings/mcp");
  await button("Roles and rules of tracker").click();
  await page.getByRole("combobox", { name: "Tools to offer" }).fill("get_*");
  await page.keyboard.press("Enter");
  await button("Save", dialog).click();
  await eventually(() => live.policy.mcp.tracker?.tools).toEqual(["get_*"]);
}

async function policyDraft({ page, button, see, live, grace, db }) {
  await go(page, "/policies");
  // The second click comes once the next rule has moved under the pointer.
  await button("Remove one").click();
  await button("Remove one").waitFor({ state: "detached" });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  const slow = gate();
  await page.route("**/policies", (route) => slow.opened.then(() => route.continue()));
  for (const name of ["three", "four"]) await button(`Remove ${name}`).click();
  slow.open();
  await button("Remove four").waitFor({ state: "detached" });
  await page.unrouteAll();

  await button("Edit five").click();
  await page.getByRole("combobox", { name: "With these words" }).pressSequentially("/a{1,3}/\n");
  await button("Put in the draft").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByLabel("Tone").fill("dry");
  await page.getByLabel("Requests from each stranger").fill("1,5");
  await see("Mend this before saving");
  await page.getByLabel("Requests from each stranger").fill("1,500");
  await see("requests_per_stranger_per_day: 1500");

  const { source, version } = await getPolicyVersion(db);
  await grace.policy.save({ source: `voice:\n  language: German\n${source}` });
  await page.setViewportSize({ width: 390, height: 600 });
  await button(`Save as version ${version + 1}`).click();
  const notice = page.getByText(`github:grace saved version ${version + 1} while you were editing`);
  const isInSight = (element) => {
    const { x, y } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + 4, y + 4));
  };
  await eventually(() => notice.evaluate(isInSight)).toBe(true);
  await button("Keep both").click();
  await button(`Save as version ${version + 2}`).click();
  await eventually(() => live.policy.voice).toEqual({ tone: "dry", language: "German" });
  expect(live.policy.rules.map(({ name }) => name)).toEqual(["two", "five", "requests"]);
  expect(live.policy.rules[1].when.text).toEqual(["five", "/a{1,3}/"]);
  await page.setViewportSize({ width: 1280, height: 800 });

  await page.getByRole("heading", { name: "No changes" }).waitFor();
  await button("Start from a preset").click();
  await page.getByRole("menuitem", { name: "company" }).click();
  await button(`Save as version ${version + 3}`).click();
  await eventually(() => live.policy.spaces).toHaveProperty("company");
  expect(live.policy).toMatchObject({
    trust: { admins: ["github:grace"] },
    models: { prices: { "test-fast": price } },
  });

  await go(page, "/policies/history?version=0");
  await button("Restore its exact text").waitFor();
}

async function policyInTrouble({ page, button, see }) {
  await go(page, "/policies");
  const guidance = page.getByLabel("Guidance for reviewers");
  await page.route("**/policies", (route) => route.fulfill({ status: 502 }));
  await guidance.fill("We still support Node 20.");
  await guidance.blur();
  await see("This is not in the draft yet");
  await page.unrouteAll({ behavior: "wait" });
  expect(await guidance.inputValue()).toBe("We still support Node 20.");
  await guidance.focus();
  await guidance.blur();
  await see("guidance: We still support Node 20.");

  // The page is left before its last change has come back.
  const slow = gate();
  await page.route("**/policies", (route) => slow.opened.then(() => route.continue()), { times: 1 });
  await page.getByLabel("Language").fill("Welsh");
  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("heading", { name: "History" }).waitFor();
  slow.open();
  await eventually(() => page.evaluate(() => JSON.stringify(sessionStorage))).toContain("Welsh");
  await go(page, "/policies");
  await see("language: Welsh");
  await button("Discard").click();
}

async function task({ page, dialog, button, see, grace, db }) {
  const seen = { title: "Rotate", priority: "normal" };
  const { id } = await grace.tasks.add({ placeId: "api:github:grace", ...seen });
  await go(page, "/tasks");
  await button("Move or edit: Rotate").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await dialog.getByLabel("What is to be done").fill("Rotate the keys");
  await page.keyboard.press("Escape");
  await page.mouse.click(5, 700);
  await grace.tasks.edit({ id, seen, title: "Rotate the tyres", priority: "high" });
  await button("Save", dialog).click();
  await see("What is to be done has since been saved as");
  await button("Replace their version").click();
  await dialog.waitFor({ state: "detached" });
  expect(await db.task.findFirst()).toMatchObject({ title: "Rotate the keys", priority: "high" });
  await eventually(() => page.locator(":focus").getAttribute("aria-label")).toContain("Move or edit");
}

async function sentAgain({ page, dialog, button, see, db }) {
  for (const [path, name, label] of [
    ["/tasks", "Add a task", "What is to be done"],
    ["/schedules", "Add a Schedule", "What it says"],
  ]) {
    await go(page, path);
    await button(name).click();
    await dialog.getByLabel(label).fill("Only once");
    await dialog.getByLabel("Repository or chat").selectOption("Direct with github:ada");
    await page.route(`**${path}`, (route) =>
      route.request().postData()?.includes(".add") ? route.fetch().then(() => route.abort()) : route.continue(),
    );
    await button("Add", dialog).click();
    await see("Heddle did not answer");
    await page.unrouteAll();
    await button("Add", dialog).click();
    await see("there already");
  }
  const stored = [
    db.task.count({ where: { title: "Only once" } }),
    db.schedule.count({ where: { text: "Only once" } }),
  ];
  expect(await Promise.all(stored)).toEqual([1, 1]);
}

async function calendar({ page, dialog, button, see, grace, db }) {
  const { address } = await startFeed(event("Retro", inMinutes(90)));
  await grace.calendars.save({ name: "team", address, readers: "team", isNew: true });
  await go(page, "/settings/calendars");
  await button("Change team").click();
  await dialog.getByLabel("Time zone").fill("Asia/Tokyo");
  await grace.calendars.save({ name: "team", readers: "person", person: "github:grace" });
  await button("Save", dialog).click();
  await see("only what you changed is saved");
  await eventually(() => dialog.getByLabel("One person").isChecked()).toBe(true);
  await button("Save", dialog).click();
  await dialog.waitFor({ state: "detached" });
  expect(await db.calendar.findFirst()).toMatchObject({ timeZone: "Asia/Tokyo", readers: { account: "github:grace" } });
}

/** Resolves once the page has been told twice more of a change, and so has had time to follow it. */
const toldOfChanges = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        const stream = new EventSource("/live");
        let count = 0;
        stream.onmessage = () => ++count === 2 && resolve(stream.close());
      }),
  );

async function vanishing({ page, dialog, button, see, grace, db, live }) {
  const when = { repeat: "weekly", day: "2030-03-25", time: "09:00", timeZone: "UTC" };
  const placeId = (await db.place.findFirst({ where: { channel: "github" } })).id;
  await grace.schedules.add({ kind: "reminder", text: "Water the plants.", placeId, issue: 1, ...when });
  await go(page, "/schedules");
  await button("Change this Schedule").click();
  await dialog.getByLabel("What it says").fill("Feed the cat.");
  await grace.schedules.cancel(await db.schedule.findFirst());
  await toldOfChanges(page);
  await button("Save", dialog).click();
  await see("or it has ended");
  expect(await dialog.getByLabel("What it says").inputValue()).toBe("Feed the cat.");
  await button("Cancel", dialog).click();
  await see("Nothing is scheduled");

  await go(page, "/settings/spaces");
  await button("Edit the space company").click();
  await dialog.getByRole("combobox", { name: "Repositories and chats" }).fill("github:other/*");
  await page.keyboard.press("Enter");
  await grace.policy.change({ base: live.policyVersion, changes: [{ path: ["spaces"] }] });
  await button("Save", dialog).click();
  await see("Yours was not saved");
}

async function doubt({ page, button, see, grace, db }) {
  const { id: sessionId, placeId } = await db.session.findFirst();
  const { id } = await db.doubt.create({
    data: {
      id: "dbt_1",
      sessionId,
      placeId,
      question: "May we drop Node 18?",
      holder: "admins",
      key: "node",
      stage: 0,
      heldUntil: new Date(Date.now() + 1e8),
    },
  });
  await go(page, "/approvals");
  await page.getByLabel("Your ruling").fill("Not before June.");
  await grace.doubts.answer({ id, ruling: "Yes, now." });
  await toldOfChanges(page);
  await button("Answer").click();
  await see("github:grace has ruled meanwhile");
  expect(await page.getByLabel("Your ruling").inputValue()).toBe("Not before June.");
  expect(await db.doubt.findFirst()).toMatchObject({ ruling: "Yes, now." });
  await page.getByLabel("Your ruling").clear();
  await see("Nothing waits for a decision");
}

async function keyboard({ page }) {
  await go(page, "/sessions");
  await page.getByLabel("State").focus();
  for (const state of ["running", "waiting"]) {
    await page.keyboard.press("ArrowDown");
    await page.waitForURL(`**/sessions?state=${state}`);
  }
  await page.getByRole("link", { name: "Clear" }).press("Enter");
  await eventually(() => page.getByLabel("State").inputValue()).toBe("");

  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByRole("button", { name: /^Switch to/ }).press("Tab");
  expect(await page.locator(":focus").innerText()).toBe("Sessions");
  await page.setViewportSize({ width: 1280, height: 800 });
}

async function setup({ page, button, see, live, theyChange }) {
  await go(page, "/setup");
  const admins = page.getByLabel("Admins", { exact: true });
  await admins.fill("grace, linus");
  await theyChange("shadow", true);
  await eventually(() => page.getByLabel("Shadow mode").isChecked()).toBe(true);
  expect(await admins.inputValue()).toBe("grace, linus");
  await button("Save the policy").click();
  await see("Saved.");
  expect(live.policy).toMatchObject({ shadow: true, trust: { admins: ["github:grace", "github:linus"] } });
  await theyChange("shadow", false);
}

async function roleReset({ page, dialog, button, see, live, grace }) {
  const name = "assistant";
  const edit = async (words) => grace.roles.save({ name, source: (await grace.roles.read({ name })).source + words });
  await edit("Be brief.");
  await go(page, `/roles/${name}`);
  await button("Reset to the shipped text").click();
  await edit(" Be kind.");
  await button("Reset to the shipped text", dialog).click();
  await see("github:grace has saved version 3");
  expect(live.roles.get(name).prompt).toContain("Be kind.");
}

async function steering({ page, see, model, issue, idle, db }) {
  model.script = ({ called, tools }) =>
    !tools.includes("start_session")
      ? "Done."
      : called.length === 0
        ? tool("remember", { text: "Releases freeze on Thursdays." })
        : tool("start_session", { role: "assistant", brief: "Look." });
  await issue.comment("@heddle remember the freeze", { by: "linus" });
  await idle();
  await go(page, `/sessions/${(await db.session.findFirst()).id}`);
  await page.route("**/sessions/*", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    await route.fetch();
    await route.abort();
  });
  await page.getByLabel("Message to this Session").fill("And on Fridays?");
  await page.keyboard.press("Control+Enter");
  await see("Heddle did not answer");
  await page.unrouteAll();
  await page.getByLabel("Message to this Session").press("Control+Enter");
  await see("It will read that");
  expect(await db.event.count({ where: { text: "And on Fridays?" } })).toBe(1);
  await idle();
}

async function memory({ page, dialog, button, see, db }) {
  const current = () => db.memory.findFirst({ where: { supersededBy: null } });
  const { id } = await until(current);
  const note = await db.memory.update({
    where: { id },
    data: { kind: "note", validUntil: new Date(Date.now() + 1e8) },
  });
  const { author, validFrom, validUntil } = note;
  async function save(edit) {
    await button("Edit this Memory").click();
    await edit?.();
    await button("Save", dialog).click();
    await dialog.waitFor({ state: "detached" });
  }
  await go(page, `/memory/${id}`);
  await save();
  await see("Nothing changed.");
  expect(await current()).toEqual(note);
  await save(() => dialog.getByLabel("Importance").selectOption("5"));
  expect(await current()).toMatchObject({ importance: 5, author, validFrom, validUntil });
  await go(page, `/memory/${id}`);
  await save(() => dialog.getByLabel("Text").fill("Releases freeze on Fridays."));
  expect(await current()).toMatchObject({ importance: 5, author: "ada", validUntil });
}

async function drafts(day) {
  const { page, button, see, url } = day;
  async function signIn(actor) {
    const [name, value] = (await cookieOf(day, actor)).split("=");
    await page.context().addCookies([{ name, value, url }]);
    await go(page, "/policies");
  }
  await go(page, "/policies");
  await page.getByLabel("Tone").fill("a secret");
  await see("Unsaved changes");
  await signIn("github:grace");
  expect(await page.getByLabel("Tone").inputValue()).toBe("dry");
  await signIn("github:ada");
  await see("Unsaved changes");
  await button("Sign out").click();
  await page.waitForURL("**/sign-in");
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("a secret");
}

test("each form saves what was typed and nothing else, beside another admin and on a bad link", async () => {
  const day = await setUp();
  const ofPolicy = [budgets, mcpTools, policyDraft, policyInTrouble, setup, roleReset];
  const ofWork = [steering, memory, task, calendar, vanishing, doubt, sentAgain];
  for (const visit of [...ofPolicy, ...ofWork, keyboard, drafts]) await visit(day);
}, 360_000);
