import { expect, onTestFinished, test, vi } from "vitest";
import { Connections } from "../../apps/bot/connections/connections.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { web as feature } from "../../features/web/index.ts";
import { search } from "../../features/web/search-services.ts";
import { searchServiceOf } from "../../features/web/settings.ts";
import { operationsOf } from "../console/operations.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually, REQUESTS, until } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { fakeWeb } from "../support/web.ts";

const web = vi.hoisted(() => ({ current: undefined }));

vi.mock("../../workers/tools/guard.ts", async (original) => {
  const { guardedAgent } = await original();
  return { guardedAgent: () => guardedAgent(web.current ?? {}) };
});

const KEY = "a-key-of-the-search-service";
const PAGE = "http://docs.test/eol";
const look = (query, more?) => tool("web_search", { query, more });

/** SearXNG and Brave's API on one port. `replies` are given first, in turn. */
async function startSearch() {
  const [asked, replies] = [[], []];
  const hit = { url: PAGE, title: "Release schedule" };
  const { url } = await listen((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://any.test");
    asked.push(Object.fromEntries(searchParams));
    const brave =
      request.headers["x-subscription-token"] === KEY
        ? [200, { type: "search", web: { results: [{ ...hit, description: "It ends in April." }] } }]
        : [422, { error: { code: "SUBSCRIPTION_TOKEN_INVALID" } }];
    const searxng = [
      200,
      {
        results: [
          { ...hit, content: "It ends in April." },
          { url: "magnet:?x", content: null },
        ],
      },
    ];
    const [status, body, headers] = replies.shift() ?? { "/search": searxng, "/res/v1/web/search": brave }[pathname];
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  return { asked, replies, searxng: { SEARXNG_URL: url }, brave: { BRAVE_API_URL: url, BRAVE_API_KEY: KEY } };
}

test("on a stranger's public issue it searches, reads a result and links to it, and reads no other page", async () => {
  const { asked, brave } = await startSearch();
  web.current = await fakeWeb((_, response) => response.end("Node 20 ends on 30 April."));
  const { repo, model, db, idle } = await underPolicy({}, {}, brave);
  const issue = await repo.issue({ by: "mallory" });
  const fetches = [PAGE, `${PAGE}?secret`].map((url) => tool("fetch_url", { url }));
  model.script = acting(look("node 20 end of life", ["node lts"]), ...fetches, `See ${PAGE}`);
  await issue.comment("@heddle look it up").then(idle);

  expect(asked.map(({ q }) => q)).toEqual(["node 20 end of life", "node lts"]);
  expect(model.calls.at(-1).text).toMatch(/ends in April.*ends on 30 April.*No trusted person has linked/s);
  expect(issue.answers).toEqual([`See ${PAGE}`]);
  expect((await db.session.findFirst()).exposure).toContain("web");
});

test("in a chat, a query with new words waits for an Approval once results have been read", async () => {
  const { asked, searxng } = await startSearch();
  const { slack, model, db, settled } = await startEverywhere({}, searxng);
  const general = slack.channel();
  model.script = acting(look("!!g node lts"), look("Node release schedule, April"), look("node project-zanzibar"));
  const { ts } = await general.say(`${HEDDLE} look it up`);
  const { id } = await until(() => db.approval.findFirst());
  await settled();
  expect(asked).toEqual(["g node lts", "Node release schedule, April"].map((q) => ({ q, format: "json" })));
  expect(general.answers.join()).toContain("node project-zanzibar");

  await general.say(`${HEDDLE} approve ${id}`, { thread_ts: ts });
  await eventually(() => general.answers.at(-1)).toContain("It ends in April");
  expect(asked.slice(2)).toMatchObject([{ q: "node project-zanzibar" }]);
});

test("it is not offered with no service, nor to a stranger", async () => {
  const { searxng } = await startSearch();
  const answering = { rules: [{ ...REQUESTS, strangers: true }] };
  for (const [policy, settings, by] of [
    [{}, {}, "ada"],
    [answering, searxng, "mallory"],
  ]) {
    const { issue, model, idle } = await underPolicy(policy, {}, settings);
    model.script = acting(look("node"));
    await issue.comment("@heddle look it up", { by }).then(idle);
    expect(model.calls.at(-1).last).toContain('There is no tool "web_search"');
  }
});

test("a service's faults are told with their fix, and no redirect is followed", async () => {
  const { asked, replies, searxng, brave } = await startSearch();
  const ask = (env, ...given) => {
    replies.push(...given);
    return search(searchServiceOf(env), { words: "a", within: "month" }).catch(({ message }) => message);
  };
  expect(await ask(brave, [429, {}])).toEqual([{ url: PAGE, title: "Release schedule", text: "It ends in April." }]);
  expect(asked[1]).toMatchObject({ freshness: "pm" });
  expect(await ask(brave, [200, { type: "search" }])).toEqual([]);
  expect(await ask({ ...brave, BRAVE_API_KEY: "wrong" })).toContain("refuses the key");
  expect(await ask(brave, [302, {}, { location: "/search" }])).toContain("answered 302");
  expect(await ask(searxng, [403, {}])).toContain("search.formats");
  expect(await ask(searxng, [200, "<html>"])).toContain("other than results");
  expect(await ask(searxng, [200, { results: [], unresponsive_engines: [["a", "CAPTCHA"]] }])).toContain("its engines");
  expect(await ask({ SEARXNG_URL: `${searxng.SEARXNG_URL}/search?q=` })).toHaveLength(1);
});

test("doctor tries the service, and names a wrong setting", async () => {
  const { searxng, brave } = await startSearch();
  const check = async (env) =>
    (await feature.doctor.settings(env)).map(({ status, detail }) => `${status}: ${detail}`).join();
  expect(await check({})).toMatch(/^off/);
  expect(await check(searxng)).toBe("ok: SearXNG answered a search.");
  expect(await check({ ...brave, BRAVE_API_KEY: "wrong" })).toMatch(/^fail.*BRAVE_API_KEY/);
  expect(await check({ ...brave, ...searxng })).toMatch(/^fail.*both set/);
  expect(await check({ SEARXNG_URL: "localhost:8888" })).toMatch(/^fail: SEARXNG_URL must be an address/);
});

test("a service that is connected in the console is tried first, and used at once", async () => {
  const { brave } = await startSearch();
  const heddle = await underPolicy({}, {}, { BRAVE_API_URL: brave.BRAVE_API_URL });
  const connections = new Connections(heddle.env, readSettings(heddle.env));
  await connections.watch(heddle.db, heddle.services.log);
  onTestFinished(() => connections.stop());
  const { connections: operations } = await operationsOf({ ...heddle, connections });
  const save = (BRAVE_API_KEY) => operations.save({ name: "search", base: 0, values: { BRAVE_API_KEY } });
  await expect(save("wrong")).rejects.toThrow("refuses the key");
  expect(await save(KEY)).toBe("Saved. Brave Search answered a search.");
  expect((await operations.list()).search.isOn).toBe(true);

  await until(() => heddle.services.env.BRAVE_API_KEY);
  heddle.model.script = acting(look("node"));
  await heddle.issue.comment("@heddle look it up").then(heddle.idle);
  expect(heddle.issue.answers).toEqual([expect.stringContaining("It ends in April")]);
});
