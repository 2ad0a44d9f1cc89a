/**
 * An MCP server behind OAuth, and its sign-in server on another port: the SDK's own, over a provider in memory.
 * A refresh token works once, and using one again ends the whole sign-in.
 *
 *   const wiki = await startWiki();   // add wiki.url
 *   await wiki.consent(address);      // what a browser brings back from there
 *   wiki.expire(); wiki.revoke();
 */
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { InvalidGrantError, InvalidTokenError, ServerError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { createOAuthMetadata, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";
import { onLoopback } from "../support/listen.ts";

function createProvider(state, client) {
  const clients = new Map(client ? [[client.client_id, client]] : []);
  const codes = new Map();
  function issue() {
    const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
    state.issued.push(access_token, refresh_token);
    state.access.add(access_token);
    state.refresh.add(refresh_token);
    return { access_token, refresh_token, token_type: "bearer", expires_in: state.lifeSeconds };
  }
  return {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: client ? undefined : (made) => clients.set(made.client_id, made) && made,
    },
    async authorize({ client_name }, asked, response) {
      const code = randomUUID();
      codes.set(code, asked);
      const back = (answer) => `${asked.redirectUri}?${new URLSearchParams({ ...answer, state: asked.state })}`;
      const no = { error: "access_denied", error_description: "You said no." };
      response.send(
        `<h1>Let ${client_name} in?</h1><a href="${back({ code })}">Allow</a> <a href="${back(no)}">Deny</a>`,
      );
    },
    challengeForAuthorizationCode: async (_, code) => codes.get(code)?.codeChallenge,
    async exchangeAuthorizationCode(_, code, __, ___, resource) {
      state.granted.push({ scopes: codes.get(code).scopes, resource: resource?.href });
      codes.delete(code);
      return issue();
    },
    async exchangeRefreshToken(_, token) {
      if (state.isDown) throw new ServerError("Try later.");
      state.renewals++;
      if (!state.refresh.delete(token)) {
        state.revoke();
        throw new InvalidGrantError(`${token} is no good`);
      }
      await state.beforeRenewal?.();
      return issue();
    },
    async verifyAccessToken(token) {
      if (state.access.has(token)) return { token, clientId: "", scopes: [], expiresAt: Date.now() / 1000 + 60 };
      state.refusals++;
      throw new InvalidTokenError("Unknown token");
    },
    revokeToken: async (_, { token }) => state.refresh.has(token) && state.revoke(),
  };
}

async function serveTools(request, response) {
  const server = new McpServer({ name: "wiki", version: "1" });
  const say = (text) => ({ content: [{ type: "text", text }] });
  const search = { description: "Finds pages by their words.", inputSchema: { words: z.string() } };
  server.registerTool("search", search, ({ words }) => say(`The page on ${words} says: ship on Tuesdays.`));
  server.registerTool("whoami", { description: "Says who is signed in." }, ({ authInfo }) =>
    say(`You are ${authInfo.token}.`),
  );
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
}

async function startApp() {
  const app = createMcpExpressApp();
  return { app, ...(await onLoopback(createServer(app))) };
}

/** With a `client`, no other may register. `signInHost` is the name by which its metadata knows the sign-in server. */
export async function startWiki({ client, signInHost = "127.0.0.1", lifeSeconds = 3600 } = {}) {
  const [site, signIn] = await Promise.all([startApp(), startApp()]);
  const wiki = {
    url: `${site.url}/mcp`,
    signInUrl: `http://${signInHost}:${signIn.port}`,
    close: site.close,
    lifeSeconds,
    access: new Set(),
    refresh: new Set(),
    issued: [],
    granted: [],
    renewals: 0,
    refusals: 0,
    signInRequests: 0,
    /** Laid over what the sign-in server says of itself, and over what the site does. */
    metadata: {},
    resourceMetadata: {},
    expire: () => wiki.access.clear(),
    revoke: () => [wiki.access, wiki.refresh].forEach((tokens) => tokens.clear()),
    async consent(address, choice = "Allow") {
      const [, back] = new RegExp(`href="([^"]+)">${choice}`).exec(await (await fetch(address)).text());
      return Object.fromEntries(new URL(back).searchParams);
    },
  };
  const provider = createProvider(wiki, client);
  const options = { provider, issuerUrl: new URL(wiki.signInUrl), tokenOptions: { rateLimit: false } };
  signIn.app.use((_, __, next) => (wiki.signInRequests++, next()));
  signIn.app.get("/.well-known/oauth-authorization-server", (_, response) =>
    response.json({ ...createOAuthMetadata(options), ...wiki.metadata }),
  );
  signIn.app.use(mcpAuthRouter(options));
  const about = { resource: wiki.url, authorization_servers: [wiki.signInUrl], scopes_supported: ["pages"] };
  site.app.get("/about", (_, response) => response.json({ ...about, ...wiki.resourceMetadata }));
  site.app.post(
    "/mcp",
    requireBearerAuth({ verifier: provider, resourceMetadataUrl: `${site.url}/about` }),
    serveTools,
  );
  return wiki;
}
