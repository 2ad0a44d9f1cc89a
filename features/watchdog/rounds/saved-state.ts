import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Log } from "../../../core/logs/log.ts";

const schema = z.object({
  admins: z.array(z.string()).default([]),
  /** The chat Channels' settings from the console, still encrypted, in base64. */
  sealed: z.record(z.string(), z.string()).default({}),
  rank: z.int().default(0),
  /** The database's present outage, and the pagers that have told of it. */
  outage: z.object({ since: z.number(), evidence: z.string(), pagedBy: z.array(z.string()) }).optional(),
});

export type Sealed = z.infer<typeof schema>["sealed"];

export type SavedState = { notes: z.infer<typeof schema>; save(): void };

/** What the watchdog must know with no database, even if it is restarted meanwhile. */
export function openSavedState(home: string, log: Log): SavedState {
  const path = join(home, "watchdog.json");
  let saved = "";
  let notes = schema.parse({});
  try {
    saved = readFileSync(path, "utf8");
    notes = schema.parse(JSON.parse(saved));
  } catch (err) {
    log.debug({ err }, "The watchdog starts with no notes");
  }
  return {
    notes,
    save() {
      if (JSON.stringify(notes) === saved) return;
      saved = JSON.stringify(notes);
      try {
        writeFileSync(`${path}.new`, saved, { mode: 0o600 });
        renameSync(`${path}.new`, path);
      } catch (err) {
        // A full disk may be the very fault to page about.
        log.warn({ err }, "The watchdog could not save its notes");
      }
    },
  };
}
