import { z } from "zod";
import { type Audience, audienceOf, mayRead } from "../../core/audience/audience.ts";
import { currentText, toEvent } from "../../core/events/events.ts";
import { exposureOfEvents, exposureOfThread } from "../../core/events/writers.ts";
import { wordsFromElsewhere } from "../../core/links/read.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { getThread, type Thread, threadName } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";
import { describeState } from "../agent/cards.ts";
import { quoted, quoteEvent } from "../agent/quote.ts";
import { DeniedError } from "../agent/tool.ts";
import { type Feature, lookUp } from "../feature/feature.ts";
import { type SessionContext, tool } from "../feature/session-tool.ts";
import { from, number } from "./context.ts";
import { openFile } from "./open-file.ts";
import { page, toLines } from "./page.ts";
import { noteAddresses } from "./reading.ts";

const MAX_THREAD_EVENTS = 500;
const HAS_FILES = { details: { path: ["files"], array_contains: [] } };

type Opener = NonNullable<Feature["openers"]>[string];

/** A stranger's Session reads public knowledge, and its own Thread. */
async function reads({ services, session }: SessionContext, source: Audience, threadId?: string): Promise<boolean> {
  const isOutOfBounds = session.trust === "stranger" && source.visibility !== "public" && threadId !== session.threadId;
  return !isOutOfBounds && mayRead(services, session, source);
}

async function readableThread(context: SessionContext, id: string | null): Promise<Thread | undefined> {
  const { db } = context.services.store;
  const thread = await db.thread.findUnique({ where: { id: id ?? "" }, include: { place: true } });
  return thread && (await reads(context, audienceOf(thread.place), thread.id)) ? thread : undefined;
}

/** As last edited. Whoever has it is exposed to its words. */
async function readableEvent(context: SessionContext, id: string) {
  const { db } = context.services.store;
  const row = await db.event.findUnique({ where: { id } });
  const thread = row && (await readableThread(context, row.threadId));
  const [event] = row && thread ? await currentText(db, [toEvent(row)]) : [];
  if (!event || !thread) return;
  context.journal.expose(await exposureOfEvents(db, [event]));
  return { event, thread };
}

const openEvent: Opener = async (context, id) => {
  const found = await readableEvent(context, id);
  if (!found) return;
  const { event, thread } = found;
  noteAddresses(context, wordsFromElsewhere([event]));
  const heading = `In ${threadName(thread)} (${thread.id})${event.url ? `: ${event.url}` : ""}`;
  return paragraphs(heading, quoteEvent(event, Infinity));
};

const openThread: Opener = async (context, id) => {
  const { db } = context.services.store;
  const thread = await readableThread(context, id);
  if (!thread) return;
  const rows = await db.event.findMany({
    where: { threadId: id, subject: null, OR: [{ text: { not: "" } }, HAS_FILES] },
    orderBy: [{ sentAt: "desc" }, { seq: "desc" }],
    take: MAX_THREAD_EVENTS,
  });
  const events = await currentText(db, rows.reverse().map(toEvent));
  context.journal.expose(await exposureOfEvents(db, events), await exposureOfThread(db, thread, events));
  noteAddresses(context, wordsFromElsewhere(events));
  const heading = [threadName(thread), oneLine(thread.title, 300), thread.url].filter(Boolean).join(" ");
  const gap =
    rows.length === MAX_THREAD_EVENTS &&
    `These are its latest ${MAX_THREAD_EVENTS} Events. Use recall for earlier ones.`;
  return paragraphs(heading, gap, ...events.map((event) => quoteEvent(event, 2000)));
};

/** A Session can always read its own work, even where a Memory that came of it has been forgotten. */
async function isForgotten({ services, session }: SessionContext, id: string, sessionId: string): Promise<boolean> {
  const { db } = services.store;
  if ((await db.hiddenSource.count({ where: { sourceId: { in: [id, sessionId] } } })) === 0) return false;
  return (await db.session.count({ where: { id: sessionId, rootId: session.rootId } })) === 0;
}

const openSession: Opener = async (context, id) => {
  const { db } = context.services.store;
  const session = await db.session.findUnique({ where: { id } });
  if (!session || (await isForgotten(context, id, id))) return;
  const isFamily = session.rootId === context.session.rootId;
  if (!(await reads(context, session, isFamily ? session.threadId : undefined))) return;
  context.journal.expose(session.exposure);
  const artifacts = await db.artifact.findMany({ where: { sessionId: id }, select: { id: true, name: true } });
  return paragraphs(
    `A Session of the Role ${session.role}, ${describeState(session)}, started ${showTime(session.createdAt)} in ${threadName(await getThread(db, session.threadId))} (${session.threadId}).`,
    quoted(session.brief, { of: "its brief" }),
    session.result && quoted(session.result, { of: "its result" }),
    artifacts.map((artifact) => `${artifact.id}: ${artifact.name}`).join("\n"),
  );
};

const openArtifact: Opener = async (context, id) => {
  const { session, services } = context;
  const artifact = await services.store.db.artifact.findUnique({ where: { id } });
  if (!artifact || (await isForgotten(context, id, artifact.sessionId))) return;
  if (artifact.sessionId !== session.id && !(await reads(context, artifact))) return;
  context.journal.expose(artifact.exposure);
  return artifact.text;
};

export const openers = { evt: openEvent, thr: openThread, ses: openSession, art: openArtifact };

export const contextTools = [
  tool({
    name: "open",
    description:
      "Reads what an id names: an Event (evt_) or one of its files or pictures (evt_…/1), a Thread (thr_), Session (ses_), Artifact (art_) or Memory (mem_).",
    args: z.object({ id: z.string().trim(), from, to: number.optional() }),
    async run({ id, from, to }, context) {
      const [, eventId, place] = /^(evt_\w+)\/([1-9]\d{0,3})$/.exec(id) ?? [];
      const holder = eventId && (await readableEvent(context, eventId));
      if (holder) return openFile(context, holder.event, Number(place) - 1, { from, to });
      const text = await lookUp(context.services, "openers", id.split("_")[0] ?? "")?.(context, id);
      if (text === undefined) throw new DeniedError(`There is no ${id} that can be read from this Thread.`);
      return page(context, toLines(text), from, to);
    },
  }),

  tool({
    name: "pin",
    isRare: true,
    description: "Keeps a fact before you word for word, when your earlier steps are summarised to make room.",
    args: z.object({ text: z.string().trim().min(1).max(2000) }),
    run: ({ text }) => ({ text: `Pinned: ${text}`, keep: true }),
  }),
];
