import type { Db } from "../database/client.ts";
import type { Identity } from "../database/generated/client.ts";
import { json } from "../database/statements.ts";
import type { Store, Tx } from "../database/store.ts";
import { alertOfMismatch, lockPeople, pointAt } from "./bindings.ts";

/*
 * A GitHub login can be given up, and taken by someone else. So an account is known by its id, and keeps for good
 * the actor that it was first seen as, under which all its work and rights are stored.
 */

/** An account as its Channel shows it now: `id` is made of its login, and `userId` outlives that. */
export type SeenAccount = { id: string; userId?: string };

type Known = SeenAccount & { actor: string; isNews: boolean };

const keyOf = ({ id, userId }: SeenAccount) => `${id} ${userId ?? ""}`;

/** An account that is new gets its login as its actor, unless that already stands for another. */
function lookUp(db: Db, sightings: SeenAccount[]): Promise<Known[]> {
  const distinct = new Map(sightings.map(({ id, userId }) => [keyOf({ id, userId }), { id, userId }]));
  return db.read`
    SELECT id, seen."userId", seen."userId" IS NOT NULL AND known.login IS DISTINCT FROM id AS "isNews", coalesce(
      known.actor,
      (SELECT actor FROM "Identity" WHERE login = id AND seen."userId" IS NULL),
      (SELECT id || '.' || split_part(seen."userId", ':', 2) WHERE EXISTS (
        SELECT FROM "Identity" WHERE actor = id UNION ALL SELECT FROM "Binding" WHERE login = id AND NOT "isOpen")),
      id) AS actor
    FROM json_to_recordset(${json([...distinct.values()])}) AS seen (id text, "userId" text)
    LEFT JOIN "Identity" known USING ("userId")`;
}

function byActor(known: Known[]): (sighting: SeenAccount) => string {
  const actors = new Map(known.map((each) => [keyOf(each), each.actor]));
  return (sighting) => actors.get(keyOf(sighting)) ?? sighting.id;
}

/** The actor of each, with nothing stored. */
export const actorsOf = async (db: Db, sightings: SeenAccount[]) =>
  byActor(sightings.length > 0 ? await lookUp(db, sightings) : []);

/** The actor of each. New accounts and renames are stored first. */
export async function recognise(store: Store, sightings: SeenAccount[]) {
  const known = await lookUp(store.db, sightings);
  const news = known.filter(({ isNews }) => isNews);
  if (news.length === 0) return byActor(known);
  const stored = await store.transaction(async (tx) => {
    await lockPeople(tx.db);
    const done: Known[] = [];
    for (const sighting of news) done.push(...(await record(tx, sighting)));
    return done;
  });
  return byActor([...known, ...stored]);
}

/** It looks again, now under the lock: another process, or another of these sightings, may have come first. */
async function record(tx: Tx, sighting: SeenAccount): Promise<Known[]> {
  const { db } = tx;
  const [known] = await lookUp(db, [sighting]);
  if (!known?.isNews) return known ? [known] : [];
  const { id: login, userId, actor } = known;
  await db.send`UPDATE "Identity" SET login = NULL WHERE login = ${login}`;
  await db.send`
    INSERT INTO "Identity" (actor, "userId", login) VALUES (${actor}, ${userId}, ${login})
    ON CONFLICT ("userId") DO UPDATE SET login = excluded.login`;
  const [binding] = await db.read<{ isOpen: boolean }>`SELECT "isOpen" FROM "Binding" WHERE login = ${login}`;
  if (binding?.isOpen) await pointAt(db, login, actor);
  else if (binding || actor !== login) await alertOfMismatch(tx, login);
  return [known];
}

export async function identityOf(db: Db, actor: string): Promise<Identity | undefined> {
  return (await db.read<Identity>`SELECT * FROM "Identity" WHERE actor = ${actor}`)[0];
}
