import { type Reach, readable } from "../../core/audience/audience.ts";
import { Prisma, type SourceKind } from "../../core/database/generated/client.ts";
import { allOf } from "../../core/database/models.ts";
import { type Span } from "../../core/time.ts";

/** What a search may return. */
export type Scope = { reach?: Reach; within?: string; kinds: SourceKind[]; only?: Filter };

/** `actors` leaves only what they said. */
export type Filter = { placeId?: string; actors?: string[]; span?: Span };

function filtered({ placeId, actors, span }: Filter): Prisma.Sql {
  return allOf(
    placeId !== undefined && Prisma.sql`passage."placeId" = ${placeId}`,
    actors && Prisma.sql`(SELECT actor FROM "Event" WHERE id = passage."sourceId") = ANY(${actors}::text[])`,
    span && Prisma.sql`passage.at >= ${span.since} AND passage.at < ${span.until}`,
  );
}

// `IS TRUE` has the list hashed once, where the planner might otherwise join it again for each term.

/** A condition on `passage`. Whatever is returned has passed it. */
export function passageIn({ reach, within, kinds, only }: Scope): Prisma.Sql {
  return allOf(
    Prisma.sql`passage.kind = ANY(${kinds}::"SourceKind"[])`,
    only && filtered(only),
    within !== undefined && Prisma.sql`passage."threadId" = ${within}`,
    reach && Prisma.sql`((passage.visibility, "isInside", passage."placeId") IN (${readable(reach)})) IS TRUE`,
  );
}

/** The same on a Posting's hashes, so that what may not be read takes no room on the shortlist. */
export function postingIn({ reach, within, only }: Scope): Prisma.Sql {
  return allOf(
    only && Prisma.sql`(SELECT ${filtered(only)} FROM "Passage" AS passage WHERE id = "passageId")`,
    within !== undefined &&
      Prisma.sql`thread = hashtext(${within}) AND "passageId"
        BETWEEN (SELECT id FROM "Passage" WHERE "threadId" = ${within} ORDER BY id LIMIT 1)
        AND (SELECT id FROM "Passage" WHERE "threadId" = ${within} ORDER BY id DESC LIMIT 1)`,
    reach &&
      Prisma.sql`(audience IN (SELECT hashtext(concat(made, inside, id)) FROM (${readable(reach)}) AS pair)) IS TRUE`,
  );
}

/**
 * Holds a transaction's statements to their indexes. The planner's statistics say nothing of a hashed term,
 * or of a table that has just been filled, and by them it would read a common term's every Posting.
 */
export const BY_INDEX = Prisma.sql`set_config('enable_bitmapscan', 'off', true),
  set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;
