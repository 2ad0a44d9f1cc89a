import { closeAlerts, raiseAlert } from "../../core/alerts/alerts.ts";
import type { Secret } from "../../core/config/secret.ts";
import type { Transact } from "../../core/database/store.ts";
import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { fromNow, MINUTE_MS, showTime, soonest } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Server } from "../../workers/feature/server.ts";
import { addressOf, alertKey, type Calendar, conceal, READ_EVERY_MS, storeEntries, WHERE } from "./calendars.ts";
import { sense } from "./sensing.ts";

type Keeper = { services: Services; secret: Secret };

const secrets = new WeakMap<Services, Secret>();

/** A worker is handed no secret, and this one needs it for the addresses. */
export function serve({ services, secret }: Server) {
  secrets.set(services, secret);
  return {};
}

/** A calendar's lease never ends, and so one process at a time reads it. */
export function calendarWorker(services: Services): Worker {
  const find = (name: string) => services.store.db.calendar.findUnique({ where: { name } });
  return {
    queue: "calendar",
    concurrency: 8,

    async run({ id, transaction, signal }) {
      const [known, secret] = [await find(id), secrets.get(services)];
      if (!known || !secret) return;
      const isDue = known.triedAt <= fromNow(-READ_EVERY_MS);
      if (isDue) await refresh({ services, secret }, known, transaction, signal);
      const calendar = isDue ? await find(id) : known;
      // Within a minute, it sees a sensor that the policy has gained.
      return calendar ? soonest([await sense(services, calendar), fromNow(MINUTE_MS)]) : undefined;
    },

    setAside: ({ id, transaction }) =>
      transaction(async ({ db }) => {
        const data = { triedAt: new Date(), fault: "Reading it kept failing. See the server's log." };
        await db.calendar.updateMany({ where: { name: id }, data });
      }),
  };
}

/** Reads it again, and gives the fault if there is one. Its last good entries then stay. */
export async function refresh(keeper: Keeper, calendar: Calendar, transaction: Transact, signal?: AbortSignal) {
  const { log, redact, conceal: hide } = keeper.services;
  const { name, sealed, timeZone, readAt } = calendar;
  const triedAt = new Date();
  // An admin may have given it another address meanwhile, or had it read.
  const where = { name, sealed, triedAt: { lte: triedAt } };
  try {
    const address = addressOf(keeper.secret, calendar);
    conceal(hide, name, address);
    const { hash, parse } = await (await import("./feed/index.ts")).readFeed(address, timeZone, signal);
    const changed = hash === calendar.hash ? undefined : await parse();
    await transaction(async (tx) => {
      const data = { triedAt, readAt: triedAt, fault: null, hash, leftOut: changed?.leftOut };
      const { count } = await tx.db.calendar.updateMany({ where, data });
      if (count > 0 && changed) await storeEntries(tx.db, name, changed.entries);
      if (count > 0 && calendar.fault) await closeAlerts(tx, [alertKey(name)]);
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const fault = redact(error.message);
    await transaction(async (tx) => {
      const { count } = await tx.db.calendar.updateMany({ where, data: { triedAt, fault } });
      // One failure is most often a passing one.
      if (count === 0 || !calendar.fault) return;
      await raiseAlert(tx, log, {
        key: alertKey(name),
        title: `The calendar ${name} cannot be read`,
        evidence: `${fault} Heddle goes by what it read at ${showTime(readAt)}. Its address is set ${WHERE}.`,
      });
    });
    return fault;
  }
}
