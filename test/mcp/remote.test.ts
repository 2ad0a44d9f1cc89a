import { expect, test } from "vitest";
import { ensureBuild } from "../../scripts/outputs.js";
import { operationsOf } from "../console/operations.ts";
import { ADMIN_TOKEN, clientOf, commandOf } from "../support/api.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { delegating, eventually, startServer, until } from "../support/heddle.ts";
import { listen, listenRaw } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { startWiki } from "./wiki.ts";

await ensureBuild();

const READ = { mcp: { wiki: { read: "*" } } };

async function start(options?, settings?) {
  const [wiki, heddle] = await Promise.all([
    startWiki(options),
    underPolicy(READ, { visibility: "private" }, settings),
  ]);
  const { mcp } = await operationsOf(heddle);
  const add = (more?) => mcp.save({ name: "wiki", url: wiki.url, signIn: "oauth", ...more });
  const consent = async (choice?) => wiki.consent((await mcp.beginSignIn({ name: "wiki" })).url, choice);
  const signIn = async () => mcp.finishSignIn(await consent());
  const shown = async () => (await mcp.list()).servers[0];
  async function ask(call = tool("mcp_wiki_search", { words: "releases" })) {
    heddle.model.script = acting(call);
    await heddle.repo.issue({ body: "@heddle look it up" });
    await heddle.idle();
    return heddle.model.calls.at(-1).last;
  }
  const alerts = () => heddle.db.alert.findMany({ where: { state: "open" } });
  return { ...heddle, wiki, mcp, add, consent, signIn, shown, ask, alerts };
}

const FOUND = "The page on releases says: ship on Tuesdays.";

/** Another process, as its admin's operations. */
async function another({ env }) {
  const server = await startServer(env, { parts: ["web"] });
  return (await operationsOf({ ...server, env })).mcp;
}

test("a server is added, signed in to, used and removed, on every process, and its tokens show nowhere", async () => {
  const heddle = await start();
  const { wiki, mcp, add, signIn, shown, ask, db, model, logs } = heddle;
  const other = await another(heddle);
  expect(await other.save({ name: " Wiki ", url: ` ${wiki.url} `, signIn: "oauth" })).toEqual({
    name: "wiki",
    needsSignIn: true,
  });
  expect(await shown()).toMatchObject({ state: "not_signed_in", tools: [] });
  await other.finishSignIn(await heddle.consent());
  expect(wiki.granted).toEqual([{ scopes: ["pages"], resource: wiki.url }]);
  await until(async () => (await ask()) === FOUND);
  expect(await shown()).toMatchObject({
    state: "connected",
    signedInBy: "github:ada",
    tools: [{ roles: ["assistant"] }, {}],
  });
  expect(await heddle.alerts()).toEqual([]);

  wiki.expire();
  expect(await ask(tool("mcp_wiki_whoami"))).toBe("You are [redacted].");
  const row = await db.mcpServer.findFirst();
  const seen = JSON.stringify(
    [
      model.calls,
      logs,
      await mcp.list(),
      await db.step.findMany(),
      Buffer.from(row.sealed).toString("latin1"),
      row.tools,
    ],
    (_, value) => (typeof value === "bigint" ? 0 : value),
  );
  expect([wiki.issued.length, wiki.issued.filter((token) => seen.includes(token))]).toEqual([4, []]);

  expect(await add()).toMatchObject({ needsSignIn: false });
  await expect(add({ isNew: true })).rejects.toThrow("There is already an MCP server wiki");
  await signIn();
  await mcp.remove({ name: "wiki" });
  expect([wiki.refresh.size, (await other.list()).servers]).toEqual([0, []]);
  expect(await ask()).toContain("There is no tool");
  const audited = () => db.read`SELECT record FROM "AuditEntry" WHERE record::text LIKE '%mcp_server%' ORDER BY seq`;
  await eventually(async () => (await audited()).map(({ record }) => record.outcome)).toEqual([
    "added",
    "signed in",
    "changed",
    "signed in",
    "removed",
  ]);
});

