import { isIP } from "node:net";
import { z } from "zod";
import { isPublic } from "../../../../core/addresses.ts";
import { createPass, holderOf, usePass } from "../../../../core/people/passes.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { action, type Call } from "../../../../workers/feature/operation.ts";
import { manifestForm, redeemCode } from "../../channels/github/manifest.ts";
import { readUrls } from "../../channels/github/settings.ts";
import { isEnvironments, refusing, store } from "./connections.ts";

const intake = z.enum(["webhooks", "polling"]);

const wish = z.object({
  name: z.string().trim().min(1, "give the App a name").max(34, "GitHub allows 34 characters"),
  organisation: z
    .string()
    .trim()
    .regex(/^[\w-]{0,39}$/, "write it as in its address on GitHub"),
  intake,
  address: z.string().trim().max(500).default(""),
});

const answer = z.object({
  intake,
  code: z
    .string()
    .regex(/^[\w-]{0,200}$/)
    .default(""),
  state: z.string().default(""),
});

/** Whether others could reach an address, as far as its form tells. */
export function looksPublic(url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
  return isIP(host) ? isPublic(host) : host.includes(".") && !/\.(?:localhost|local|internal|lan)$/.test(host);
}

export async function describeApp({ services, settings, env, origin }: Call) {
  const address = settings.publicUrl ?? origin;
  const { webUrl } = readUrls(env);
  const slug = services.channels.get("github")?.mention().slice(1);
  const apps = webUrl === "https://github.com" ? "apps" : "github-apps";
  return {
    address,
    isReachable: looksPublic(address),
    installUrl: slug && `${webUrl}/${apps}/${slug}/installations/new`,
    repositories: await services.store.db.place.count({ where: { channel: "github", joined: true } }),
  };
}

export const beginApp = action(
  { needs: "admin", isVerbatim: true, input: wish },
  async (call, { intake, address, ...wish }) => {
    const { env, settings, services, origin, caller } = call;
    if (isEnvironments(call, "github")) throw new Refusal("conflict", "The environment names an App, and it wins.");
    const publicUrl = intake === "webhooks" ? address.replace(/\/+$/, "") : undefined;
    if (publicUrl !== undefined && !(/^https?:\/\/[^\s?#@]+$/.test(publicUrl) && URL.canParse(publicUrl)))
      throw new Refusal(
        "invalid",
        "Give the address at which GitHub reaches Heddle, such as https://heddle.example.com.",
      );
    // An Enterprise Server may well reach a private address.
    if (publicUrl && !env.GITHUB_API_URL && !looksPublic(publicUrl))
      throw new Refusal("invalid", `GitHub cannot reach ${publicUrl}. Choose polling, or give a public address.`);

    const origins = [settings.publicUrl, publicUrl].filter((each) => each !== undefined);
    const state = await createPass(services.store.db, "manifest", caller.actor);
    const returnTo = `/setup/github/${intake}`;
    return manifestForm(env, { ...wish, publicUrl, origins: [origin, ...origins], returnTo, state });
  },
);

/** Returns the page on which to install it. */
export const finishApp = action({ needs: "admin", input: answer }, async (call, { intake, code, state }) => {
  const { db } = call.services.store;
  // Otherwise a link could make an admin's browser connect someone else's App.
  if ((await holderOf(db, "manifest", state)) !== call.caller.actor)
    throw new Refusal("forbidden", "You did not ask for this App here, or did so over an hour ago. Begin again.");
  const app = await refusing(call, redeemCode(call.env, code));
  const hook = intake === "webhooks" && app.webhook_secret && { WEBHOOK_SECRET: app.webhook_secret };
  await store(
    call,
    { name: "github", values: { APP_ID: String(app.id), PRIVATE_KEY: app.pem, ...hook } },
    { name: "sign-in", values: { GITHUB_CLIENT_ID: app.client_id, GITHUB_CLIENT_SECRET: app.client_secret } },
  );
  await usePass(db, "manifest", state);
  return { installUrl: `${app.html_url}/installations/new` };
});
