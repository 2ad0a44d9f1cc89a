import { z } from "zod";
import { createEffect, say } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { createId } from "../../core/ids.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import { codeSpan, oneLine, paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { free, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { chatsOf, isSharedInbox, tell } from "./chats.ts";

const SORTED = "sorted";

export const isSorted = ({ journal }: SessionContext): boolean => pinned(journal.steps, SORTED) !== undefined;

const isUsable = ({ services, thread }: SessionContext) => isSharedInbox(services, thread.place);

const mailOf = async ({ services, session }: SessionContext) =>
  (await services.store.db.event.findUniqueOrThrow({ where: { id: session.eventId } })) as Event;

/** The subject and the sender are an outsider's words, and stay text. */
export async function noticeOf(context: SessionContext, summary: string, isUrgent = false): Promise<string> {
  const { place, title } = context.thread;
  const { actorName } = await mailOf(context);
  const subject = writeMarkdown({ type: "text", value: oneLine(title, 150) || "(no subject)" });
  const heading = `**${isUrgent ? "Urgent: " : ""}${subject}**\nFrom ${codeSpan(actorName)} to ${codeSpan(place.name)}`;
  return paragraphs(heading, summary);
}

export const sortMail = tool({
  name: "sort_mail",
  radius: "reply",
  isUsable,
  description: "Tags the mail in its inbox and, unless it is noise, tells the team's chat of it.",
  args: z.object({
    as: z.enum(["urgent", "normal", "noise"]),
    summary: z.string().trim().min(1).max(600).describe("What its sender wants, in a sentence or two."),
  }),
  // It reaches only those whom the policy has named to read of this inbox.
  whenExposed: free,
  async run({ as, summary }, context) {
    if (isSorted(context)) throw new ToolError("It is sorted already.");
    const isUrgent = as === "urgent";
    const chats = as === "noise" ? [] : await chatsOf(context);
    const notice = await noticeOf(context, summary, isUrgent);
    context.journal.add(pin(SORTED, as));
    return {
      text: "Sorted.",
      async commit(tx) {
        await createEffect(tx, context.origin, { kind: "label", add: [as], remove: [] }, { unasked: false });
        await tell(tx, context, chats, notice, isUrgent);
      },
    };
  },
});

const draftArgs = z.object({
  text: z.string().trim().min(1).max(20_000).describe("The whole reply, as plain text."),
  to: z
    .array(z.email())
    .min(1)
    .max(20)
    .optional()
    .describe("Only if it must go to others than the sender and those on their mail."),
});

async function headersOf({ to: given }: z.infer<typeof draftArgs>, context: SessionContext) {
  const to = given ?? (await mailOf(context)).details.recipients ?? [];
  if (to.length === 0) throw new ToolError("The mail has no address to reply to.");
  return { to, subject: `Re: ${context.thread.title}` };
}

export const draftReply = tool({
  name: "draft_reply",
  radius: "reply",
  alwaysAsks: true,
  isUsable,
  description:
    "Puts a reply to the mail before the team. It is sent once a person has approved its text and recipients.",
  args: draftArgs,
  async show(args, place, context) {
    const { to, subject } = await headersOf(args, context);
    return `Send this mail\nFrom: ${place.name}\nTo: ${to.join(", ")}\nSubject: ${subject}\n\n${args.text}`;
  },
  async run(args, context) {
    const message = { kind: "message", text: args.text, approved: await headersOf(args, context) } as const;
    const options = { id: createId("effect"), awaited: true, unasked: false };
    return {
      text: "It is being sent.",
      awaits: { id: options.id },
      commit: (tx) => say(tx, context.origin, message, options),
    };
  },
});
