import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../../../core/config/settings.ts";

export type Settings = { token: string; botId: number; webhookSecret?: string; apiUrl: string };

export const settingsSchema = z.object({
  TELEGRAM_BOT_TOKEN: z
    .string()
    .regex(/^\d{1,15}:[\w-]+$/, "must be the whole token from @BotFather: digits, a colon, then letters")
    .optional()
    .describe("The bot's token, from @BotFather."),
  TELEGRAM_WEBHOOK_SECRET: z
    .string()
    .regex(/^[\w-]{1,256}$/, "must be at most 256 letters, digits, _ and -, such as `openssl rand -hex 32` prints")
    .optional()
    .describe("Turns the webhook on and long polling off. It is up to 256 letters, digits, `_` and `-`."),
  TELEGRAM_API_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL such as https://api.telegram.org" })
    .default("https://api.telegram.org")
    .describe("The Bot API's server. Files cannot be fetched from one that is run with `--local`."),
});

export function readSettings(env: Environment): Settings | undefined {
  const given = parseSettings(settingsSchema, env);
  const { TELEGRAM_BOT_TOKEN: token, TELEGRAM_WEBHOOK_SECRET: webhookSecret } = given;
  if (!token && !webhookSecret) return undefined;
  if (!token) throw new SettingError("TELEGRAM_BOT_TOKEN is missing: set it to the bot's token from @BotFather");
  const apiUrl = given.TELEGRAM_API_URL.replace(/\/+$/, "");
  return { token, botId: Number.parseInt(token, 10), webhookSecret, apiUrl };
}
