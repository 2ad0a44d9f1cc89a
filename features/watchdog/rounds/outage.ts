import type { Sql } from "../../../core/database/sql.ts";
import { FULL_DISK, isDiskFull, machineFaultOf } from "../../../core/errors/machine.ts";
import { type Pager, toNews } from "../../../core/health/alert-news.ts";
import { createId } from "../../../core/ids.ts";
import type { Log } from "../../../core/logs/log.ts";
import type { Redact } from "../../../core/secrets/redact.ts";
import { showTime } from "../../../core/time.ts";
import type { WatchSettings } from "../settings.ts";
import { WORK_IS_HELD } from "./processes.ts";
import type { SavedState } from "./saved-state.ts";

type Pagers = { told: Pager; posted?: Pager };

type Given = {
  sql: Sql;
  log: Log;
  redact: Redact;
  settings: WatchSettings & { home: string };
  saved: SavedState;
  pagers: Pagers;
};

const FAULT = { key: "database", title: "The watchdog cannot use the database" };

/** The one fault that cannot be stored while it lasts. */
export function watchOutage({ sql, log, redact, settings, saved, pagers }: Given) {
  const { notes } = saved;
  let restUntil = 0;
  let failingSince: number | undefined;

  return {
    /**
     * Watchdogs cannot confer now, so each waits by its rank: a later page says that the outage goes on.
     * A database that is only away is given time to come back, whereas a shortage needs someone at once.
     */
    async failed(error: NodeJS.ErrnoException): Promise<void> {
      const fault = machineFaultOf(error);
      const shortage = (await isDiskFull(settings.home)) ? FULL_DISK : fault?.isShortage && fault.reason;
      const cause = `${error.message || error.code}.${shortage ? ` ${shortage}.` : ""}`;
      if (!failingSince) log.warn(`${FAULT.title}: ${cause}`);
      const since = (failingSince ??= Date.now());
      const waitMs = (shortage ? 0 : settings.patienceMs) + notes.rank * settings.stallMs;
      if (Date.now() < Math.max(since + waitMs, restUntil)) return;
      const evidence = `Since ${showTime(new Date(since))}: ${cause} Heddle can do nothing without it.`;
      const outage = (notes.outage ??= { since, evidence, pagedBy: [] });
      const news = toNews({ ...FAULT, state: "open", evidence: outage.evidence, done: WORK_IS_HELD }, redact);
      for (const way of ["told", "posted"] as const) {
        if (outage.pagedBy.includes(way)) continue;
        await pagers[way]?.(news).then(
          () => outage.pagedBy.push(way),
          (err: unknown) => log.warn({ err }, "Could not page admins, and will try again"),
        );
      }
      restUntil = Date.now() + settings.retryMs;
      saved.save();
    },

    /** Puts the outage on record as closed, unless another watchdog has, so that whoever heard of it hears that too. */
    async answered(): Promise<void> {
      [failingSince, restUntil] = [undefined, 0];
      if (!notes.outage) return;
      const { since, evidence, pagedBy } = notes.outage;
      const heard = (way: string) => (pagedBy.includes(way) ? "open" : "closed");
      await sql`
        INSERT INTO "Alert" AS old (id, key, title, evidence, checked, state, told, posted, "openedAt", "closedAt")
        VALUES (${createId("alert")}, ${FAULT.key}, ${FAULT.title}, ${evidence}, true, 'closed',
          ${heard("told")}, ${heard("posted")}, ${new Date(since)}, now())
        ON CONFLICT (key) DO UPDATE SET evidence = excluded.evidence, told = excluded.told, posted = excluded.posted,
          count = old.count + 1, "openedAt" = excluded."openedAt", "updatedAt" = now(), "closedAt" = now()
        WHERE old."closedAt" < excluded."openedAt"`;
      notes.outage = undefined;
      saved.save();
    },
  };
}
