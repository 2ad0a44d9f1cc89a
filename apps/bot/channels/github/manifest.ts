import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { type Environment, SettingError } from "../../../../core/config/settings.ts";
import { packagePath } from "../../../../core/package-path.ts";
import { CALLBACK_PATH } from "./oauth.ts";
import { readUrls } from "./settings.ts";

const TIMEOUT_MS = 15_000;

type Wish = {
  name: string;
  organisation?: string;
  /** Where GitHub reaches Heddle. Without it, the App sends no webhooks. */
  publicUrl?: string;
  /** Where browsers reach the console. */
  origins: [string, ...string[]];
  /** The path to which GitHub brings the code. */
  returnTo: string;
  state: string;
};

/** The form that a browser posts to GitHub, where one more click creates the App. */
export function manifestForm(env: Environment, { name, organisation, publicUrl, origins, returnTo, state }: Wish) {
  const manifest = {
    ...(parse(readFileSync(packagePath("app.yml"), "utf8")) as object),
    name,
    url: publicUrl ?? origins[0],
    // GitHub wants a public address even for a webhook that is off.
    hook_attributes: { url: `${publicUrl ?? "https://example.com"}/api/github/webhooks`, active: Boolean(publicUrl) },
    redirect_url: origins[0] + returnTo,
    setup_url: `${origins[0]}/setup`,
    callback_urls: [...new Set(origins)].map((origin) => origin + CALLBACK_PATH),
  };
  const owner = organisation ? `/organizations/${organisation}` : "";
  return {
    url: `${readUrls(env).webUrl}${owner}/settings/apps/new?state=${state}`,
    manifest: JSON.stringify(manifest),
  };
}

const created = z.object({
  id: z.number(),
  pem: z.string(),
  webhook_secret: z.string().nullish(),
  client_id: z.string(),
  client_secret: z.string(),
  html_url: z.url({ protocol: /^https?$/ }),
});

async function post(url: string, body?: URLSearchParams): Promise<{ status: number; json: unknown }> {
  const options = { method: "POST", headers: { accept: "application/json" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await fetch(url, { ...options, body }).catch(() => {
    throw new SettingError("GitHub does not answer. Check this machine's network, and try again.");
  });
  return { status: response.status, json: await response.json().catch(() => undefined) };
}

/** GitHub gives a new App's credentials once, for the code that came back with the browser. */
export async function redeemCode(env: Environment, code: string): Promise<z.infer<typeof created>> {
  const { status, json } = await post(`${readUrls(env).apiUrl}/app-manifests/${code}/conversions`);
  const app = created.safeParse(json).data;
  if (app) return app;
  throw new SettingError(`GitHub did not hand over the App (status ${status}). Enter its ID and key by hand.`);
}

/** GitHub checks the client before the code, so a code that it never gave tells whether the client is right. */
export async function checkClient(env: Environment): Promise<void> {
  const { GITHUB_CLIENT_ID: client_id, GITHUB_CLIENT_SECRET: client_secret } = env;
  if (!client_id || !client_secret) throw new SettingError("Give both GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.");
  const body = new URLSearchParams({ client_id, client_secret, code: "none" });
  const { json } = await post(`${readUrls(env).webUrl}/login/oauth/access_token`, body);
  if (!z.object({ error: z.literal("bad_verification_code") }).safeParse(json).success)
    throw new SettingError("GitHub does not know this client ID and secret. Copy both from the App's settings page.");
}
