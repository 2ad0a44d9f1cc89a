import type { Tx } from "../../core/database/store.ts";
import { oneLine } from "../../core/text.ts";
import { OPENING_LENGTH } from "../../core/threads/threads.ts";
import { earliest, erasedRequests, type Leads, markersOf, rewrite, withVersions } from "./messages.ts";
import { type Erasure, eraseTitle } from "./orders.ts";
import { cutOut, keysOf, tokensOf } from "./tokens.ts";

/** What people put in the place of words that they take back. */
const STAND_IN = /^(?:redacted|removed|deleted|censored|hidden|snip|x{3,})$/;

const wordsOf = (text: string) =>
  tokensOf(text).flatMap(({ word, isBarrier }) => (isBarrier || STAND_IN.test(word) ? [] : word));

/** Any other edit mends or changes what was asked, and the work that it began still needs the earlier words. */
function onlyRemoves(before: string, after: string): boolean {
  const left = wordsOf(after);
  return wordsOf(before).reduce((found, word) => found + Number(word === left[found]), 0) === left.length;
}

/** Each stretch of a text that is made of these terms. */
function stretchesOf(text: string, keys: ReadonlySet<string>): string[] {
  const stretches: { start: number; end: number }[] = [];
  let open: (typeof stretches)[number] | undefined;
  for (const { key, start, end } of tokensOf(text)) {
    if (!key) continue;
    if (!keys.has(key)) open = undefined;
    else if (open) open.end = end;
    else {
      open = { start, end };
      stretches.push(open);
    }
  }
  return stretches.map(({ start, end }) => text.slice(start, end));
}

/** Where an edit only takes words out of a person's message, they go from its earlier versions too. */
export async function eraseEditedOut({ db }: Tx, { eventIds, since }: Erasure): Promise<Leads | undefined> {
  const versions = (await withVersions(db, eventIds)).sort((one, other) => +one.sentAt - +other.sentAt);
  const place = versions.findIndex(({ id }) => eventIds.includes(id));
  const [edit, earlier] = [versions[place], versions.slice(0, place)];
  const before = earlier.findLast(({ threadId }) => threadId === edit?.threadId);
  if (!edit || !before || earlier[0]?.actorKind !== "person" || !onlyRemoves(before.text, edit.text)) return;
  const left = new Set(versions.slice(place).flatMap(({ text }) => keysOf(text)));
  const gone = new Set(keysOf(before.text).filter((key) => !left.has(key)));
  if (gone.size === 0) return;

  for (const event of earlier) {
    const tokens = tokensOf(event.text);
    const chosen = new Set(tokens.filter(({ key = "" }) => gone.has(key)));
    await rewrite(db, event, cutOut(event.text, tokens, chosen), event.details.files);
  }
  // The edit has given its Thread a new title, which the first version would take back if it were delivered again.
  const title = oneLine(edit.text, OPENING_LENGTH);
  const thread = await db.thread.findFirst({ where: { id: edit.threadId ?? "", number: null, title } });
  if (thread) await eraseTitle(db, thread.id, title);
  return {
    texts: stretchesOf(before.text, gone),
    echoes: [],
    markers: markersOf(earlier),
    eventIds: earlier.map(({ id }) => id),
    since: earliest(since, [...earlier, ...(await erasedRequests(db, earlier))]),
  };
}
