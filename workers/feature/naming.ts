import type { Listing } from "../../core/effects/effect.ts";
import { isId } from "../../core/events/commands.ts";
import { type Exposure, exposureOfAll } from "../../core/events/exposure.ts";
import { lettersAndDigits } from "../../core/markdown/quote.ts";
import { paragraphs } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "./admitted.ts";
import { mention } from "./command.ts";

// People are shown no ids. They name a thing by its words, by its place in a list, or as the only one at hand.

/** What may follow a command's name: "task", "task 2" or "task: the changelog". A bare "2" could be an issue. */
export const aNamed = (noun: string) => new RegExp(`^(${noun}(?: \\d{1,4}|:.+)?)[\`.!]*$`, "is");

/** `words` is what it can be named by, and `line` how a list shows it. */
export type Nameable = { id: string; words: string; line: string; exposure: Exposure };

/** `prefix` is how their ids begin, and `open` has those that may be listed here. */
type Things = { noun: string; prefix: string; open: () => Promise<Nameable[]> };

const MAX_CHOICES = 20;

/** A refusal that lists what could be meant. */
export class Unclear extends Refusal {
  constructor(readonly listing: Listing) {
    super("conflict", listing.text);
  }
}

export const numbered = (lines: string[], first = 1): string =>
  lines.map((line, index) => `${first + index}. ${line}`).join("\n");

/** The id of what a command names. Throws a `Refusal` unless that is one thing. */
export async function idNamed(admitted: Admitted, given: string, { noun, prefix, open }: Things): Promise<string> {
  if (isId(given)) return given.toLowerCase();
  const name = given.slice(noun.length).trim();
  const isPlace = /^\d/.test(name);
  const listed = isPlace ? (await lastListed(admitted, prefix))[Number(name) - 1] : undefined;
  if (listed) return listed;

  const all = await open();
  const meant = isPlace ? [] : name ? withWords(all, name) : await atHand(admitted, all);
  if (meant.length === 1) return (meant[0] as Nameable).id;
  if (all.length === 0) throw new Refusal("not_found", `No ${noun} is open here.`);
  const choices = (meant.length > 0 ? meant : all).slice(0, MAX_CHOICES);
  const command = `${mention(admitted)} ${admitted.event.command} ${noun}`;
  const text = paragraphs(
    `Which ${noun} do you mean? Say its number, as in \`${command} 1\`, or its words, as in \`${command}: WORDS\`.`,
    numbered(choices.map(({ line }) => line)),
  );
  throw new Unclear({ text, listed: choices.map(({ id }) => id), exposure: exposureOfAll(choices) });
}

/** Those that have just these words, or else those that have them among others. */
export function withWords<Thing extends { words: string }>(things: Thing[], name: string): Thing[] {
  const wanted = lettersAndDigits(name);
  const holding = things.filter(({ words }) => wanted && lettersAndDigits(words).includes(wanted));
  const same = holding.filter(({ words }) => lettersAndDigits(words) === wanted);
  return same.length > 0 ? same : holding;
}

/** The ids that this Thread's messages have had a button for. */
export async function offeredHere({ tx, thread, event }: Admitted): Promise<string[]> {
  const buttons = await tx.db.read<{ id: string }>`
    SELECT split_part(button->>'command', ' ', 2) AS id FROM "Effect", jsonb_array_elements(content->'buttons') AS button
    WHERE "threadId" = ${thread.id} AND "createdAt" < ${event.sentAt}::timestamptz + interval '1 second'`;
  return buttons.map(({ id }) => id);
}

async function atHand(admitted: Admitted, things: Nameable[]): Promise<Nameable[]> {
  const offered = await offeredHere(admitted);
  return things.filter(({ id }) => offered.includes(id));
}

/**
 * A number is a place in the list as its reader last saw it, whatever has been closed since: this Thread's latest, or
 * else the latest that they asked for in this Place. A list that is kept up to date stays where it was first posted.
 */
async function lastListed({ tx, thread, event }: Admitted, prefix: string): Promise<string[]> {
  const [latest] = await tx.db.read<{ listed: string[] }>`
    SELECT content->'listed' AS listed FROM "Effect"
    WHERE "threadId" IN (SELECT id FROM "Thread" WHERE "placeId" = ${thread.placeId})
      AND ("threadId" = ${thread.id} OR "madeBy"->>'actor' = ${event.actor})
      AND starts_with(content->'listed'->>0, ${prefix})
      AND "createdAt" < ${event.sentAt}::timestamptz + interval '1 second'
    ORDER BY "threadId" = ${thread.id} DESC, min(seq) OVER (PARTITION BY coalesce(slot, id)) DESC LIMIT 1`;
  return latest?.listed ?? [];
}
