import { z } from "zod";
import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Channel } from "../../core/channels/channel.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import { nameOf, personOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { ensureChatThread } from "../../core/threads/threads.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, oncePerCall } from "../../workers/tools/context.ts";
import { checkRoomFor } from "./limit.ts";

const args = z.object({
  chat: z.string().trim().min(1).max(200).describe("Such as #team."),
  text: z.string().trim().min(1).max(8000).describe("The whole message, in Markdown. It must stand alone."),
  confidence: confidence.default(1),
});

/** A mailbox is none: each mail names its own readers. */
const hasChats = (channel: Channel) => !channel.forge && !channel.isInternal && channel.readersOf === undefined;

/** A chat that this Thread may read, or in a DM one that its owner is in. Any other is as one that is not there. */
const chatOf = oncePerCall(async ({ chat }: z.infer<typeof args>, context): Promise<Place> => {
  const name = chat.replace(/^(?:\w+: ?)?#?/, "");
  const named = [name, `#${name}`].map((each) => ({ name: { equals: each, mode: "insensitive" as const } }));
  const where = { joined: true, owner: null, OR: [{ id: chat }, ...named] };
  const places = [];
  for (const place of await context.services.store.db.place.findMany({ where }))
    if (await isOpenTo(context, place)) places.push(place);
  const [place, ...others] = places;
  if (!place) throw new ToolError(`No chat ${oneLine(chat, 80)} can be reached from here. Heddle must be in it.`);
  if (others.length === 0) return place;
  throw new ToolError(`Several have that name. Ask which is meant: ${places.map(({ id }) => id).join(", ")}.`);
});

async function isOpenTo({ services, session, thread }: SessionContext, place: Place): Promise<boolean> {
  const channel = services.channels.get(place.channel);
  if (!channel || !hasChats(channel)) return false;
  if (await mayRead(services, session, audienceOf(place))) return true;
  const { accounts = [] } = thread.place.owner ? await personOf(services.store.db, thread.place.owner) : {};
  for (const account of accounts.filter((each) => each.startsWith(`${place.channel}:`)))
    if (await channel.isReader?.(account, place)) return true;
  return false;
}

export const postTool = tool({
  name: "post_in_chat",
  doing: "Posting it",
  radius: "write",
  needsAsker: true,
  isRare: true,
  description:
    "Posts a message in another chat. Where more people can read that than this Thread, the asker is first shown it as a draft to approve.",
  args,
  isUsable: ({ services }) => [...services.channels.values()].some(hasChats),
  target: chatOf,
  whenExposed: () => "words",
  show: ({ text }, place) => `Post in ${place.name}\n\n${text}`,
  async run(given, context) {
    const { services, session } = context;
    const { db } = services.store;
    const place = await chatOf(given, context);
    const count = await checkRoomFor(context, place, given.text);
    const asker = { type: "text", value: `Asked for by ${await nameOf(db, session.requester ?? "")}` } as const;
    const text = paragraphs(given.text, writeMarkdown({ type: "emphasis", data: { marker: "*" }, children: [asker] }));
    const thread = await ensureChatThread(db, place);
    count();
    return awaitedWrite(context, thread, { kind: "message", text });
  },
});
