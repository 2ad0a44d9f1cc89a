import type { Db } from "../database/client.ts";
import type { Address, IncomingPlace, Place } from "./place.ts";

/** Where two accounts are of the same moment, the narrower visibility stands. */
export async function ensurePlace(db: Db, { id, channel, name, visibility, address, asOf }: IncomingPlace) {
  await db.$executeRaw`
    INSERT INTO "Place" AS known (id, channel, name, visibility, address, "asOf")
    SELECT ${id}, ${channel}, ${name}, ${visibility}::"Visibility", ${JSON.stringify(address)}::jsonb, ${asOf}
    WHERE NOT EXISTS (
      SELECT FROM "Place" WHERE id = ${id} AND name = ${name} AND visibility = ${visibility}::"Visibility"
        AND address = ${JSON.stringify(address)}::jsonb AND "asOf" >= ${asOf}::timestamptz - interval '1 minute')
    ON CONFLICT (id) DO UPDATE
    SET name = excluded.name, visibility = excluded.visibility, address = excluded.address, "asOf" = excluded."asOf"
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
