import { api } from "./api/index.ts";
import type { ChannelDefinition } from "./definition.ts";
import { discord } from "./discord/index.ts";
import { email } from "./email/index.ts";
import { github } from "./github/index.ts";
import { slack } from "./slack/index.ts";
import { telegram } from "./telegram/index.ts";

/** In the order in which the console, doctor and the reference show them. */
export const CHANNELS: ChannelDefinition[] = [github, slack, telegram, discord, email, api];

export const CHANNEL_SETTINGS = CHANNELS.flatMap(({ settings }) => settings ?? []);

/** Those that name a file, such as a key. */
export const CHANNEL_FILES = CHANNEL_SETTINGS.flatMap(({ shape }) => Object.keys(shape)).filter((name) =>
  name.endsWith("_PATH"),
);