test("processes that find a token dead together use its refresh token once", async () => {
  const heddle = await start();
  const { wiki, mcp, add, signIn } = heddle;
  await add();
  await signIn();
  const all = [mcp, await another(heddle), await another(heddle)];
  const connect = () => Promise.all(all.map((each) => each.connect({ name: "wiki" })));
  await connect();
  const { refusals } = wiki;
  wiki.expire();
  wiki.beforeRenewal = () => until(() => wiki.refusals >= refusals + 3);
  expect(await connect()).toMatchObject(Array(3).fill({ state: "connected" }));
  expect(wiki.renewals).toBe(1);
});

test("a token is renewed before it runs out, and a renewal that a dead process had claimed is taken over", async () => {
  const { wiki, mcp, add, signIn, db } = await start({ lifeSeconds: 0.002 });
  await add();
  await signIn();
  await mcp.connect({ name: "wiki" });
  const { renewals, refusals } = wiki;
  await db.mcpServer.updateMany({ data: { renewingUntil: new Date(Date.now() + 300) } });
  await mcp.connect({ name: "wiki" });
  expect([wiki.renewals > renewals, wiki.refusals]).toEqual([true, refusals]);
});

test("an outage of the sign-in server loses nothing, and a revoked sign-in names the step that mends it", async () => {
  const heddle = await start();
  const { wiki, add, signIn, shown, ask, alerts } = heddle;
  await add();
  await signIn();
  expect(await ask()).toBe(FOUND);
  wiki.expire();
  wiki.isDown = true;
  expect(await ask()).toBe("Error: mcp_wiki_search failed: Its sign-in cannot be renewed just now: Try later.");
  wiki.isDown = false;
  expect(await ask()).toBe(FOUND);

  wiki.revoke();
  const step = /expired or was revoked \(\[redacted\] is no good\)\. An admin must sign in to it in the console/;
  expect(await ask()).toMatch(step);
  await eventually(alerts).toMatchObject([
    { title: "The MCP server wiki does not let Heddle in", evidence: expect.stringMatching(step) },
  ]);
  await eventually(shown).toMatchObject({ state: "refused", fault: expect.stringMatching(step) });

  const { renewals } = wiki;
  await heddle.stop();
  const restarted = await startServer(heddle.env);
  heddle.github.target = `${restarted.url}/api/github/webhooks`;
  expect([await ask(), wiki.renewals]).toEqual([expect.stringMatching(step), renewals]);
  const { mcp } = await operationsOf({ ...restarted, env: heddle.env });
  await mcp.finishSignIn(await wiki.consent((await mcp.beginSignIn({ name: "wiki" })).url));
  expect(await ask()).toBe(FOUND);
  expect(await alerts()).toEqual([]);
});

test("an answer counts once, for the admin who asked, and a refusal leaves the old sign-in working", async () => {
  const heddle = await start({}, { HEDDLE_ADMINS: "github:ada,github:grace" });
  const { wiki, mcp, add, consent, shown } = heddle;
  await add();
  const answer = await consent();
  const stale = "This is not the latest sign-in that you began";
  await expect((await operationsOf(heddle, "github:grace")).mcp.finishSignIn(answer)).rejects.toThrow(stale);
  await expect((await operationsOf(heddle, "github:lin", "operator")).mcp.finishSignIn(answer)).rejects.toThrow(
    "for admins",
  );
  for (const state of ["wiki.guess", "", "\0.x"])
    await expect(mcp.finishSignIn({ ...answer, state })).rejects.toThrow(stale);
  await mcp.finishSignIn(answer);
  await expect(mcp.finishSignIn(answer)).rejects.toThrow(stale);

  await mcp.finishSignIn(await consent("Deny"));
  await eventually(shown).toMatchObject({ state: "connected", failure: "You said no." });
  await mcp.finishSignIn({ ...(await consent()), iss: "https://other.example" });
  expect([(await shown()).failure, wiki.granted.length]).toEqual([
    expect.stringContaining("another sign-in server"),
    1,
  ]);
});

