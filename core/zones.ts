import { DateTime } from "luxon";

/**
 * The moment at which a zone's clocks show a reading, which is held as if it were UTC.
 * A skipped reading comes late by the length of the skip, and a doubled one comes the first time round.
 */
export function momentOf(reading: DateTime, zone: string): Date {
  const moments = DateTime.fromObject(reading.toObject(), { zone }).getPossibleOffsets();
  return new Date(Math.min(...moments.map(Number)));
}
