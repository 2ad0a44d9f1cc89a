import { hash } from "node:crypto";
import { z } from "zod";
import type { Environment } from "../../../../core/config/settings.ts";
import type { SeenAccount } from "../../../../core/people/logins.ts";
import { account } from "./payloads.ts";
import { readUrls } from "./settings.ts";
import { seenAccountOf } from "./threads.ts";

/** GitHub returns a browser only to an address that the App lists, so signing in and linking share this one. */
export const CALLBACK_PATH = "/api/auth/callback/github";

const TIMEOUT_MS = 10_000;

/** The App's own OAuth client, if it is set. */
export function readClient(env: Environment) {
  const [clientId, clientSecret] = [env.GITHUB_CLIENT_ID?.trim(), env.GITHUB_CLIENT_SECRET?.trim()];
  return clientId && clientSecret ? { clientId, clientSecret, ...readUrls(env) } : undefined;
}

type Client = NonNullable<ReturnType<typeof readClient>>;
type Visit = { origin: string; verifier: string };

export function authoriseUrl({ clientId, webUrl }: Client, { origin, verifier }: Visit, state: string): string {
  const query = new URLSearchParams({
    client_id: clientId,
    redirect_uri: origin + CALLBACK_PATH,
    state,
    code_challenge: hash("sha256", verifier, "base64url"),
    code_challenge_method: "S256",
  });
  return `${webUrl}/login/oauth/authorize?${query.toString()}`;
}

async function ask<Data>(url: string, init: RequestInit, schema: z.ZodType<Data>): Promise<Data> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
  return schema.parse(await response.json());
}

/** Who has come back with this grant. Their token serves for nothing else, and is not kept. */
export async function accountOf(client: Client, { origin, verifier }: Visit, code: string): Promise<SeenAccount> {
  const { clientId: client_id, clientSecret: client_secret, webUrl, apiUrl } = client;
  const body = new URLSearchParams({
    client_id,
    client_secret,
    code,
    code_verifier: verifier,
    redirect_uri: origin + CALLBACK_PATH,
  });
  const request = { method: "POST", headers: { accept: "application/json" }, body };
  const { access_token } = await ask(
    `${webUrl}/login/oauth/access_token`,
    request,
    z.object({ access_token: z.string() }),
  );
  return seenAccountOf(await ask(`${apiUrl}/user`, { headers: { authorization: `Bearer ${access_token}` } }, account));
}
