import type { Db } from "../database/client.ts";
import type { Prisma } from "../database/generated/client.ts";
import type { Place, Visibility } from "./place.ts";

/** Who can read a Thread: the people of one Place, at one visibility. */
export type Audience = { placeId: string; visibility: Visibility };

const WIDTH: Record<Visibility, number> = { restricted: 0, team: 1, public: 2 };

export const audienceOf = (place: Place): Audience => ({ placeId: place.id, visibility: place.visibility });

/** The Places whose words may enter this Audience's prompts, by their visibility now. */
export function readableBy(audience: Audience): Prisma.PlaceWhereInput {
  const visibilities: Visibility[] = audience.visibility === "team" ? ["public", "team"] : ["public"];
  return { OR: [{ id: audience.placeId }, { visibility: { in: visibilities } }] };
}

/** Whether more people can read the Place now than could when this Audience was fixed. */
export const hasWidened = (audience: Audience, place: Place): boolean =>
  WIDTH[place.visibility] > WIDTH[audience.visibility];

export async function audienceReads(db: Db, audience: Audience, placeId: string): Promise<boolean> {
  return (await db.place.count({ where: { AND: [{ id: placeId }, readableBy(audience)] } })) > 0;
}
