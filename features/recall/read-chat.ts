import { z } from "zod";
import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Event } from "../../core/events/event.ts";
import { currentText } from "../../core/events/events.ts";
import { exposureOfEvents, exposureOfThread } from "../../core/events/writers.ts";
import { wordsFromElsewhere } from "../../core/links/read.ts";
import { loadSpan } from "../../core/messages/history.ts";
import { getPlace, type Place } from "../../core/places/places.ts";
import type { Services } from "../../core/services.ts";
import { clip, counted, fitting, paragraphs } from "../../core/text.ts";
import { getThread, isChat } from "../../core/threads/threads.ts";
import { type Span } from "../../core/time.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { DeniedError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { number } from "../../workers/tools/context.ts";
import { pageLength } from "../../workers/tools/page.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";
import { linksOf } from "./links.ts";
import { placeNamed } from "./places.ts";
import { showLocal, since, spanOf, until, zoneOf } from "./span.ts";

const MAX_MESSAGES = 5000;
const MAX_ON_A_PAGE = 200;
const MAX_MESSAGE_LENGTH = 1500;

const isChatChannel = ({ channels }: Services, name: string) => channels.has(name) && !channels.get(name)?.forge;

export const readChat = tool({
  name: "read_chat",
  doing: "Reading the conversation",
  description: "Reads what was said in this chat in a span of time, thread by thread, with a link to each message.",
  // A stranger reads their own Thread, and no more of its chat.
  isUsable: ({ services, session, thread }) =>
    session.trust !== "stranger" &&
    (isChat(thread) || [...services.channels.values()].some(({ forge, isInternal }) => !forge && !isInternal)),
  args: z.object({
    since,
    until,
    chat: z.string().trim().max(200).optional().describe("Another chat, such as #general."),
    from: number.optional().describe("The message to go on from."),
  }),
  async run({ chat, from = 1, ...times }, context) {
    const { services, session, thread } = context;
    const { db } = services.store;
    const zone = await zoneOf(context);
    const span = spanOf(times, zone);
    const place =
      !chat && isChat(thread)
        ? thread.place
        : await placeNamed(context, chat ?? "", ({ channel }) => isChatChannel(services, channel));
    const gap = from === 1 && (await loadSpan(services, place, span));
    // That has also told who can read it now.
    if (!(await mayRead(services, session, audienceOf(await getPlace(db, place.id)))))
      throw new DeniedError("That chat can no longer be read from this Thread.");

    const { messages, cutAt } = await messagesIn(db, place, span);
    const { text, count } = await showMessages(context, messages.slice(from - 1, from - 1 + MAX_ON_A_PAGE), zone);
    const end = span.until < new Date() ? showLocal(span.until, zone) : "now";
    return paragraphs(
      `${counted(messages.length, "message")} from ${showLocal(span.since, zone)} to ${end}. Times are in ${zone}.`,
      gap,
      cutAt && `Those are only the first ${MAX_MESSAGES}. For later ones, give ${cutAt.toISOString()} as \`since\`.`,
      text,
      from + count <= messages.length && `(Call again with from=${from + count} to go on.)`,
    );
  },
});

/** As last edited, and without what was deleted or forgotten. Each Thread's are together, in the order of its first. */
async function messagesIn(db: Db, place: Place, span: Span) {
  const rows = await db.read<Event>`
    SELECT event.* FROM "Thread" thread JOIN "Event" event ON event."threadId" = thread.id
    WHERE thread."placeId" = ${place.id} AND "sentAt" >= ${span.since} AND "sentAt" < ${span.until}
      AND event.kind = 'message' AND command IS NULL
    ORDER BY "sentAt", seq LIMIT ${MAX_MESSAGES}`;
  const current = (await currentText(db, rows)).filter(
    ({ text, details }) => text || details.quote || details.files?.length,
  );
  const threads = new Map<string | null, Event[]>(current.map(({ threadId }) => [threadId, []]));
  for (const event of current) threads.get(event.threadId)?.push(event);
  return { messages: [...threads.values()].flat(), cutAt: rows[MAX_MESSAGES - 1]?.sentAt };
}

/** As many as fit. Spilt, they would be copied to an Artifact. */
async function showMessages(context: SessionContext, messages: Event[], zone: string) {
  const { db } = context.services.store;
  const links = await linksOf(db, messages);
  const ids = [...new Set(messages.flatMap(({ threadId }) => threadId ?? []))];
  const threads = new Map(await Promise.all(ids.map(async (id) => [id, await getThread(db, id)] as const)));
  const quotes = messages.map((event, index) => {
    const { id, url, text, actorName, actorKind, sentAt, threadId, details } = event;
    const thread = threads.get(threadId ?? "");
    const isNext = threadId === messages[index - 1]?.threadId;
    const isReply = thread?.kind === "thread" && (isNext || url !== thread.url);
    const words = paragraphs(
      text,
      details.quote && `(Quoting: ${details.quote})`,
      ...(details.files ?? []).map(({ name }) => `(File: ${name})`),
    );
    return quoted(clip(words, MAX_MESSAGE_LENGTH), {
      // Erasing finds a copy by its id or its own link, and `open` gives the rest of a long one.
      id: url && words.length <= MAX_MESSAGE_LENGTH && !details.files ? undefined : id,
      from: { self: "you", bot: `${actorName} (a bot)`, person: actorName }[actorKind],
      at: showLocal(sentAt, zone),
      "reply-in": isReply ? (isNext ? "the same thread" : `${thread.id}: ${thread.title}`) : undefined,
      topic: thread?.kind === "chat" && thread.key !== thread.placeId ? thread.title : undefined,
      url: links.get(id),
    });
  });
  const lines = fitting(quotes, pageLength(context));
  const shown = messages.slice(0, lines.length);
  context.journal.expose(await exposureOfEvents(db, shown));
  for (const thread of threads.values()) {
    const own = shown.filter(({ threadId }) => threadId === thread.id);
    if (own.length > 0) context.journal.expose(await exposureOfThread(db, thread, own));
  }
  noteAddresses(context, [wordsFromElsewhere(shown), ...links.values()].join("\n"));
  return { text: lines.join("\n"), count: lines.length };
}
