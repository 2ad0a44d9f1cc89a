import { randomUUID } from "node:crypto";
import {
  discoverOAuthServerInfo,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  refreshAuthorization,
  registerClient,
  selectClientAuthMethod,
  startAuthorization,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/sdk/shared/auth.js";
import { checkResourceAllowed } from "@modelcontextprotocol/sdk/shared/auth-utils.js";
import { LATEST_PROTOCOL_VERSION } from "@modelcontextprotocol/sdk/types.js";
import { causeOf } from "../../core/plugins/calls.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { ANSWER_MS, checkAddress, fetchFor, type Typed } from "./reach.ts";

type Wanted = Typed & { clientId?: string; clientSecret?: string; scope?: string };

/** Found once for each sign-in and kept, so that no later metadata can send its tokens elsewhere. */
type Authority = {
  issuer: string;
  metadata?: AuthorizationServerMetadata;
  resource?: string;
  client: OAuthClientInformationMixed;
};

export type Attempt = Authority & { redirectUri: string; codeVerifier: string };

/** One sign-in, whose `id` outlasts its tokens. */
export type Grant = Authority & {
  id: string;
  by: string;
  accessToken: string;
  refreshToken?: string;
  renewAt?: number;
};

/** What the server says to someone with no token, which may be where its metadata is. */
async function challengeOf(url: string) {
  const clientInfo = { name: "heddle", version: "1" };
  const params = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo };
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params }),
    redirect: "manual",
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  await response.body?.cancel();
  return { status: response.status, ...extractWWWAuthenticateParams(response) };
}

/** Finds how to sign in to a server. Throws where Heddle could not, or must not. */
export async function discover(wanted: Wanted) {
  const { status, resourceMetadataUrl, scope } = await challengeOf(wanted.url);
  // The SDK would pass over a refusal of this one in silence.
  if (resourceMetadataUrl) await checkAddress(wanted, resourceMetadataUrl);
  const found = await discoverOAuthServerInfo(wanted.url, { resourceMetadataUrl, fetchFn: fetchFor(wanted) });
  const { authorizationServerUrl: issuer, authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!metadata) {
    throw new Error(
      status < 300
        ? "It asks for no sign-in. Choose None."
        : `It answers ${status}, and says nothing of OAuth. Check the address, or give it a header.`,
    );
  }
  const resource = resourceMetadata?.resource;
  if (resource && !checkResourceAllowed({ requestedResource: wanted.url, configuredResource: resource }))
    throw new Error(`Its sign-in is for ${resource}. Give that as the address.`);
  for (const each of [metadata.authorization_endpoint, metadata.token_endpoint])
    await checkAddress(wanted, new URL(each));
  if (!wanted.clientId && !metadata.registration_endpoint)
    throw new Error(
      `${new URL(issuer).host} lets no program register itself. Register Heddle there, and enter its client id.`,
    );
  return { issuer, metadata, resource, scope: wanted.scope ?? scope ?? resourceMetadata?.scopes_supported?.join(" ") };
}

/** Heddle registers anew each time: were an old client forgotten, the admin would be stuck on the other's error page. */
export async function begin(wanted: Wanted, redirectUri: string, state: string) {
  const { scope, ...found } = await discover(wanted);
  const { issuer, metadata, resource } = found;
  const methods = metadata.token_endpoint_auth_methods_supported;
  const clientMetadata = {
    client_name: "Heddle",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: ["none", "client_secret_basic", "client_secret_post"].find((each) =>
      methods?.includes(each),
    ),
  };
  const client = wanted.clientId
    ? { client_id: wanted.clientId, client_secret: wanted.clientSecret }
    : await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn: fetchFor(wanted) });
  const request = { metadata, clientInformation: client, redirectUrl: redirectUri, scope, state, resource };
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, request);
  return { url: authorizationUrl.href, attempt: { ...found, client, redirectUri, codeVerifier } satisfies Attempt };
}

/** They are renewed a little early, so that none runs out on its way. */
function keep({ access_token, refresh_token, expires_in }: OAuthTokens) {
  const lifeMs = expires_in && expires_in * SECOND_MS;
  const renewAt = lifeMs ? Date.now() + lifeMs - Math.min(lifeMs / 2, MINUTE_MS) : undefined;
  return { accessToken: access_token, refreshToken: refresh_token, renewAt };
}

/** `iss` is who the browser says gave the code. One server's code must never be shown to another. */
export async function finish(typed: Typed, attempt: Attempt, by: string, answer: { code: string; iss?: string }) {
  const { issuer, metadata, resource, client, redirectUri, codeVerifier } = attempt;
  const origins = [issuer, metadata?.token_endpoint ?? issuer].map((each) => new URL(each).origin);
  if (answer.iss && !(URL.canParse(answer.iss) && origins.includes(new URL(answer.iss).origin)))
    throw new Error(`The answer came from another sign-in server than ${issuer}.`);
  const tokens = await exchangeAuthorization(issuer, {
    metadata,
    clientInformation: client,
    authorizationCode: answer.code,
    codeVerifier,
    redirectUri,
    resource,
    fetchFn: fetchFor(typed),
  });
  return { id: randomUUID(), by, issuer, metadata, resource, client, ...keep(tokens) } satisfies Grant;
}

/** Gives the renewed grant, or why it was refused for good. Throws where a later try may work. */
export async function refresh(typed: Typed, grant: Grant, refreshToken: string): Promise<Grant | string> {
  const { issuer, metadata, resource, client: clientInformation } = grant;
  let isRefused = false;
  async function fetchFn(url: string | URL, init?: RequestInit) {
    const response = await fetchFor(typed)(url, init);
    // GitHub refuses with a 200.
    const { error } = Object(
      await response
        .clone()
        .json()
        .catch(() => ({})),
    ) as { error?: unknown };
    isRefused =
      ([400, 401].includes(response.status) || (response.ok && !!error)) && error !== "temporarily_unavailable";
    return isRefused && response.ok ? new Response(response.body, { status: 400 }) : response;
  }
  try {
    const tokens = await refreshAuthorization(issuer, { metadata, clientInformation, refreshToken, resource, fetchFn });
    return { ...grant, ...keep(tokens) };
  } catch (error) {
    if (isRefused) return reasonOf(error);
    throw new Error(reasonOf(error));
  }
}

/** Asks the sign-in server to end a grant, where it offers that. */
export async function revoke(typed: Typed, { metadata, client, accessToken, refreshToken }: Grant): Promise<void> {
  if (!metadata || !("revocation_endpoint" in metadata) || typeof metadata.revocation_endpoint !== "string") return;
  const { client_id, client_secret } = client;
  const method = selectClientAuthMethod(client, metadata.token_endpoint_auth_methods_supported ?? []);
  const body = new URLSearchParams({ token: refreshToken ?? accessToken });
  const headers: Record<string, string> = {};
  if (method === "client_secret_basic") headers.authorization = `Basic ${btoa(`${client_id}:${client_secret}`)}`;
  else body.set("client_id", client_id);
  if (method === "client_secret_post" && client_secret) body.set("client_secret", client_secret);
  await fetchFor(typed)(metadata.revocation_endpoint, { method: "POST", headers, body });
}

/** A schema's complaint could quote the tokens that it was given. */
export function reasonOf(error: unknown): string {
  if (error instanceof OAuthError) return causeOf(error.message || error.errorCode);
  const isMalformed = error instanceof Error && /^(?:\$?Zod|Syntax)Error$/.test(error.name);
  return isMalformed ? "Its sign-in server's answer is not OAuth's." : causeOf(error);
}
