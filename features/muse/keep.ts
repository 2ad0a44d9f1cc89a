import type { Tx } from "../../core/database/store.ts";
import type { Event } from "../../core/events/event.ts";
import { idsOf } from "../../core/ids.ts";
import { findQuote } from "../../core/markdown/quote.ts";
import { oneLine } from "../../core/text.ts";
import { barToReplacing, type Draft, ensureMemory, lockMemories } from "../memory/index.ts";
import { termsOf } from "../recall/index.ts";
import { ensureTask, finishTasks } from "../tasks/index.ts";
import type { Material } from "./material.ts";
import type { Recorded } from "./record.ts";

const MUSE = { actor: null, role: { name: "muse", version: 0 } };
const MIN_IMPORTANCE = 2;
const MIN_TERMS = 2;

const saysSomething = (text: string) => new Set(termsOf(text)).size >= MIN_TERMS;

/** Newest first. */
const cited = ({ said }: Material, numbers: number[]): Event[] =>
  said.filter((_, index) => numbers.includes(index + 1)).reverse();

/** Stores what the model recorded, as far as the material bears it out. */
export async function keep(tx: Tx, material: Material, { memories, todos, done }: Recorded): Promise<void> {
  const { db } = tx;
  const { audience, said, tasks, known } = material;
  await lockMemories(db);
  const forgotten = known.length - (await db.memory.count({ where: { id: { in: known.map(({ id }) => id) } } }));
  const ids = said.map(({ id }) => id);
  const OR = [{ eventIds: { hasSome: ids } }, { askedIn: { hasSome: ids } }];
  const isErased =
    (await db.erasure.count({ where: { OR } })) > 0 ||
    (await db.event.count({ where: { OR: said.map(({ id, erasedAt }) => ({ id, erasedAt })) } })) < said.length;
  if (forgotten > 0 || isErased)
    throw new Error("Part of the muse's prompt was erased meanwhile, and might be written again");

  for (const draft of memories.flatMap((memory) => draftOf(memory, material) ?? []))
    await ensureMemory(tx, draft, MUSE);
  const finished = idsOf(tasks).filter((id) => done.includes(id));
  await finishTasks(db, finished);
  for (const { title, owner, priority = "normal", sources } of todos) {
    const events = cited(material, sources);
    const [asked] = events.slice(-1);
    if (!asked || !saysSomething(title)) continue;
    await ensureTask(db, audience, {
      title: oneLine(title, 300),
      owner: said.find(({ actorName }) => actorName.toLowerCase() === owner?.toLowerCase())?.actor ?? null,
      requester: asked.actor,
      priority,
      sources: events.map(({ id }) => id),
      url: asked.url,
    });
  }
}

function draftOf(memory: Recorded["memories"][number], material: Material): Draft | undefined {
  const { thread, audience, known } = material;
  const { kind, topic, text, importance, sources, quote = "", replaces = [], links = [] } = memory;
  const [latest, ...earlier] = cited(material, sources);
  if (!latest || importance < MIN_IMPORTANCE || !saysSomething(text)) return;
  const quoted = kind === "rule" ? [latest, ...earlier].find((event) => findQuote(event.text, quote)) : undefined;
  if (kind === "rule" && !quoted) return;

  const first = quoted ?? latest;
  const draft: Draft = {
    kind,
    topic: oneLine(topic, 40),
    text,
    importance: Math.round(importance),
    quote: quoted && findQuote(quoted.text, quote),
    sources: [first, ...[latest, ...earlier].filter((event) => event !== first)],
    links: known.map(({ id }) => id).filter((id) => links.includes(id) && !replaces.includes(id)),
    audience,
    threadId: thread.id,
    replaces: [],
  };
  const outdated = known.filter(({ id }) => replaces.includes(id));
  // Conversations are not always read in the order in which they were had.
  if (outdated.some(({ validFrom }) => validFrom > first.sentAt)) return;
  return { ...draft, replaces: outdated.filter((old) => !barToReplacing(old, draft)).map(({ id }) => id) };
}
