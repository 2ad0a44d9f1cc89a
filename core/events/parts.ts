import type { Db } from "../database/client.ts";
import { idsOf } from "../ids.ts";
import type { Event } from "./event.ts";

// What a person sends as one can arrive as several messages: a long paste, an album, forwards with a comment.

/** Nothing marks a last part, so a message is whole once none has come for this long. */
const QUIET_MS = 2000;

const mayGoOn = ({ details }: Event) => Boolean(details.mayGoOn ?? details.album);
const mayFollow = ({ details }: Event) => Boolean(details.mayFollow ?? details.album);
const isWords = ({ kind, actorKind, command, details }: Event) =>
  kind === "message" && actorKind === "person" && !command && !details.pressed;

/** Whether an Event is one more part of what its author sent last. */
export function continues(last: Event, event: Event): boolean {
  if (event.details.album && event.details.album.id === last.details.album?.id) return true;
  const isAtOnce = Math.abs(event.sentAt.getTime() - last.sentAt.getTime()) <= QUIET_MS;
  return isAtOnce && isWords(last) && isWords(event) && (mayGoOn(last) || mayFollow(event));
}

/** The parts of the message that `first` begins, among its Thread's waiting Events, and when no more can come. */
export function partsOf(first: Event, waiting: Event[]): { parts: Event[]; wholeAt?: Date } {
  const parts = [first];
  let last = first;
  for (const event of waiting.filter(({ actor, seq }) => actor === first.actor && seq > first.seq)) {
    if (!continues(last, event)) return { parts };
    parts.push((last = event));
  }
  const isOpen = last.details.album ?? (isWords(last) && mayGoOn(last));
  return { parts, wholeAt: isOpen ? new Date(last.receivedAt.getTime() + QUIET_MS) : undefined };
}

/** Whether it is a whole message, whatever came before it or may yet come. */
export function standsAlone(event: Event, waiting: Event[]): boolean {
  return !mayFollow(event) && !mayGoOn(event) && partsOf(event, waiting).parts.length === 1;
}

/** The part that was admitted before this one came. A short comment is not kept waiting for what may follow it. */
export async function earlierPart(db: Db, event: Event): Promise<Event | undefined> {
  if (!mayFollow(event)) return;
  const [last] = await db.read<Event>`
    SELECT * FROM "Event" WHERE "threadId" = ${event.threadId} AND actor = ${event.actor} AND seq < ${event.seq}
      AND "sentAt" >= ${new Date(event.sentAt.getTime() - QUIET_MS)}
    ORDER BY seq DESC LIMIT 1`;
  return last && continues(last, event) ? last : undefined;
}

const weight = ({ addressed, details }: Event) => 2 * Number(addressed) + Number(details.album?.hasCaption);

/** Gives all of an album's files to the part that speaks for it, and a receipt to the others. Returns what is left. */
export async function joinAlbums(db: Db, parts: Event[]): Promise<Event[]> {
  const left = [];
  for (const part of parts) {
    const album = parts.filter(({ details }) => details.album && details.album.id === part.details.album?.id);
    if (album.length === 0) left.push(part);
    else if (part === album[0]) left.push(await joinAlbum(db, album));
  }
  return left;
}

async function joinAlbum(db: Db, parts: Event[]): Promise<Event> {
  const lead = parts.reduce((best, part) => (weight(part) > weight(best) ? part : best));
  // Each part of a reply brings the file that it replies to.
  const files = new Map(
    parts.flatMap(({ details }) => details.files ?? []).map((file) => [JSON.stringify(file.address), file]),
  );
  const details = { ...lead.details, files: [...files.values()] };
  await db.event.updateMany({ where: { id: lead.id }, data: { details } });
  const others = idsOf(parts.filter((part) => part !== lead));
  await db.event.updateMany({ where: { id: { in: others } }, data: { outcome: "ignore", rule: "album" } });
  return { ...lead, details, seq: (parts[0] ?? lead).seq };
}

/** The parts as the one message that admission decides on. It follows whatever the first followed, such as an answer. */
export function asOne(parts: Event[], earlier?: Event): Event {
  const [first] = parts as [Event];
  const lead = parts.find(({ addressed }) => addressed) ?? first;
  const text = parts.map((part) => part.text).join("\n");
  const replyTo = lead.details.replyTo ?? earlier?.details.replyTo;
  const addressed = lead.addressed || earlier?.addressed === true;
  const marks = parts.flatMap(({ details }) => details.pasted ?? []);
  const pasted = marks.length > 0 ? marks : undefined;
  return { ...lead, text, addressed, seq: first.seq, details: { ...lead.details, replyTo, pasted } };
}
