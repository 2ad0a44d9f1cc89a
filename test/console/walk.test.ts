// Routes and operations are found, not listed, so a new one is walked without anyone's asking.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { OPERATIONS } from "../../apps/bot/operations/index.ts";
import { raiseAlert } from "../../core/alerts/alerts.ts";
import { barriers, cookieOf, go, openConsole } from "./browser.ts";
import { PRIVATE, startTeamDay } from "./team-day.ts";

const ROUTES = readdirSync("apps/web/app/(console)", { recursive: true })
  .map((file) => `/${file}`.match(/^(.*)\/(page\.tsx|route\.ts)$/))
  .filter(Boolean)
  .map(([, path, file]) => ({ path: path || "/", isPage: file === "page.tsx" }));

const FOR_VIEWERS =
  /^\/(?:$|activity|events|threads|sessions|approvals|tasks|schedules|findings|artifacts|memory|search|\[)/;

const FAULT = { key: "walk", title: "A fault", evidence: "Seen twice." };

const MARK = `<b id="hostile">`;
const HOSTILE = ` "'></title></script>${MARK}<img src=x onerror=alert(1)> ![i](/i.png) [go](javascript:alert(1))`;
const WORDS =
  "title text name actorName brief result body topic author quote evidence reason shown question path error";

/** Every path that a route stands for: the first is of public work, and the others of private. */
function pathsOf(route, ids) {
  const values = {
    events: [ids.event, ids.privateEvent],
    threads: [ids.thread, ids.privateThread],
    sessions: [ids.done, ids.waiting, ids.failed],
    memory: [ids.memory, ids.privateMemory],
    artifacts: [ids.artifact, ids.privateArtifact],
    alerts: [ids.alert],
    roles: ["reviewer"],
    setup: ["polling"],
    "[...rest]": ["nothing"],
  }[route.split("/")[1]];
  if (route === "/search") return ["build", "invoices", "postmortem", "staging"].map((q) => `/search?q=${q}`);
  return route.includes("[") ? values.map((value) => route.replace(/\[.*?\]/, value)) : [route];
}

const privateIn = (text) => Object.values(PRIVATE).filter((word) => text.includes(word));

async function walkRoutes(day, paths) {
  const get = (path, cookie = "", more = {}) =>
    fetch(day.url + path, { headers: { cookie, ...more }, redirect: "manual" });
  const [viewer, admin] = [await cookieOf(day, "github:mallory", "viewer"), await cookieOf(day)];
  const disguised = ["/live", "/_next/image?url=/sessions", "/_next/static/%2e%2e/%2e%2e/sessions", "/sign-in/x"];
  for (const path of [...paths, ...disguised]) {
    const { status, headers } = await get(path, "heddle.pass=guessed", { rsc: "1", "x-heddle-visit": "guessed" });
    expect([status, headers.get("location")?.split("?")[0]], path).toEqual([303, "/sign-in"]);
    expect(headers.get("content-security-policy"), path).toMatch(/script-src 'nonce-/);
  }
  const seenByAdmin = new Set();
  for (const path of paths) {
    const [low, high] = await Promise.all([get(path, viewer), get(path, admin)]);
    expect.soft(FOR_VIEWERS.test(path) || path === "/nothing" ? [200, 404] : [403], path).toContain(low.status);
    expect.soft(privateIn(await low.text()), path).toEqual([]);
    expect.soft(high.status, path).toBe(path === "/nothing" ? 404 : 200);
    expect.soft(high.headers.get("content-security-policy"), path).toMatch(/script-src 'nonce-/);
    for (const word of privateIn(await high.text())) seenByAdmin.add(word);
  }
  expect(seenByAdmin).toEqual(new Set(Object.values(PRIVATE)));
}

async function walkOperations(day) {
  const manifest = JSON.parse(readFileSync("apps/web/.next/server/server-reference-manifest.json", "utf8"));
  const [id, ...others] = Object.keys(manifest.node);
  expect(others).toEqual([]);
  function post(
    name,
    cookie,
    { path = "/setup", origin = day.url, input = { threadId: day.ids.privateThread, text: "Hi" } } = {},
  ) {
    const headers = { "next-action": id, cookie, origin };
    return fetch(day.url + path, { method: "POST", headers, body: JSON.stringify([name, input]) });
  }
  const outcomeOf = async (response) => JSON.parse((await response.text()).match(/^\w+:(\{"ok".*)$/m)[1]);
  const [viewer, operator] = [await cookieOf(day, "github:mallory"), await cookieOf(day, "github:olive", "operator")];

  const actions = [...OPERATIONS].filter(([, { kind }]) => kind === "action");
  expect(actions.filter(([, { needs }]) => needs === "viewer").map(([name]) => name)).toEqual(["threads.say"]);
  for (const [name, { kind, needs }] of OPERATIONS) {
    for (const path of ["/setup", "/sign-in"]) expect((await post(name, "", { path })).status, name).toBe(401);
    const refusal = kind === "query" || needs === "viewer" ? "not_found" : "forbidden";
    expect.soft(await outcomeOf(await post(name, viewer)), name).toMatchObject({ ok: false, kind: refusal });
    if (kind === "action" && needs === "admin")
      expect.soft(await outcomeOf(await post(name, operator)), name).toMatchObject({ ok: false, kind: "forbidden" });
  }

  const [admin, input] = [await cookieOf(day), { account: "eve", level: "operator" }];
  await post("people.setLevel", admin, { input, origin: day.github.url });
  expect(await day.db.levelGrant.count({ where: { actor: "github:eve" } })).toBe(0);
  expect(await outcomeOf(await post("people.setLevel", admin, { input }))).toMatchObject({ ok: true });
}

/** Adds to every column that holds someone's words, and makes every stored link a script. */
async function turnHostile({ db }) {
  const columns = await db.$queryRaw`
    SELECT table_name::text AS table, column_name::text AS column FROM information_schema.columns
    WHERE table_schema = 'public' AND data_type = 'text' AND column_name::text = ANY(${`${WORDS} url`.split(" ")})
      AND table_name ~ '^[A-Z]' AND (table_name, column_name) NOT IN (('RoleVersion', 'name'), ('Passage', 'text'))`;
  for (const { table, column } of columns) {
    const value = column === "url" ? "'javascript:alert(1)//' || $1" : `"${column}" || $1`;
    await db.$executeRawUnsafe(`UPDATE "${table}" SET "${column}" = ${value}`, HOSTILE);
  }
  for (const [table, column] of [
    ["Step", "data"],
    ["Effect", "content"],
  ]) {
    const text = `to_jsonb(("${column}" ->> 'text') || $1)`;
    await db.$executeRawUnsafe(
      `UPDATE "${table}" SET "${column}" = jsonb_set("${column}", '{text}', ${text}) WHERE "${column}" ->> 'text' <> ''`,
      HOSTILE,
    );
  }
}

test("every route and operation is guarded, keeps text as text, and is accessible", { timeout: 600_000 }, async () => {
  const day = await startTeamDay();
  await day.services.store.transaction((tx) => raiseAlert(tx, day.services.log, FAULT));
  const ids = { ...day.ids, alert: (await day.db.alert.findFirstOrThrow()).id };
  expect(ROUTES.length).toBeGreaterThan(30);
  await walkRoutes(
    day,
    ROUTES.flatMap(({ path }) => pathsOf(path, ids)),
  );
  await walkOperations(day);
  // Next's own would print a secret, and outlive any fault.
  expect(process.listeners("unhandledRejection").map(({ name }) => name)).not.toContain("unhandledRejectionListener");

  await turnHostile(day);
  const page = await openConsole(day, "/sign-in");
  // Or each page would be made a second time, for news that there is none of.
  await page.addInitScript("window.EventSource = class { close() {} }");
  const showing = [];
  for (const [index, { path }] of ROUTES.filter(({ isPage }) => isPage).entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? "dark" : "light" });
    const response = await go(page, pathsOf(path, ids)[0]);
    expect.soft(response.status(), path).toBeLessThan(500);
    const markup = page.locator(`#hostile, img:not([src="/icon.svg"]), a[href^="javascript" i]`);
    expect.soft(await markup.count(), path).toBe(0);
    if ((await page.textContent("main")).includes(MARK)) showing.push(path);
    expect.soft(await barriers(page)).toEqual([]);
  }
  const withWords = ["/activity", "/events/[id]", "/threads/[id]", "/sessions/[id]", "/memory/[id]", "/approvals"];
  expect(showing).toEqual(expect.arrayContaining([...withWords, "/artifacts/[id]", "/alerts/[id]", "/findings"]));
});
