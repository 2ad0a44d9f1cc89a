import { admit, type Decision, dependsOnTrust, type Facts, ruleFor } from "../../policies/admission.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Trust } from "../../policies/trust.ts";
import type { Db } from "../database/client.ts";
import { oneLine } from "../text.ts";
import { storedRepoFile } from "./repo-files.ts";

const BATCH = 5000;
const EXAMPLES = 3;

type Verdict = { outcome: string; rule: string };

export type Change = {
  from: Verdict;
  to: Verdict;
  count: number;
  examples: { id: string; url: string | null; text: string }[];
};

export type Replay = {
  events: number;
  changed: number;
  /** Events whose author was never looked up, and for whom the draft would care. They are taken as strangers. */
  trustUnknown: number;
  /** The commonest first. */
  changes: Change[];
};

type Latest = { limit: number; since?: Date };

type Row = Verdict & {
  id: string;
  seq: bigint;
  url: string | null;
  text: string;
  facts: Omit<Facts, "text">;
  placeId: string;
};

/**
 * Admits the latest Events again under a draft, with no model call and no Effect. Each is judged on what was
 * known when it came, so what the draft's earlier decisions would have led to is not played out.
 */
export async function replay(db: Db, draft: Policy, { limit, since = new Date(0) }: Latest): Promise<Replay> {
  const places = await db.place.findMany({
    where: { repoFileAt: { not: null } },
    select: { id: true, repoFile: true },
  });
  const repoFiles = new Map(places.map((place) => [place.id, storedRepoFile(place)]));
  const given = new Map<string, Trust>();
  const changes = new Map<string, Change>();
  const result = { events: 0, changed: 0, trustUnknown: 0 };

  for await (const rows of latestEvents(db, limit, since)) {
    const who = ({ placeId, facts }: Row) => `${placeId} ${facts.actor[0]}`;
    for (const row of rows) if (row.facts.given && !given.has(who(row))) given.set(who(row), row.facts.given);
    for (const row of rows) {
      const facts = { given: given.get(who(row)), repoFile: repoFiles.get(row.placeId), ...row.facts, text: row.text };
      const rule = ruleFor(draft, facts);
      if (!facts.given && !facts.isBot && dependsOnTrust(draft, facts, rule)) result.trustUnknown++;
      result.changed += Number(note(changes, row, admit(draft, facts, rule)));
    }
    result.events += rows.length;
  }
  return { ...result, changes: [...changes.values()].sort((one, other) => other.count - one.count) };
}

function note(changes: Map<string, Change>, row: Row, { outcome, rule }: Decision): boolean {
  if (outcome === row.outcome && rule === row.rule) return false;
  const key = [row.outcome, row.rule, outcome, rule].join(" ");
  const change = changes.get(key) ?? {
    from: { outcome: row.outcome, rule: row.rule },
    to: { outcome, rule },
    count: 0,
    examples: [],
  };
  changes.set(key, change);
  if (change.count++ < EXAMPLES) change.examples.push({ id: row.id, url: row.url, text: oneLine(row.text, 100) });
  return true;
}

async function* latestEvents(db: Db, limit: number, since: Date): AsyncGenerator<Row[]> {
  let before: bigint | undefined = 2n ** 62n;
  for (let left = limit; left > 0 && before; left -= BATCH) {
    const rows: Row[] = await db.$queryRaw`
      SELECT id, seq, url, text, facts, outcome::text, rule,
        (SELECT "placeId" FROM "Thread" WHERE id = "threadId") AS "placeId"
      FROM "Event" WHERE seq < ${before} AND facts IS NOT NULL AND rule <> 'console' AND "receivedAt" >= ${since}
      ORDER BY seq DESC LIMIT ${Math.min(left, BATCH)}`;
    yield rows;
    before = rows.at(-1)?.seq;
  }
}
