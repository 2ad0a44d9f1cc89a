import { Prisma } from "../database/generated/client.ts";
import type { Place, Visibility } from "../places/place.ts";
import type { Audience, Reach } from "./audience.ts";

/** An Audience as a row keeps it. */
export type Kept = { placeId: string; visibility: Visibility; hasOutsiders: boolean };

export const keptOf = ({ placeId, visibility, hasOutsiders = false }: Audience): Kept => ({
  placeId,
  visibility,
  hasOutsiders,
});

export const keptIn = ({ id, visibility, hasOutsiders }: Place): Kept => ({ placeId: id, visibility, hasOutsiders });

/**
 * Each Place, with each Audience that something may have been made for there, that the reader may read now.
 * Visibilities sort from wide to narrow. What was made for fewer people than can read its Place now stays with them.
 */
export const readable = ({ visibilities, placeIds, own }: Reach) => Prisma.sql`
  SELECT made, inside, place.id
  FROM "Place" AS place, unnest(enum_range(NULL::"Visibility")) AS made, unnest('{true,false}'::boolean[]) AS inside
  WHERE CASE WHEN place.id = ${own?.placeId}
    THEN made <= ${own?.visibility}::"Visibility" AND NOT (inside AND ${own?.hasOutsiders === true} AND owner IS NULL)
    ELSE greatest(place.visibility, made) = ANY(${visibilities}::"Visibility"[])
      OR (place.id = ANY(${placeIds}::text[]) AND made <= place.visibility
        AND NOT (inside AND "hasOutsiders" AND owner IS NULL)) END`;

/** The same as a condition on `kept`: a row with the columns of `Kept`. */
export const isReadable = (reach: Reach) => Prisma.sql`
  ((kept.visibility, NOT kept."hasOutsiders" AND kept.visibility <> 'public', kept."placeId") IN (${readable(reach)})) IS TRUE`;
