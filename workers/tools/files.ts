import { z } from "zod";
import { createEffect } from "../../core/effects/effects.ts";
import { isChat } from "../../core/threads/thread.ts";
import { free, tool } from "../feature/session-tool.ts";

export const sendFile = tool({
  name: "send_file",
  radius: "reply",
  whenExposed: free,
  needsAsker: true,
  isUsable: ({ thread }) => isChat(thread),
  description: "Posts a text file in this chat, for detail that is too long for your report. Your report follows it.",
  args: z.object({
    name: z.string().trim().min(1).max(100).describe("Such as findings.md."),
    text: z.string().refine((text) => text.trim() !== "", "A file cannot be empty."),
  }),
  run: ({ name, text }, { origin }) => ({
    text: "Posted. Do not repeat it in your report.",
    commit: (tx) => createEffect(tx, origin, { kind: "file", name, text }),
  }),
});
