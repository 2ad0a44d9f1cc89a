import { z } from "zod";
import { threadName } from "../../core/threads/threads.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, number, oncePerCall, repo, threadIn } from "../../workers/tools/context.ts";
import { checkRoomFor } from "./limit.ts";
import { recipientOf } from "./recipient.ts";
import { messageOn, routeTo, type Sender } from "./route.ts";

const args = z.object({
  person: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .describe("A name as the prompt gives it, an account such as github:ada, `me`, or `author`."),
  text: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .describe("It must stand alone, with a link to what it is about. Mention nobody."),
  by: z.enum(["dm", "mention"]).optional().describe("Only if the asker said how."),
  number: number.optional().describe("The issue or pull request on which to mention them, if not here."),
  repo,
  confidence: confidence.default(1),
});

export const senderOf = ({ session, thread }: SessionContext): Sender => ({
  requester: session.requester ?? "",
  thread,
  audience: session,
});

const planOf = oncePerCall(async (given: z.infer<typeof args>, context) => {
  const recipient = await recipientOf(context, given.person, given);
  const count = await checkRoomFor(context, recipient, given.text);
  const on = given.number ? await threadIn(context, given) : undefined;
  const route = await routeTo(context.services, senderOf(context), recipient, { by: given.by, on });
  // What stays in its Thread, or goes to the asker alone, is no more than a reply.
  const isReply = route.thread.id === context.thread.id || (route.isSelf && route.thread.place.owner !== null);
  return { recipient, count, route, isReply };
});

export const notifyTool = tool({
  name: "notify",
  doing: "Passing it on",
  radius: "write",
  needsAsker: true,
  description: "Tells one person something now, by a mention or a DM on the Channel that they use.",
  args,
  // A DM takes no right in itself, so it is weighed where it was asked for.
  async target(given, context) {
    const { place } = (await planOf(given, context)).route.thread;
    return place.owner ? context.thread.place : place;
  },
  isWider: async (given, context) => (await planOf(given, context)).route.isWider,
  radiusOf: async (given, context) => ((await planOf(given, context)).isReply ? "reply" : "write"),
  whenExposed: async (given, _, context) => ((await planOf(given, context)).isReply ? "free" : "words"),
  async show(given, _, context) {
    const { recipient, route } = await planOf(given, context);
    const how = route.to
      ? `with a mention in ${threadName(route.thread)}`
      : `in a DM on ${context.services.titleOf(route.thread.place.channel)}`;
    return `Tell ${recipient.name} ${how}\n\n${given.text}`;
  },
  meant: async (given, context) => (await planOf(given, context)).recipient.id,
  async run(given, context) {
    const { route, count } = await planOf(given, context);
    const message = await messageOn(context.services, senderOf(context), route, given.text);
    count();
    return awaitedWrite(context, route.thread, message);
  },
});
