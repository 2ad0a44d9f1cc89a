import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { attempt, type Check, fail, off, ok, warn } from "../../../../core/health/check.ts";
import { packagePath } from "../../../../core/package-path.ts";
import { Api } from "./api.ts";
import type { Settings } from "./settings.ts";

/** Without these Heddle can answer nothing. The rest each cost one feature or one kind of chat. */
const VITAL = ["app_mentions:read", "channels:history", "channels:read", "chat:write", "users:read"];

const manifest = z.object({ oauth_config: z.object({ scopes: z.object({ bot: z.array(z.string()) }) }) });

/** The SDK puts the `x-oauth-scopes` header among the metadata. */
const itself = z.object({
  user: z.string(),
  team: z.string().optional(),
  response_metadata: z.object({ scopes: z.array(z.string()).optional() }).optional(),
});

export async function check(settings: Settings, publicUrl?: string): Promise<Check[]> {
  const fix = "Install the app, and set SLACK_BOT_TOKEN to its Bot User OAuth Token, from OAuth & Permissions.";
  const checks = await Promise.all([
    attempt("token", () => checkToken(settings), fix),
    checkIntake(settings, publicUrl),
  ]);
  return checks.flat();
}

async function checkToken(settings: Settings): Promise<Check[]> {
  const { user, team, response_metadata: metadata } = await new Api(settings).call("auth.test", {}, itself);
  return [ok("token", `Signed in as @${user}${team ? ` in ${team}` : ""}.`), checkScopes(metadata?.scopes)];
}

function checkScopes(granted?: string[]): Check {
  if (!granted)
    return warn("scopes", "Slack did not list the token's scopes.", "Compare them with slack-manifest.yml.");
  const wanted = manifest.parse(parse(readFileSync(packagePath("slack-manifest.yml"), "utf8"))).oauth_config.scopes.bot;
  const lacking = wanted.filter((scope) => !granted.includes(scope));
  if (lacking.length === 0) return ok("scopes", "It has all the scopes of slack-manifest.yml.");
  return (lacking.some((scope) => VITAL.includes(scope)) ? fail : warn)(
    "scopes",
    `It lacks these scopes: ${lacking.join(", ")}.`,
    "Add them under OAuth & Permissions at https://api.slack.com/apps, then reinstall the app.",
  );
}

async function checkIntake(settings: Settings, publicUrl?: string): Promise<Check[]> {
  const { appToken } = settings;
  if (!appToken) {
    const url = `${publicUrl ?? "https://YOUR-SERVER"}/slack/events`;
    const detail = "Events come over HTTP. Slack shows a bot neither its Request URL nor its signing secret.";
    return [
      off("events", detail, `See that Event Subscriptions shows ${url} as verified, and that Socket Mode is off.`),
    ];
  }
  // The address is never dialled, so no event is taken from a running Heddle.
  async function askForSocket(token: string): Promise<Check[]> {
    await new Api({ ...settings, botToken: token }).call("apps.connections.open", {}, z.object({ url: z.string() }));
    return [ok("socket", "SLACK_APP_TOKEN is good for Socket Mode.")];
  }
  const fix = "Set SLACK_APP_TOKEN to an app-level token with connections:write, and turn Socket Mode on.";
  return attempt("socket", () => askForSocket(appToken), fix);
}
