import { off } from "../../../../core/health/check.ts";
import type { ChannelDefinition } from "../definition.ts";
import { readSettings, type Settings, settingsSchema } from "./settings.ts";
import { messageAt } from "./threads.ts";

export const telegram: ChannelDefinition<Settings> = {
  name: "telegram",
  title: "Telegram",
  icon: "IconBrandTelegram",
  settings: settingsSchema,
  readSettings,
  messageAt,
  accounts: { called: "user id", shape: /^\d+$/, example: "1001" },
  form: {
    description: "A bot of your own. It needs no public address.",
    fields: { TELEGRAM_BOT_TOKEN: { label: "Bot token", example: "123456789:AA…", isSwitch: true } },
    steps: () => `
1. Send \`/newbot\` to [@BotFather](https://t.me/BotFather), and copy the token.
2. Send it \`/setprivacy\` and choose Disable, so that the bot hears mentions in groups.`,
    connected: (mention) => `Write to \`${mention}\`, or add it to a group. It trusts only those whom you let in.`,
  },
  load: () => import("./channel.ts"),
  doctor: {
    whileOff: off("token", "Not connected.", "Connect it in the console, or by docs/telegram.md."),
    load: () => import("./doctor.ts"),
  },
  loadPager: () => import("./pager.ts"),
};
