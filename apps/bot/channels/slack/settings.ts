import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../../../core/config/settings.ts";

export type Settings = { botToken: string; signingSecret?: string; appToken?: string; apiUrl: string };

export const settingsSchema = z.object({
  SLACK_BOT_TOKEN: z
    .string()
    .regex(/^xoxb-[\w-]+$/, "must be the Bot User OAuth Token, which starts with xoxb-, from OAuth & Permissions")
    .optional()
    .describe("The Bot User OAuth Token, `xoxb-…`. Token rotation must be off."),
  SLACK_APP_TOKEN: z
    .string()
    .regex(/^xapp-[\w-]+$/, "must be an app-level token, which starts with xapp-, from Basic Information")
    .optional()
    .describe(
      "An app-level token, `xapp-…`, which turns Socket Mode on. Each process opens one socket, and Slack allows ten.",
    ),
  SLACK_SIGNING_SECRET: z
    .string()
    .optional()
    .describe("The app's signing secret. Without it, every HTTP event is refused."),
  SLACK_API_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL such as https://slack.com/api/" })
    .default("https://slack.com/api/")
    .describe("Slack's Web API."),
});

export function readSettings(env: Environment): Settings | undefined {
  const given = parseSettings(settingsSchema, env);
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = given;
  if (!(botToken ?? appToken ?? signingSecret)) return undefined;
  if (!botToken) {
    throw new SettingError("SLACK_BOT_TOKEN is missing: set it to the Bot User OAuth Token, from OAuth & Permissions");
  }
  if (!(appToken ?? signingSecret)) {
    throw new SettingError(
      "SLACK_APP_TOKEN or SLACK_SIGNING_SECRET is missing: set the first for Socket Mode, or the second for HTTP events",
    );
  }
  return { botToken, signingSecret, appToken, apiUrl: given.SLACK_API_URL };
}
