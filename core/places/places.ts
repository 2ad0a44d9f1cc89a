import type { Db } from "../database/client.ts";
import { inRounds } from "../database/rounds.ts";
import { json, only } from "../database/statements.ts";
import type { Address, IncomingPlace, Place } from "./place.ts";

/**
 * Where two accounts are of the same moment, the narrower visibility stands. One that says nothing new is
 * not written, so that a busy Place's Events do not queue for its row.
 */
export async function ensurePlaces(db: Db, places: IncomingPlace[]): Promise<void> {
  for (const round of inRounds(places, ({ id }) => id))
    await db.send`
    INSERT INTO "Place" AS known (id, channel, name, "hasUniqueName", visibility, owner, "hasOutsiders", address, "asOf")
    SELECT id, channel, name, coalesce("hasUniqueName", false), visibility, owner,
      coalesce("hasOutsiders", false), address, "asOf"
    FROM json_populate_recordset(NULL::"Place", ${json(round)}) AS given
    WHERE (
      SELECT "asOf" >= given."asOf" AND (name, visibility, "hasOutsiders", address)
        = (given.name, given.visibility, coalesce(given."hasOutsiders", false), given.address)
      FROM "Place" WHERE id = given.id) IS NOT TRUE
    ON CONFLICT (id) DO UPDATE
    SET name = excluded.name, visibility = excluded.visibility, owner = excluded.owner,
      "hasOutsiders" = excluded."hasOutsiders", address = excluded.address, "asOf" = excluded."asOf"
    WHERE (excluded."asOf", excluded.visibility) >= (known."asOf", known.visibility)`;
}

export async function getPlace(db: Db, id: string): Promise<Place> {
  return only(await db.read<Place>`SELECT * FROM "Place" WHERE id = ${id}`, id);
}

export async function joinPlace(db: Db, place: IncomingPlace): Promise<Place> {
  await ensurePlaces(db, [place]);
  return db.place.update({ where: { id: place.id }, data: { joined: true } });
}

export async function leavePlaces(db: Db, channel: string, address: Address): Promise<void> {
  await db.$executeRaw`
    UPDATE "Place" SET joined = false WHERE channel = ${channel} AND address @> ${JSON.stringify(address)}::jsonb`;
}
