import type { Member } from "../../policies/spaces.ts";
import type { Db } from "../database/client.ts";
import type { Place, Visibility } from "../database/generated/client.ts";
import { inRounds } from "../database/rounds.ts";
import { json, only } from "../database/statements.ts";

export type { Place, Visibility };

/** What a Channel needs to find a Place or a Thread again. Nothing else reads it. */
export type Address = Record<string, string | number | boolean | null>;

export type IncomingPlace = {
  /** Starts with the Channel's name, and outlives a rename: `github:1296269`. */
  id: string;
  channel: string;
  /** As people write it: `acme/api`, `#general`. */
  name: string;
  /** No other Place of its Channel can take that name, so a policy may use it. Only the first account of this counts. */
  hasUniqueName?: boolean;
  visibility: Visibility;
  /** Of a DM: the actor whose it is. */
  owner?: string;
  /** Guests or another organisation can read it, so it may feed a space but never reads from one. */
  hasOutsiders?: boolean;
  address: Address;
  /** When this was true at the source. An older account never replaces a newer one. */
  asOf: Date;
};

/** What a policy may call a Place: its id, and `github:acme/api` or `slack:#general`. */
export const namesOf = ({ id, channel, name, hasUniqueName, owner }: Place): string[] =>
  hasUniqueName && !owner ? [`${channel}:${name}`, id] : [id];

export const memberOf = (place: Place): Member => ({
  names: namesOf(place),
  visibility: place.visibility,
  isDirect: place.owner !== null,
});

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
