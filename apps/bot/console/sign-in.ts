import type { IncomingMessage } from "node:http";
import { parse } from "hono/utils/cookie";
import type { AuthOptions } from "next-auth";
import { audit } from "../../../core/audit/audit.ts";
import type { Environment } from "../../../core/config/settings.ts";
import { ownName } from "../../../core/config/tenants.ts";
import type { Store } from "../../../core/database/store.ts";
import { hashOf } from "../../../core/hash.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { recognise } from "../../../core/people/logins.ts";
import { createPass, holderOf, PASS_LIFE_MS, usePass } from "../../../core/people/passes.ts";
import { levelOf } from "../../../core/rights/levels.ts";
import type { Caller } from "../../../workers/feature/caller.ts";
import { readClient } from "../channels/github/oauth.ts";
import { account } from "../channels/github/payloads.ts";
import { seenAccountOf } from "../channels/github/threads.ts";
import type { Shared } from "./service.ts";
import { findVisitor } from "./visitor.ts";

const cookieOf = ({ tenant }: Shared["settings"]) => `${ownName(tenant)}.pass`;

type Provider = AuthOptions["providers"][number];

/** The cookie holds only the key of a stored pass, so signing out, or losing a level, counts at once. */
export async function visitorOf(
  { services, settings }: Shared,
  { headers }: IncomingMessage,
): Promise<Caller | undefined> {
  const key = parse(headers.cookie ?? "")[cookieOf(settings)];
  const actor = key && (await holderOf(services.store.db, "browser", key));
  const visitor = actor ? await findVisitor(services, actor) : undefined;
  return visitor && { ...visitor, browser: hashOf(key) };
}

function gitHubProviders(env: Environment, store: Store): Provider[] {
  const client = readClient(env);
  if (!client) return [];
  const { clientId, clientSecret, apiUrl, webUrl } = client;
  const issuer = `${webUrl}/login/oauth`;
  const provider: Provider = {
    id: "github",
    name: "GitHub",
    type: "oauth",
    issuer,
    clientId,
    clientSecret,
    client: { token_endpoint_auth_method: "client_secret_post" },
    checks: ["state", "pkce"],
    authorization: { url: `${issuer}/authorize`, params: { scope: "" } },
    token: `${issuer}/access_token`,
    userinfo: `${apiUrl}/user`,
    httpOptions: { timeout: 10_000 },
    async profile(given) {
      const sighting = seenAccountOf(account.parse(given));
      return { id: (await recognise(store, [sighting]))(sighting) };
    },
  };
  return [provider];
}

export function authOptions({ services, settings, connections, secret }: Shared, origin: string): AuthOptions {
  const { store, log } = services;
  const { db } = store;
  const link: Provider = {
    id: "link",
    name: "a one-time link",
    type: "credentials",
    credentials: { key: {} },
    async authorize(given) {
      const actor = await usePass(db, "link", String(given?.key));
      return actor ? { id: actor } : null;
    },
  };
  return {
    secret: secret("console sign-in").toString("hex"),
    providers: [link, ...gitHubProviders(connections.env, store)],
    pages: { signIn: "/sign-in", signOut: "/sign-in", error: "/sign-in" },
    session: { strategy: "jwt", maxAge: PASS_LIFE_MS.browser / 1000 },
    cookies: {
      sessionToken: {
        name: cookieOf(settings),
        options: { httpOnly: true, sameSite: "lax", path: "/", secure: origin.startsWith("https:") },
      },
    },
    callbacks: {
      async signIn({ user: { id: actor } }) {
        const level = await levelOf(services, await personOf(db, actor));
        await audit(db, { kind: "decision", action: "sign_in", subject: actor, outcome: level ?? "refused", actor });
        return level !== undefined;
      },
      // The user is there only on signing in, whatever the types say.
      jwt: async ({ token, user }) => (user ? { sub: await createPass(db, "browser", user.id) } : token),
    },
    events: { signOut: ({ token }) => usePass(db, "browser", token.sub ?? "").then(() => {}) },
    logger: {
      error: (code, cause) =>
        log.warn({ code, err: "error" in cause ? cause.error : cause }, "Signing in to the console failed"),
      warn: (code) => log.debug({ code }, "A warning from next-auth"),
    },
  };
}
