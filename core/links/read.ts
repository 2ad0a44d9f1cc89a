import { unescape as decoded } from "node:querystring";
import type { Db } from "../database/client.ts";
import type { Event } from "../events/event.ts";
import { hashOf } from "../hash.ts";
import { pin } from "../journals/pins.ts";
import type { Step } from "../journals/step.ts";
import { type Pausable, withPauses } from "../pausable.ts";
import type { KeptFrom } from "../services.ts";
import { addressesIn } from "./addresses.ts";

// An address counts as read only where it is known to come from words that no model wrote: a person's or another
// service's Event, or what a tool has vouched for. So a brief, a summary, a report or a command's output lends it nothing.

const PIN = "addresses read";
const MAX_NOTED = 5000;
const MAX_NOTED_LENGTH = 200_000;
const MAX_HOSTS = 100;
const MAX_ROWS = 300;

/** Forgetting has nothing to erase in a digest. */
const digestOf = (href: string) => hashOf(href).slice(0, 24);

/** The Step that records the addresses in what was read, if there are any. */
export function noteRead(text = ""): Step[] {
  const hrefs = addressesIn(text.slice(0, MAX_NOTED_LENGTH)).slice(0, MAX_NOTED);
  return hrefs.length > 0 ? [pin(PIN, hrefs.map(digestOf))] : [];
}

/** A Schedule's text is a model's words, CI prints what its code says, and a reply's quotation may be of Heddle. */
function outsideWords({ kind, actorKind, text, details }: Event): string {
  if (actorKind === "self" || details.isRewritten || kind === "ci") return "";
  if (kind === "schedule") return details.quote ?? "";
  const files = (details.files ?? []).map((file) => file.text);
  return [text, !details.replyTo && details.quote, ...files].filter(Boolean).join("\n");
}

/** Without what may be Heddle's own words: quoted lines, and its section of a pull request's description. */
export const unquoted = (text: string): string =>
  text.replace(/^ {0,3}>.*|<!-- description:[^]*?(?:<!-- \/description -->|$(?![^]))/gm, "");

/** Of Events in other Threads, where what Heddle has said is not known. */
export const wordsFromElsewhere = (events: Event[]): string =>
  events.map((event) => `${unquoted(outsideWords(event))}\n${event.url ?? ""}`).join("\n");

/** The words in JSON, however it spells them. */
export const spelt = (json: string): string =>
  json.replace(/\\(?:u[\da-f]{4}|["\\/bfnrt])/g, (escaped) => JSON.parse(`"${escaped}"`) as string);

/** Of these addresses, those that the Steps show to have been read before a model wrote them. */
export function* readInSteps(steps: Step[], hrefs: string[]): Pausable<string[]> {
  const open = new Map(hrefs.map((href) => [digestOf(href), href]));
  const read: string[] = [];
  for (const step of steps) {
    if (step.kind === "answer") {
      const written = [step.answer.text, ...step.answer.calls.map(({ args }) => spelt(args))].join("\n");
      // A search page shows its query, decoded.
      for (const href of addressesIn(`${written}\n${decoded(written.replace(/[?&]\w+=/g, " "))}`))
        open.delete(digestOf(href));
      yield;
    }
    if (step.kind !== "pin" || step.name !== PIN) continue;
    for (const digest of step.value as string[]) if (open.has(digest)) read.push(open.get(digest) ?? "");
  }
  return read;
}

type Said = Event & { isHere: boolean | null };

/** What Heddle said first is not made another's by being quoted, or by a bot that repeats it. */
function* readInEvents(events: Said[]): Pausable<string[]> {
  const own = new Set<string>();
  const read: string[][] = [];
  for (const event of events) {
    const words = outsideWords(event);
    if (!words) for (const href of addressesIn(event.text)) own.add(href);
    const typed = words && event.actorKind === "person" ? addressesIn(unquoted(event.text)) : [];
    const rest = addressesIn(event.isHere ? `${words}\n${event.url ?? ""}` : wordsFromElsewhere([event]));
    read.push(
      typed,
      rest.filter((href) => !own.has(href)),
    );
    yield;
  }
  return read.flat();
}

/** What a text that holds the address must contain, in any case. A host in other letters may be spelt in two ways. */
function traceOf(href: string): string {
  const { hostname, pathname } = new URL(href);
  return (
    (hostname || pathname).split(".").findLast((label, at, all) => !label.startsWith("xn--") && at < all.length - 1) ??
    ""
  );
}

/** Of these addresses, those that work in these Threads has read, or that a person gave for something kept. */
export async function readIn(db: Db, keptFrom: KeptFrom[], threadIds: string[], hrefs: string[]): Promise<Set<string>> {
  const traces = [...new Set(hrefs.map(traceOf))].slice(0, MAX_HOSTS).map((trace) => `%${trace}%`);
  const sessions = await db.session.findMany({
    where: { threadId: { in: threadIds } },
    select: { id: true, eventId: true },
  });
  const ids = sessions.map(({ id }) => id);
  const kept = await Promise.all(keptFrom.map((find) => find(db, threadIds, traces)));
  const [events, steps] = await Promise.all([
    // Whoever edits Heddle's message sends all its words again.
    db.$queryRaw<Said[]>`
      SELECT kind::text, "actorKind"::text, text, details, url, "threadId" = ANY(${threadIds}) AS "isHere"
      FROM "Event" said
      WHERE id IN (
          SELECT id FROM "Event" WHERE "threadId" = ANY(${threadIds})
          UNION SELECT unnest(${[...sessions.map(({ eventId }) => eventId), ...kept.flat()]}::text[])
          UNION SELECT "eventId" FROM "InboxItem" WHERE "readBy" = ANY(${ids}))
        AND concat(text, details, url) ILIKE ANY(${traces})
        AND NOT EXISTS (SELECT FROM "Event" WHERE key = said.subject AND "actorKind" = 'self')
      ORDER BY seq DESC LIMIT ${MAX_ROWS}`,
    db.$queryRaw<{ data: Step }[]>`
      SELECT data FROM "Step" WHERE "journalId" = ANY(${ids})
        AND (data->>'name' = ${PIN} AND data->'value' ?| ${hrefs.map(digestOf)}
          OR data->>'kind' = 'answer' AND (data->'answer')::text ILIKE ANY(${traces}))
      ORDER BY "createdAt", index LIMIT ${MAX_ROWS}`,
  ]);
  const inSteps = await withPauses(
    readInSteps(
      steps.map(({ data }) => data),
      hrefs,
    ),
  );
  return new Set([...(await withPauses(readInEvents(events.reverse()))), ...inSteps]);
}