test("a client of the admin's own works, and its secret is shown to no other sign-in server", async () => {
  const client = { client_id: "ours", client_secret: "a secret of our own", redirect_uris: [] };
  const { wiki, mcp, add, signIn, shown, ask, url } = await start({ client });
  client.redirect_uris.push(`${url}/settings/mcp/signed-in`);
  await expect(add()).rejects.toThrow("lets no program register itself");
  await add({ clientId: "ours", clientSecret: client.client_secret });
  await add({ clientId: "ours", clientSecret: "", scope: "pages, drafts" });
  await signIn();
  wiki.expire();
  expect([await ask(), wiki.granted[0].scopes]).toEqual([FOUND, ["pages", "drafts"]]);
  expect(JSON.stringify(await shown())).not.toContain(client.client_secret);

  wiki.resourceMetadata = { authorization_servers: [(await startWiki()).signInUrl] };
  await expect(mcp.beginSignIn({ name: "wiki" })).rejects.toThrow("enter the client secret again");
});

test("metadata leads to no private host or plain HTTP that the admin did not name", async () => {
  const { wiki, add, signIn, ask } = await start({ signInHost: "localhost" });
  await expect(add()).rejects.toThrow(`${wiki.signInUrl} for signing in, which is not https`);
  let knocks = 0;
  const { port } = await listenRaw((socket) => (knocks++, socket.destroy()));
  wiki.resourceMetadata = { authorization_servers: [`https://localhost:${port}`] };
  await expect(add()).rejects.toThrow("which is a private address. If that is yours, enter it as its sign-in server.");
  expect(wiki.signInRequests).toBe(0);

  const own = await startWiki();
  wiki.resourceMetadata = { authorization_servers: [own.signInUrl] };
  for (const field of ["token_endpoint", "authorization_endpoint"]) {
    own.metadata = { [field]: `https://localhost:${port}/x` };
    await expect(add()).rejects.toThrow("a private address");
  }
  own.metadata = { registration_endpoint: `https://localhost:${port}/x` };
  await add();
  await expect(signIn()).rejects.toThrow("a private address");
  wiki.resourceMetadata = { resource: own.url };
  await expect(add({ signInServer: wiki.signInUrl })).rejects.toThrow(`Its sign-in is for ${own.url}`);
  expect(knocks).toBe(0);

  wiki.resourceMetadata = {};
  await add({ signInServer: wiki.signInUrl });
  await signIn();
  expect(await ask()).toBe(FOUND);
});

