import type { Channel, ChannelHost } from "../../../core/channels/channel.ts";
import type { Environment } from "../../../core/config/parse-settings.ts";
import { createGitHubChannel } from "./github/index.ts";
import { createSlackChannel } from "./slack/index.ts";
import { createTelegramChannel } from "./telegram/index.ts";

/** Each returns nothing while it has no credentials. */
export const CHANNELS: Record<string, (env: Environment, host: ChannelHost) => Channel | undefined> = {
  github: createGitHubChannel,
  slack: createSlackChannel,
  telegram: createTelegramChannel,
};
