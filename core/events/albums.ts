import type { Db } from "../database/client.ts";
import type { Event } from "./event.ts";
import { toEvent } from "./events.ts";

/** Nothing marks an album's last part, so it is whole once none has come for this long. */
const QUIET_MS = 2000;

/** The parts of this Event's album that have no receipt yet, in order. */
export async function waitingParts(db: Db, { threadId, actor }: Event, albumId: string): Promise<Event[]> {
  const where = { threadId, actor, outcome: null, details: { path: ["album", "id"], equals: albumId } };
  return (await db.event.findMany({ where, orderBy: { seq: "asc" } })).map(toEvent);
}

export const wholeAt = (parts: Event[]): Date =>
  new Date(Math.max(...parts.map(({ receivedAt }) => receivedAt.getTime())) + QUIET_MS);

const weight = ({ addressed, details }: Event) => 2 * Number(addressed) + Number(details.album?.hasCaption);

/** Gives all the files to the part that speaks for the album, and a receipt to the others. Returns that part. */
export async function joinAlbum(db: Db, parts: Event[]): Promise<Event> {
  const lead = parts.reduce((best, part) => (weight(part) > weight(best) ? part : best));
  // Each part of a reply brings the file that it replies to.
  const files = new Map(
    parts.flatMap(({ details }) => details.files ?? []).map((file) => [JSON.stringify(file.address), file]),
  );
  const details = { ...lead.details, files: [...files.values()] };
  await db.event.updateMany({ where: { id: lead.id }, data: { details } });
  const others = parts.filter((part) => part !== lead).map(({ id }) => id);
  await db.event.updateMany({ where: { id: { in: others } }, data: { outcome: "ignore", rule: "album" } });
  // It follows whatever the first part followed, such as an answer.
  return { ...lead, details, seq: (parts[0] ?? lead).seq };
}
