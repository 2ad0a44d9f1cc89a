import type { Kept, Reach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { type Event, ownMessageKey } from "../../core/events/event.ts";
import { toEvent } from "../../core/events/events.ts";
import type { Exposure } from "../../core/events/exposure.ts";
import { exposureOfEvents, exposureOfThread } from "../../core/events/writers.ts";
import { ownWords } from "../../core/markdown/quote.ts";
import { strangerAmong } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { fitting, paragraphs } from "../../core/text.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { describeThread, quoteEvent } from "../../workers/agent/quote.ts";
import {
  eachOnce,
  listMemories,
  type Memory,
  memoryCard,
  searchMemories,
  taskCard,
  trustedSources,
} from "../memory/index.ts";
import { openTasks, type Task } from "../tasks/index.ts";
import type { Batch } from "./batches.ts";
import { recentTopics } from "./topics.ts";

const MAX_KNOWN = 30;
const MAX_TASKS = 15;
const MAX_ANSWER_LENGTH = 600;

/** All that one prompt of the muse holds. `said` are the numbered messages. */
export type Material = {
  thread: Thread;
  audience: Kept;
  said: Event[];
  known: Memory[];
  tasks: Task[];
  prompt: string;
};

/** The batch's Audience and no other. Open channels all share one. */
function sameAudience(audience: Kept, { place }: Thread): Reach {
  const isTeam = audience.visibility === "team" && place.visibility === "team";
  return { visibilities: isTeam ? ["team"] : [], placeIds: [], own: audience };
}

/** Undefined where none of the batch is a trusted person's any more. */
export async function gatherMaterial(services: Services, batch: Batch): Promise<Material | undefined> {
  const { store, models, live } = services;
  const { db } = store;
  const { audience } = batch;
  const thread = await getThread(db, batch.threadId);
  const said = await trustedSources(services, thread.place, batch.eventIds);
  if (said.length === 0) return;

  await models.learn(live.policy.muse.tier);
  const room = Math.min(models.limits(live.policy.muse.tier).contextTokens, 24_000);
  const reach = sameAudience(audience, thread);
  const query = paragraphs(...said.map(({ text }) => text.slice(0, Math.ceil(2000 / said.length))));
  const [relevant, foremost, open, topics, own] = await Promise.all([
    searchMemories(services, { query, reach, limit: MAX_KNOWN }),
    listMemories(db, reach, { placeIds: [audience.placeId], limit: MAX_KNOWN }),
    openTasks(db, reach, [audience.placeId], MAX_TASKS),
    recentTopics(db, audience),
    ownMessages(db, thread, said),
  ]);
  // What the muse keeps goes into many prompts with nobody's Approval, so it is shown nothing that came of a stranger.
  const isClean = async (exposure: Exposure) => (await strangerAmong(services, exposure, thread.place)).length === 0;
  const isOwn = async (event: Event) => isClean(await exposureOfEvents(db, [event]));
  const isThreadClean = await isClean(await exposureOfThread(db, thread, said));
  const tasks = await keeping(open, ({ exposure }) => isClean(exposure));
  const answers = await keeping(own, async (event) => isThreadClean && isOwn(event));
  const whole = await keeping(said, async (event) => isThreadClean && isOwn(event));
  const candidates = eachOnce(relevant, foremost)
    .filter(({ exposure }) => exposure.length === 0)
    .slice(0, MAX_KNOWN);
  const all = candidates.map((memory) => memoryCard(memory));
  const cards = fitting(all, room / 2);

  const events = [...answers, ...said].sort((one, other) => +one.sentAt - +other.sentAt || Number(one.seq - other.seq));
  // Short messages leave their room to the long ones.
  const short = events.filter(({ text }) => text.length <= room / events.length);
  const left = short.reduce((rest, { text }) => rest - text.length, room);
  const share = Math.max(Math.floor(left / (events.length - short.length || 1)), Math.floor(room / events.length));
  const quotes = events.map((event) =>
    said.includes(event)
      ? `Message ${said.indexOf(event) + 1}:\n${quoteEvent(whole.includes(event) ? event : bare(event), share)}`
      : quoteEvent(event, Math.min(share, MAX_ANSWER_LENGTH)),
  );
  const prompt = paragraphs(
    cards.length > 0 && `## Known Memories\n${cards.join("\n")}`,
    tasks.length > 0 && `## Open to-dos\n${tasks.map(taskCard).join("\n")}`,
    topics.length > 0 && `## Recent troubles\n${JSON.stringify(topics)}`,
    `## The conversation\n${describeThread(isThreadClean ? thread : { ...thread, title: "" })}`,
    ...quotes,
  );
  return { thread, audience, said, known: candidates.slice(0, cards.length), tasks, prompt };
}

const bare = (event: Event): Event => ({ ...event, text: paragraphs(...ownWords(event.text)), details: {} });

async function keeping<Item>(items: Item[], test: (item: Item) => Promise<boolean>): Promise<Item[]> {
  const verdicts = await Promise.all(items.map(test));
  return items.filter((_, index) => verdicts[index]);
}

/** Heddle's answers to these messages, and the finding that began a review thread. */
async function ownMessages(db: Db, thread: Thread, said: Event[]): Promise<Event[]> {
  const threadId = thread.id;
  const effects = await db.effect.findMany({
    where: { threadId, eventId: { in: said.map(({ id }) => id) } },
    select: { id: true },
  });
  const answers = await db.event.findMany({ where: { key: { in: effects.map(({ id }) => ownMessageKey(id)) } } });
  const first =
    thread.kind === "review_thread" &&
    (await db.event.findFirst({ where: { threadId, kind: "message" }, orderBy: [{ sentAt: "asc" }, { seq: "asc" }] }));
  return [...(first && first.actorKind === "self" ? [first] : []), ...answers].map(toEvent);
}
