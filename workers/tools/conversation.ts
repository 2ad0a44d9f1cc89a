import { z } from "zod";
import { createEffect, say } from "../../core/effects/effects.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import { handBack, itemsReadBy, wasHandedBack } from "../../core/events/inbox.ts";
import { waitFor } from "../../core/journals/step.ts";
import { subscribe } from "../../core/sessions/sessions.ts";
import { oneLine } from "../../core/text.ts";
import { ensureThread, isChat } from "../../core/threads/threads.ts";
import { DAY_MS } from "../../core/time.ts";
import { ToolError } from "../agent/tool.ts";
import { free, tool } from "../feature/session-tool.ts";
import { number, openPlace, repo } from "./context.ts";

const ANSWER_WAIT_MS = 7 * DAY_MS;

/** These speak to, or wait for, whoever asked. */
export const conversationTools = [
  tool({
    name: "ask",
    radius: "reply",
    whenExposed: free,
    needsAsker: true,
    description: "Posts a question in the Thread and waits for the answer, which arrives as your next message.",
    args: z.object({ question: z.string().trim().min(1) }),
    run: ({ question }, { origin }) => ({
      text: "Posted.",
      commit: (tx) => say(tx, origin, question),
      next: waitFor("person", ANSWER_WAIT_MS),
    }),
  }),

  tool({
    name: "subscribe",
    needsAsker: true,
    description:
      "Follows another issue or pull request: its CI results will wake you, and you will see its new comments.",
    args: z.object({ number, repo }),
    async run({ number, repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      const { thread } = await forge.item(place, number);
      return {
        text: `You now follow ${place.name}#${number}.`,
        commit: async ({ db }) => subscribe(db, context.session.id, await ensureThread(db, thread), false),
      };
    },
  }),

  tool({
    name: "hand_back",
    radius: "reply",
    whenExposed: free,
    needsAsker: true,
    description:
      "Passes the latest follow-up to the front desk, when it has nothing to do with your task. You carry on with yours.",
    args: z.object({ reason: z.string() }),
    async run({ reason }, { services: { store }, session }) {
      const item = (await itemsReadBy(store.db, session.id)).findLast(({ kind }) => kind === "follow_up");
      if (!item)
        throw new ToolError("You have had no follow-up. If you cannot do the task itself, say so in your report.");
      if (await wasHandedBack(store.db, item.eventId))
        throw new ToolError("That was handed back before, so deal with it as well as you can.");
      // The Router would not know whose words a reason came of.
      const isTheirOwn = (await exposureOf(store.db, session.id)).every((source) => source === item.event.actor);
      const note = isTheirOwn ? `says: ${oneLine(reason, 300)}` : "says that it is no part of its task.";
      return {
        text: "Handed back. It will be answered separately, so leave it out of your report.",
        commit: (tx) => handBack(tx, item.event, `${session.id} ${note}`),
      };
    },
  }),
];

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
