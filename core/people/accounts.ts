import type { Trust } from "../../policies/trust.ts";
import type { Db } from "../database/client.ts";

export type Person = {
  /** The actor's own id, until accounts are linked. */
  id: string;
  /** The actor first. */
  accounts: string[];
  /** What the settings and the policy may call those accounts, the actor's first. Match these, and never `accounts`. */
  names: string[];
  /** What pairing made each of them. */
  paired: { actor: string; trust: Trust }[];
};

export async function personOf(db: Db, actor: string): Promise<Person> {
  const [rows, names] = await Promise.all([
    db.read<{ actor: string; personId: string; trust: Trust | null }>`
      SELECT actor, "personId", trust::text FROM "Account"
      WHERE "personId" = (SELECT "personId" FROM "Account" WHERE actor = ${actor}) ORDER BY actor`,
    namesOf(db, actor),
  ]);
  return {
    id: rows[0]?.personId ?? actor,
    accounts: [...new Set([actor, ...rows.map((row) => row.actor)])],
    names,
    paired: rows.flatMap(({ actor, trust }) => (trust ? { actor, trust } : [])),
  };
}

/** The logins that are bound to each account, then its present and its first login, unless those are bound. */
async function namesOf(db: Db, actor: string): Promise<string[]> {
  const rows = await db.read<{ name: string }>`
    SELECT coalesce(name, own.actor || '.' || coalesce(split_part("userId", ':', 2), '0')) AS name
    FROM (SELECT ${actor}::text AS actor UNION SELECT actor FROM "Account"
      WHERE "personId" = (SELECT "personId" FROM "Account" WHERE actor = ${actor})) own
    LEFT JOIN "Identity" known USING (actor)
    LEFT JOIN LATERAL (
      SELECT login AS name, 0 AS rank FROM "Binding" WHERE actor = own.actor
      UNION ALL SELECT name, rank FROM unnest(ARRAY[known.login, own.actor]) WITH ORDINALITY AS used (name, rank)
      WHERE name IS NOT NULL AND NOT EXISTS (SELECT FROM "Binding" WHERE login = name)) named ON true
    ORDER BY own.actor <> ${actor}, own.actor, rank, name`;
  return [...new Set(rows.map(({ name }) => name))];
}

/** What an account was called when it last addressed Heddle. Anyone may choose any name, so show its id beside it. */
export async function nameOf(db: Db, actor: string): Promise<string> {
  const [latest] = await db.$queryRaw<{ actorName: string }[]>`
    SELECT "actorName" FROM "Event" WHERE actor = ${actor} AND addressed ORDER BY "receivedAt" DESC LIMIT 1`;
  return latest?.actorName ?? actor;
}
