import { z } from "zod";
import { type Audience, keptOf, mayRead, reachOf } from "../../core/audience/audience.ts";
import type { Origin } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { type Exposure, exposureOf } from "../../core/events/exposure.ts";
import { createId } from "../../core/ids.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { FOOTNOTE, pin } from "../../core/journals/pins.ts";
import { findQuote, MAX_QUOTE_LENGTH, ownWords } from "../../core/markdown/quote.ts";
import { strangerAmong, trustOf } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { DeniedError, ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { forgetMemory, versionsOf } from "./forget.ts";
import { listMemories, MAX_MEMORY_LENGTH, type Memory } from "./memory.ts";
import { barToReplacing, type Draft, duplicateOf, ensureMemory, plainOf } from "./save.ts";
import { trustedSources } from "./sources.ts";

/** What the memory tools need of a Turn or a Session. `eventIds` are the messages that were put to it. */
export type Asking = {
  services: Services;
  origin: Origin;
  journal: Journal;
  audience: Audience;
  eventIds: string[];
  actors: string[];
};

export const rememberArgs = z.object({
  text: z.string(),
  rule: z.string().optional().describe("Of a standing instruction: the asker's exact words."),
  replaces: z.string().optional().describe("An outdated Memory's id."),
  for_a_week: z.boolean().optional(),
});

type Remembered = z.infer<typeof rememberArgs>;

export async function remember(args: Remembered, asking: Asking): Promise<ToolResult | string> {
  const { services, origin } = asking;
  const draft = { ...(await draftOf(args, asking)), exposure: await exposureIn(args, asking) };
  if (args.replaces) await checkReplacing(await readableMemory(args.replaces, asking), draft, asking);
  const id = (await duplicateOf(services.store.db, draft))?.id ?? createId("memory");
  const kept = {
    rule: "a standing rule here. Should it hold everywhere, a Session can propose it for a Role",
    note: "a working note, for a week",
  }[draft.kind as string];
  return {
    text: `Kept as ${id}, ${kept ?? "a fact"}.`,
    commit: (tx) => ensureMemory(tx, draft, { actor: origin.requester, role: origin.role }, id),
  };
}

async function isTheirOwn(text: string, { services, origin, eventIds }: Asking): Promise<boolean> {
  const said = await trustedSources(services, origin.thread.place, eventIds, eventIds.at(-1));
  return said.some((event) => findQuote(event.text, text) && plainOf(event.text).includes(plainOf(text.trim())));
}

/** A Memory is in many prompts, so only a stranger's part in it is kept, and the asker's very words have none. */
async function exposureIn({ text }: Remembered, asking: Asking): Promise<Exposure> {
  const { services, journal, origin } = asking;
  const found = await strangerAmong(services, await exposureOf(services.store.db, journal.id), origin.thread.place);
  return found.length > 0 && !(await isTheirOwn(text, asking)) ? found : [];
}

export async function showRemembering(args: Remembered, asking: Asking): Promise<string> {
  const { kind, text, quote } = await draftOf(args, asking);
  const old = args.replaces ? await readableMemory(args.replaces, asking) : undefined;
  const as = { rule: "a standing rule", note: "a note for a week" }[kind as string] ?? "a fact";
  return paragraphs(
    `Remember, as ${as}: ${text}`,
    quote && quote !== text && `The rule, in their words: ${quote}`,
    old && `It takes the place of: ${old.text}`,
  );
}

/** Keeping the asker's very words is a choice. Anything else would be of the model's making. */
export async function choiceToRemember(args: Remembered, asking: Asking): Promise<string | undefined> {
  const old = args.replaces ? await readableMemory(args.replaces, asking) : undefined;
  return !old?.exposure.length && (await isTheirOwn(args.text, asking)) ? showRemembering(args, asking) : undefined;
}

export const showForgetting = async ({ id }: { id: string }, asking: Asking): Promise<string> =>
  `Erase this Memory for good: ${(await readableMemory(id, asking)).text}`;

async function draftOf(args: Remembered, asking: Asking): Promise<Draft> {
  const { services, origin, audience, eventIds } = asking;
  const { thread } = origin;
  const text = args.text.trim();
  if (!/[\p{L}\p{N}]/u.test(text) || text.length > MAX_MEMORY_LENGTH)
    throw new ToolError(`A Memory takes one fact, in words, of up to ${MAX_MEMORY_LENGTH} characters.`);
  const [latest, ...earlier] = (await trustedSources(services, thread.place, eventIds, eventIds.at(-1))).reverse();
  if (!latest) throw new DeniedError("Only what a trusted person has said here, in their own message, can be kept.");

  const replaces = args.replaces ? [args.replaces] : [];
  const fields = { topic: "", text, audience: keptOf(audience), threadId: thread.id, replaces };
  const wanted = args.rule || (!args.for_a_week && (await correctionIn(latest, asking)));
  for (const event of wanted && !args.for_a_week ? [latest, ...earlier] : []) {
    const quote = findQuote(event.text, wanted || "");
    if (quote) return { ...fields, kind: "rule", importance: 5, quote, sources: [event] };
  }
  if (args.rule && !args.for_a_week) {
    throw new ToolError(
      `\`rule\` must be up to ${MAX_QUOTE_LENGTH} characters of the asker's own sentences, and not what they quoted or forwarded. Copy them exactly, or leave \`rule\` out to keep this as information.`,
    );
  }
  const kind = args.for_a_week ? "note" : "fact";
  return { ...fields, kind, importance: 4, sources: [latest, ...earlier.slice(0, 2)] };
}

/** A reply to one of Heddle's findings that is worth keeping is a correction of it. */
async function correctionIn(event: Event, { services, origin: { thread } }: Asking): Promise<string | undefined> {
  if (thread.kind !== "review_thread") return;
  const first = await services.store.db.event.findFirst({
    where: { threadId: thread.id, kind: "message" },
    orderBy: [{ sentAt: "asc" }, { seq: "asc" }],
  });
  return first?.actorKind === "self" ? ownWords(event.text).join(" ") : undefined;
}

/** One answer for both cases, so that it does not give away which Memories exist. */
async function readableMemory(id: string, { services, audience }: Asking): Promise<Memory> {
  const reach = await reachOf(services, audience);
  const [memory] = await listMemories(services.store.db, reach, { ids: [id], limit: 1 });
  if (!memory) throw new ToolError(`${id} is no current Memory that can be read from here.`);
  return memory;
}

async function checkTrust({ placeId }: Memory, { services, actors }: Asking): Promise<void> {
  const place = await services.store.db.place.findUniqueOrThrow({ where: { id: placeId } });
  for (const actor of actors) {
    if ((await trustOf(services, actor, place)) !== "stranger") continue;
    throw new DeniedError("Only someone who is trusted where that was said can change it. Have them ask me there.");
  }
}

/** Whoever could read the old one must be able to read what takes its place. */
async function checkReplacing(old: Memory, draft: Draft, asking: Asking): Promise<void> {
  await checkTrust(old, asking);
  const bar = barToReplacing(old, draft);
  if (bar) throw new ToolError(`${old.id} stays, since ${bar}.`);
  if (old.placeId === draft.audience.placeId || (await mayRead(asking.services, old, draft.audience))) return;
  throw new DeniedError(
    `${old.id} is read by people who cannot read this Thread. Leave \`replaces\` out, and tell the asker to correct it where it was said.`,
  );
}

/** For whoever asked, in Heddle's own words and not a model's. */
const BEYOND_REACH = "What the chat service or GitHub still shows is beyond my reach, and so are older backups.";

export async function forget({ id }: { id: string }, asking: Asking): Promise<ToolResult> {
  const { services, origin, eventIds } = asking;
  await readableMemory(id, asking);
  for (const version of await versionsOf(services.store.db, id)) await checkTrust(version, asking);
  asking.journal.add(pin(FOOTNOTE, `I am erasing it from my own records. ${BEYOND_REACH}`));
  const asked = { askedIn: eventIds.slice(-1), turnId: origin.journalId ?? null };
  return {
    text: "Erased, with its history. Say so in a few words, without repeating it. A note on what is out of reach follows yours.",
    commit: (tx) => forgetMemory(tx, services, id, { actor: origin.requester, role: origin.role }, asked),
  };
}
