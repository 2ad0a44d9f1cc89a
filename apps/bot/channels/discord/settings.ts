import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../../../../core/config/settings.ts";

export type Settings = { token: string; apiUrl: string; trustedRoles: string[] };

export const settingsSchema = z.object({
  DISCORD_BOT_TOKEN: z
    .string()
    .regex(
      /^(?:Bot )?[\w+/=-]+\.[\w-]+\.[\w-]+$/,
      "must be the whole token from the Developer Portal's Bot page, with its two dots. It is not the client secret",
    )
    .optional()
    .describe("The bot's token, from the Bot page of Discord's Developer Portal."),
  DISCORD_TRUSTED_ROLES: z
    .string()
    .regex(
      /^[\d\s,]+$/,
      "must be role ids with commas between, since anyone can give a role any name. With Developer Mode on, right-click a role and choose Copy Role ID",
    )
    .optional()
    .describe("The ids of the roles whose members are trusted, with commas between."),
  DISCORD_API_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL such as https://discord.com/api" })
    .default("https://discord.com/api")
    .describe("Discord's API, which also gives the Gateway's address."),
});

export function readSettings(env: Environment): Settings | undefined {
  const given = parseSettings(settingsSchema, env);
  const { DISCORD_BOT_TOKEN: token, DISCORD_TRUSTED_ROLES: roles } = given;
  if (!token && !roles) return undefined;
  if (!token) throw new SettingError("DISCORD_BOT_TOKEN is missing: set it to the token from the Developer Portal");
  return {
    token: token.replace(/^Bot /, ""),
    apiUrl: given.DISCORD_API_URL.replace(/(?:\/v\d+)?\/*$/, ""),
    trustedRoles: roles?.match(/\d+/g) ?? [],
  };
}
