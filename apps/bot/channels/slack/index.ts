import { readFileSync } from "node:fs";
import { off } from "../../../../core/health/check.ts";
import { packagePath } from "../../../../core/package-path.ts";
import type { ChannelDefinition } from "../definition.ts";
import { readSettings, type Settings, settingsSchema } from "./settings.ts";
import { messageAt } from "./threads.ts";

export const slack: ChannelDefinition<Settings> = {
  name: "slack",
  title: "Slack",
  icon: "IconBrandSlack",
  settings: settingsSchema,
  readSettings,
  messageAt,
  accounts: { called: "member id", shape: /^[uw][a-z\d]+$/, example: "U0ADA" },
  form: {
    description: "An app in your workspace. With Socket Mode it needs no public address.",
    fields: {
      SLACK_BOT_TOKEN: { label: "Bot token", example: "xoxb-…", isSwitch: true },
      SLACK_APP_TOKEN: { label: "App-level token", example: "xapp-…", isOptional: true },
      SLACK_SIGNING_SECRET: {
        label: "Signing secret",
        hint: "Only for HTTP events",
        isOptional: true,
        isForWebhooks: true,
      },
    },
    steps: () => `
1. At [api.slack.com/apps](https://api.slack.com/apps), choose Create New App, From a manifest, and paste the manifest below.
2. Under OAuth & Permissions, install the app and copy its Bot User OAuth Token.
3. Under Basic Information, make an app-level token with \`connections:write\`.`,
    paste: {
      called: "manifest",
      read: () => readFileSync(packagePath("slack-manifest.yml"), "utf8").replace(/^#.*\n/, ""),
    },
    connected: (mention) => `Type \`/invite ${mention}\` in a channel, or write to it directly.`,
  },
  load: () => import("./channel.ts"),
  doctor: {
    whileOff: off("token", "Not connected.", "Connect it in the console, or by docs/slack.md."),
    load: () => import("./doctor.ts"),
  },
  loadPager: () => import("./pager.ts"),
};
