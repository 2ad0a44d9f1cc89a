import { off } from "../../../../core/health/check.ts";
import type { ChannelDefinition } from "../definition.ts";
import { restartCheckpoints } from "./checkpoint.ts";
import { readSettings, type Settings, settingsSchema } from "./settings.ts";
import { messageAt } from "./threads.ts";

export const discord: ChannelDefinition<Settings> = {
  name: "discord",
  title: "Discord",
  icon: "IconBrandDiscord",
  settings: settingsSchema,
  readSettings,
  messageAt,
  accounts: { called: "user id", shape: /^\d+$/, example: "2002" },
  form: {
    description: "A bot in your server. It needs no public address.",
    fields: {
      DISCORD_BOT_TOKEN: { label: "Bot token", example: "MTIz….….…", isSwitch: true },
      DISCORD_TRUSTED_ROLES: {
        label: "Trusted roles",
        hint: "Their ids, with commas between. Other members are strangers",
        isOptional: true,
      },
    },
    steps: () => `
1. In the [Developer Portal](https://discord.com/developers/applications), choose New Application.
2. Under Bot, turn on Message Content Intent. Then choose Reset Token, and copy the token.
3. To trust a role, turn on Developer Mode in Discord's settings, right-click the role and choose Copy Role ID.`,
    connected: (mention, invitation) =>
      `${invitation ? `[Add it to your server](${invitation})` : "Add it to your server"}, and mention \`${mention}\` there.`,
  },
  load: () => import("./channel.ts"),
  doctor: {
    whileOff: off("token", "Not connected.", "Connect it in the console, or by docs/discord.md."),
    load: () => import("./doctor.ts"),
  },
  loadPager: () => import("./pager.ts"),
  afterRestore: restartCheckpoints,
};