test("a header is tried before it is saved, is kept while its origin is, and follows no redirect elsewhere", async () => {
  const { wiki, mcp, add, shown, ask, db } = await start();
  const token = "a-token-of-the-wiki";
  wiki.access.add(token);
  await expect(add({ signIn: "none" })).rejects.toThrow("Nothing was saved. It wants a sign-in.");
  await expect(add({ signIn: "header", value: "wrong" })).rejects.toThrow("It refuses this header.");
  await expect(add({ signIn: "none", url: `${wiki.url}/more` })).rejects.toThrow("most often ends in /mcp");
  await expect(add({ signIn: "header", value: "a\nb" })).rejects.toThrow("line break");
  await expect(add({ url: "wiki.example.com" })).rejects.toThrow("write a whole address");
  await expect(add({ command: "sh" })).rejects.toThrow("command");
  expect(await db.mcpServer.count()).toBe(0);
  for (const value of [`${token}\n`, `Bearer ${token}`, `authorization: Bearer ${token}`, ""])
    await add({ signIn: "header", value, url: `${wiki.url}?key=a-key-in-the-address&toolsets=pull_requests` });
  expect(await ask(tool("mcp_wiki_whoami"))).toBe("You are [redacted].");
  const { entered } = await shown();
  expect(entered).toEqual({
    url: `${wiki.url}?key=…&toolsets=pull_requests`,
    signIn: "header",
    header: "Authorization",
  });
  await add(entered);

  const heard = [];
  const elsewhere = await listen((request, response) => (heard.push(request.headers), response.end()));
  const mover = await listen((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
  await expect(add({ signIn: "header", url: elsewhere.url })).rejects.toThrow("Give the token");
  await expect(add({ signIn: "header", url: mover.url, value: token })).rejects.toThrow("not followed");
  expect(heard).toEqual([]);

  wiki.expire();
  expect(await ask()).toContain("An admin must change them in the console");
  await wiki.close();
  await expect(mcp.connect({ name: "wiki" })).rejects.toThrow("still cannot be reached");
  expect((await shown()).state).toBe("unreachable");
});

test("under another secret key a server says that it must be entered again, and can be", async () => {
  const heddle = await start();
  await heddle.add();
  await heddle.signIn();
  await heddle.stop();
  const mcp = await another({ env: { ...heddle.env, HEDDLE_SECRET_KEY: "another secret key, of 32 letters or more" } });
  const shown = async () => (await mcp.list()).servers[0];
  await eventually(shown).toMatchObject({ state: "refused", fault: expect.stringContaining("enter it again") });
  await mcp.save({ name: "wiki", url: heddle.wiki.url, signIn: "oauth" });
  expect((await shown()).state).toBe("not_signed_in");
});

test("a change that began before another admin's is refused", async () => {
  const { add, shown } = await start();
  await add();
  const { revision: base } = await shown();
  await add({ scope: "read", base });
  await expect(add({ scope: "write", base })).rejects.toThrow("was changed meanwhile");
  expect((await shown()).entered.scope).toBe("read");
});

test("the policy gives a server's tools to Roles, and takes them from the rest", async () => {
  const heddle = await start();
  const { add, signIn, shown, ask, setPolicy, model, repo, idle } = heddle;
  await add();
  await signIn();
  const { roles } = await operationsOf(heddle);
  await roles.create({ name: "librarian", description: "Finds pages.", prompt: "Find pages." });
  await expect(setPolicy({ mcp: { wiki: { roles: "librarain" } } })).rejects.toThrow('Did you mean "librarian"');
  await setPolicy({ mcp: { wiki: { read: "*", roles: "librarian" } } });
  expect(await ask()).toContain("There is no tool");
  expect((await shown()).tools[0].roles).toEqual(["librarian"]);
  expect(model.calls.find(({ tools }) => tools.includes("start_session")).text).toContain("wiki: librarian");
  const search = tool("mcp_wiki_search", { words: "releases" });
  model.script = delegating(({ called }) => (called.length > 0 ? "Done." : search), "librarian");
  await repo.issue({ body: "@heddle look it up" });
  await idle();
  expect(model.calls.at(-1).last).toBe(FOUND);
  await expect(roles.reset({ name: "librarian" })).rejects.toThrow("The policy names librarian");
});

test("the API and the command line add, list and remove servers", async () => {
  const { wiki, url, env } = await start({}, { HEDDLE_API_TOKEN: ADMIN_TOKEN });
  const [api, heddle] = [clientOf(url, ADMIN_TOKEN), commandOf(env)];
  wiki.access.add("a-token-of-the-wiki");
  expect(await api("PUT /mcp/servers/run", { url: wiki.url, command: "sh" })).toMatchObject({ status: 400 });
  expect(await api("PUT /mcp/servers/docs", { url: wiki.url, signIn: "oauth" })).toMatchObject({ needsSignIn: true });
  expect((await api("GET /openapi.json")).paths["/mcp/servers/{name}"].put.summary).toContain("MCP");
  const added = await heddle(`mcp add wiki ${wiki.url} --header Authorization`, "a-token-of-the-wiki\n");
  expect(added).toMatchObject({ code: 0, out: "wiki is saved.\n" });
  expect(await api("POST /mcp/servers/wiki/connect")).toMatchObject({ state: "connected" });
  expect(JSON.parse((await heddle("mcp --json")).out)).toMatchObject([
    { server: "docs", error: expect.stringContaining("Nobody has signed in") },
    { server: "wiki", error: null, tools: [{ name: "mcp_wiki_search" }, { name: "mcp_wiki_whoami" }] },
  ]);
  expect(await api("DELETE /mcp/servers/docs")).toEqual({ status: 200, name: "docs" });
  expect(await heddle("mcp remove wiki")).toMatchObject({ code: 0, out: "wiki is removed.\n" });
  expect(await api("GET /mcp/servers")).toEqual({ status: 200, servers: [] });
});
