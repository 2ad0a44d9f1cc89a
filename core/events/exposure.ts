import type { Db } from "../database/client.ts";

/** Whose words a piece of work has read, or came of: people by their accounts, and anything else as an outside source. */
export type Exposure = string[];

/** Words that are passed on, and whose they come of. */
export type Passed = { text: string; exposure: Exposure };

/** The sources that have nobody's rights, as a person is told of them. */
export const OUTSIDE = {
  bot: "a bot's message",
  forward: "a forwarded message",
  unsigned: "a message whose signature does not show that it was meant for me",
  fork: "code or CI results from a fork",
  web: "something from the web",
  tool: "an outside tool's result",
  calendar: "a calendar, to which anyone can send an invitation",
  crowd: "the words of many people",
  unknown: "words of unknown authorship",
};

type Outside = keyof typeof OUTSIDE;

export const outside = (source: Outside): Exposure => [source];

export const isOutside = (source: string): source is Outside => Object.hasOwn(OUTSIDE, source);

/** Each may cost a look-up at the gate, so more people than this count as a crowd. */
const MAX_PEOPLE = 50;

/** One outside source outweighs any number of people, so the list stays short. */
export function merged(...exposures: (Exposure | undefined)[]): Exposure {
  const all = [...new Set(exposures.flatMap((each) => each ?? []))];
  const first = all.find(isOutside);
  if (first) return [first];
  return all.length > MAX_PEOPLE ? outside("crowd") : all;
}

export const exposureOfAll = (rows: { exposure: Exposure }[]): Exposure =>
  merged(...rows.map(({ exposure }) => exposure));

/** Of a Turn or a Session, as last committed. */
export async function exposureOf(db: Db, journalId: string): Promise<Exposure> {
  const rows = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Session" WHERE id = ${journalId} UNION ALL SELECT exposure FROM "Turn" WHERE id = ${journalId}`;
  return exposureOfAll(rows);
}

export function addExposure(db: Db, journalId: string, more: Exposure): Promise<unknown> {
  return db.send`
    WITH turn AS (UPDATE "Turn" SET exposure = ARRAY(SELECT DISTINCT unnest(exposure || ${more}::text[])) WHERE id = ${journalId})
    UPDATE "Session" SET exposure = ARRAY(SELECT DISTINCT unnest(exposure || ${more}::text[]))
    WHERE id = ${journalId} AND NOT exposure @> ${more}::text[]`;
}
