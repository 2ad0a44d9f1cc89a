import { off } from "../../../../core/health/check.ts";
import type { ChannelDefinition } from "../definition.ts";
import { ADDRESS, readSettings, type Settings, settingsSchema } from "./settings.ts";

const shared = { isOptional: true, isSwitch: true } as const;

export const email: ChannelDefinition<Settings> = {
  name: "email",
  title: "Email",
  icon: "IconMail",
  settings: settingsSchema,
  readSettings,
  accounts: { called: "address", shape: ADDRESS, example: "ada@acme.example" },
  form: {
    description: "A mailbox of Heddle's own, over IMAP and SMTP. It needs no public address.",
    fields: {
      EMAIL_ADDRESS: { label: "Heddle's address", example: "heddle@acme.example", isSwitch: true },
      EMAIL_IMAP_URL: { label: "IMAP server", example: "imaps://user:password@imap.gmail.com", isSecret: true },
      EMAIL_SMTP_URL: { label: "SMTP server", example: "smtps://user:password@smtp.gmail.com", isSecret: true },
      EMAIL_SHARED_ADDRESS: { label: "A shared inbox to sort, if any", example: "support@acme.example", ...shared },
      EMAIL_SHARED_IMAP_URL: { label: "The shared inbox's IMAP server", isSecret: true, isOptional: true },
      EMAIL_SHARED_SMTP_URL: { label: "The shared inbox's SMTP server", isSecret: true, isOptional: true },
    },
    steps: () => `
1. Make a mailbox for Heddle, and an app password for it.
2. Write each server with the user and that password. For STARTTLS on port 587, begin with \`smtp://\`.

A mailbox that takes only OAuth, as Microsoft 365 does, is set up in the environment: see \`docs/email.md\`.`,
    connected: (mention) =>
      `Write to \`${mention}\`. It answers those whom the policy lists under \`trust.trusted\`, such as ` +
      `\`email:*@${mention.split("@")[1]}\`, and admins and members who have linked their address.`,
  },
  load: () => import("./channel.ts"),
  doctor: {
    whileOff: off("mailbox", "Not connected.", "Connect it in the console, or by docs/email.md."),
    load: () => import("./doctor.ts"),
  },
  loadPager: () => import("./pager.ts"),
  afterRestore: async (host, keys, now) => (await import("./cursor.ts")).restartCursors(host, keys, now),
};
