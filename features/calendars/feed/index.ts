import { storable } from "../../../core/database/storable.ts";
import { hashOf } from "../../../core/hash.ts";
import { withPauses } from "../../../core/pausable.ts";
import { dayOf } from "../../../core/time.ts";
import { spanKept } from "../calendars.ts";
import { unfolded } from "./components.ts";
import { download } from "./download.ts";
import { entriesIn } from "./entries.ts";

// This folder and its libraries are loaded only once there is a calendar to read.

/** `parse` is apart, since most often `hash` shows that nothing has changed. Either may throw a `Refusal`. */
export async function readFeed(address: string, timeZone: string | null, signal?: AbortSignal) {
  const text = unfolded(await download(address, signal));
  const now = new Date();
  return {
    // Google stamps every event anew at each request.
    hash: hashOf([text.replace(/^DTSTAMP.*/gim, ""), timeZone, dayOf(now)]),
    parse: async () => storable(await withPauses(entriesIn(text, spanKept(now), timeZone ?? undefined))),
  };
}
