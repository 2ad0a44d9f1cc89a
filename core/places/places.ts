import type { Db } from "../database/client.ts";
import type { Address, IncomingPlace, Place } from "./place.ts";

/**
 * Where two accounts are of the same moment, the narrower visibility stands. One that says nothing new is
 * not written, so that a busy Place's Events do not queue for its row.
 */
export async function ensurePlace(db: Db, place: IncomingPlace): Promise<void> {
  const { id, channel, name, visibility, owner, hasOutsiders = false, address, asOf } = place;
  await db.$executeRaw`
    INSERT INTO "Place" AS known (id, channel, name, visibility, owner, "hasOutsiders", address, "asOf")
    SELECT * FROM (VALUES (${id}, ${channel}, ${name}, ${visibility}::"Visibility", ${owner}, ${hasOutsiders}::boolean,
      ${JSON.stringify(address)}::jsonb, ${asOf}::timestamptz))
      AS given (id, channel, name, visibility, owner, outsiders, address, at)
    WHERE NOT EXISTS (
      SELECT FROM "Place" WHERE id = given.id AND "asOf" >= given.at
        AND (name, visibility, "hasOutsiders", address) = (given.name, given.visibility, given.outsiders, given.address))
    ON CONFLICT (id) DO UPDATE
    SET name = excluded.name, visibility = excluded.visibility, owner = excluded.owner,
      "hasOutsiders" = excluded."hasOutsiders", address = excluded.address, "asOf" = excluded."asOf"
    WHERE (excluded."asOf", excluded.visibility) >= (known."asOf", known.visibility)`;
}

export async function joinPlace(db: Db, place: IncomingPlace): Promise<Place> {
  await ensurePlace(db, place);
  return db.place.update({ where: { id: place.id }, data: { joined: true } });
}

export async function leavePlaces(db: Db, channel: string, address: Address): Promise<void> {
  await db.$executeRaw`
    UPDATE "Place" SET joined = false WHERE channel = ${channel} AND address @> ${JSON.stringify(address)}::jsonb`;
}
