import { off } from "../../../../core/health/check.ts";
import type { ChannelDefinition } from "../definition.ts";
import { readSettings, type Settings, settingsSchema } from "./settings.ts";

export const github: ChannelDefinition<Settings> = {
  name: "github",
  title: "GitHub",
  icon: "IconBrandGithub",
  settings: settingsSchema,
  readSettings,
  accounts: { called: "login", shape: /^[\w-]+(?:\.\d+)?$/, example: "ada", isLogin: true },
  form: {
    description: "A GitHub App that you own, with the permissions of app.yml.",
    fields: {
      APP_ID: { label: "App ID", isSwitch: true },
      PRIVATE_KEY: { label: "Private key", hint: "All of its .pem file", isLong: true },
      WEBHOOK_SECRET: {
        label: "Webhook secret",
        hint: "Without one, Heddle polls GitHub",
        isOptional: true,
        isForWebhooks: true,
      },
    },
    steps: (address) => `These are on the App's settings page. Its webhook URL is \`${address}/api/github/webhooks\`.`,
  },
  nextStep: "Connect GitHub: in the console, or with APP_ID and PRIVATE_KEY_PATH (docs/github.md).",
  load: () => import("./channel.ts"),
  doctor: {
    whileOff: off("app", "Not connected.", "Create an App in the console, or by docs/github.md."),
    load: () => import("./doctor.ts"),
  },
  afterRestore: async (host, keys, now) => (await import("./polling/cursor.ts")).restartCursors(host, keys, now),
};
