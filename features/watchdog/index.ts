import { attempt } from "../../core/health/check.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { reviseBulletinTime } from "./bulletin.ts";
import { startHeartbeat } from "./heartbeat.ts";
import { dropHeldTurns, holdSession, holdTurn, isTurnHeld } from "./holds.ts";
import { readNudge } from "./nudge.ts";
import { bulletinOperations } from "./operations.ts";
import { readWatchSettings, settingsSchema } from "./settings.ts";
import { watchdogWorker } from "./worker.ts";

/** Watches the work from inside and outside, holds it through an outage, and writes the Bulletin. */
export const watchdog = {
  workers: [watchdogWorker],
  catchUp: readNudge,
  holdTurn,
  isTurnHeld,
  holdSession,
  onStop: dropHeldTurns,
  operations: { bulletins: bulletinOperations },
  serve: (server) => ({
    start() {
      const { store, log } = server.services;
      reviseBulletinTime(store.db).catch((err: unknown) => log.warn({ err }, "Could not revise the Bulletin's time"));
      return startHeartbeat(server);
    },
  }),
  doctor: {
    names: Object.keys(settingsSchema.shape),
    settings: (env) => attempt("watchdog", () => readWatchSettings(env) && []),
  },
} satisfies Feature;
