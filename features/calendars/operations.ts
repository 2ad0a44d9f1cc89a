import { z } from "zod";
import { refusePlainHttp } from "../../core/addresses.ts";
import { closeAlerts } from "../../core/alerts/alerts.ts";
import { keptIn } from "../../core/audience/audience.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import { hashOf } from "../../core/hash.ts";
import { bindActor } from "../../core/people/bindings.ts";
import { revoke } from "../../core/queues/leases.ts";
import { counted } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { CALENDAR_NAME } from "../../policies/sensors.ts";
import { byName, filter } from "../../workers/feature/input.ts";
import { action, type Call, query } from "../../workers/feature/operation.ts";
import { checkTimeZone } from "../accounts/index.ts";
import { addressOf, alertKey, type Calendar, conceal, sealAddress, storeEntries } from "./calendars.ts";
import { allCalendars, type Readers, readersOf } from "./readers.ts";
import { asRead, showWhen } from "./show.ts";
import { refresh } from "./worker.ts";

const MAX_CALENDARS = 100;

/** Apple and Nextcloud give theirs as `webcal://`. */
const address = z
  .string()
  .trim()
  .max(2000)
  .transform((given) => given.replace(/^webcals?:/i, "https:"))
  .pipe(z.url({ protocol: /^https?$/, error: "write a whole address, which begins with https:// or webcal://" }));

const entered = z.object({
  name: z
    .string()
    .trim()
    .toLowerCase()
    .regex(CALENDAR_NAME, "write up to 40 letters, digits and hyphens, beginning with a letter"),
  /** Without it, the stored one stays. */
  address: filter(address),
  readers: z.enum(["person", "place", "team", "public"]),
  person: filter(z.string().trim().max(200)),
  place: filter(z.string().max(200)),
  timeZone: filter(z.string().trim().max(100)),
  isNew: z.boolean().default(false),
  /** The revision that the edit began from. */
  base: z.string().optional(),
});

const revisionOf = ({ readers, timeZone }: Calendar) => hashOf([readers, timeZone]);

const record = (db: Db, name: string, outcome: string, actor: string) =>
  audit(db, { kind: "setting", action: "calendar", subject: name, outcome, actor });

async function calendarNamed(db: Db, name: string): Promise<Calendar> {
  const calendar = await db.calendar.findUnique({ where: { name } });
  if (!calendar) throw new Refusal("not_found", `There is no calendar ${name}.`);
  return calendar;
}

async function readersFor({ services }: Call, db: Db, given: z.infer<typeof entered>): Promise<Readers> {
  const { readers: kind, person, place: id = "" } = given;
  if (kind === "team" || kind === "public") return { kind };
  if (kind === "person") {
    if (!person) throw new Refusal("invalid", "Say whose it is, by an account such as slack:U0ADA.");
    return { kind, account: await bindActor(db, services.parseActor(person)) };
  }
  const place = await db.place.findUnique({ where: { id } });
  if (!place) throw new Refusal("invalid", "Choose the chat or repository whose readers may read it.");
  return { kind, ...keptIn(place) };
}

function hostOf({ secret }: Call, calendar: Calendar): string | undefined {
  try {
    return new URL(addressOf(secret, calendar)).host;
  } catch {
    return undefined;
  }
}

export const calendarOperations = {
  list: query({}, async (call) => {
    const { services, caller } = call;
    const { db } = services.store;
    const rows = await db.place.findMany({ where: { owner: null }, orderBy: [{ channel: "asc" }, { name: "asc" }] });
    const places = rows.map(({ id, channel, name }) => ({
      value: id,
      label: `${name} (${services.titleOf(channel)})`,
    }));
    const show = async (calendar: Calendar) => {
      const { name, timeZone, readAt, fault, leftOut } = calendar;
      const where = { calendarName: name, endsAt: { gt: new Date() } };
      const coming = await db.calendarEntry.findMany({ where, orderBy: { startsAt: "asc" }, take: 5 });
      return {
        name,
        timeZone,
        readAt,
        fault,
        revision: revisionOf(calendar),
        host: hostOf(call, calendar),
        readers: readersOf(calendar),
        leftOut: { count: leftOut.length, first: leftOut.slice(0, 5) },
        coming: coming.map((each) => ({
          title: asRead(each, calendar).title,
          when: showWhen(each, timeZone ?? "UTC"),
        })),
      };
    };
    const own = caller.accounts.find(
      (account) => services.channels.get(account.split(":")[0] ?? "")?.direct !== undefined,
    );
    return { calendars: await Promise.all((await allCalendars(services)).map(show)), places, own };
  }),

  save: action({ input: entered }, async (call, given) => {
    const { services, secret, caller } = call;
    const { name, isNew } = given;
    const timeZone = given.timeZone ? checkTimeZone(given.timeZone) : null;
    if (isNew && !given.address) throw new Refusal("invalid", "Give the calendar's address.");
    const url = given.address ?? addressOf(secret, await calendarNamed(services.store.db, name));
    conceal(services.conceal, name, url);
    await refusePlainHttp(url);
    const { hash, entries, leftOut } = await (await import("./feed/index.ts"))
      .readFeed(url, timeZone)
      .then(async ({ hash, parse }) => ({ hash, ...(await parse()) }))
      .catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        throw new Refusal("invalid", services.redact(`Nothing was saved. ${error.message}`));
      });
    await services.store.transaction(async (tx) => {
      const { db } = tx;
      await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('calendars'))`;
      const names = (await db.calendar.findMany({ select: { name: true } })).map((each) => each.name);
      const isKnown = names.includes(name);
      if (isKnown && isNew) throw new Refusal("conflict", `There is already a calendar ${name}. Choose another name.`);
      if (given.base && given.base !== revisionOf(await calendarNamed(db, name)))
        throw new Refusal("conflict", `${name} was changed meanwhile, so nothing was saved.`);
      if (!isKnown && names.length >= MAX_CALENDARS)
        throw new Refusal("conflict", `There are ${MAX_CALENDARS} calendars, which is the most. Remove one first.`);
      const state = { triedAt: new Date(), readAt: new Date(), fault: null, hash, leftOut };
      const fields = {
        sealed: sealAddress(secret, name, url),
        readers: await readersFor(call, db, given),
        timeZone,
        ...state,
      };
      await db.calendar.upsert({ where: { name }, create: { name, ...fields }, update: fields });
      await storeEntries(db, name, entries);
      await record(db, name, `${isKnown ? "changed" : "added"}, for the readers: ${given.readers}`, caller.actor);
      await closeAlerts(tx, [alertKey(name)]);
      tx.wake("calendar", name);
    });
    return `${name} is saved.${leftOut.length > 0 ? ` ${counted(leftOut.length, "event")} of it could not be read.` : ""}`;
  }),

  read: action({ input: byName }, async (call, { name }) => {
    const { store } = call.services;
    const fault = await refresh(call, await calendarNamed(store.db, name), store.transaction);
    if (fault) throw new Refusal("conflict", `${name} cannot be read. ${fault}`);
    return `${name} is up to date.`;
  }),

  remove: action({ input: byName }, async ({ services, caller }, { name }) => {
    await services.store.transaction(async (tx) => {
      await revoke(tx.db, "calendar", name);
      await calendarNamed(tx.db, name);
      await tx.db.calendar.deleteMany({ where: { name } });
      await record(tx.db, name, "removed", caller.actor);
      await closeAlerts(tx, [alertKey(name)]);
    });
    return `${name} is removed.`;
  }),
};
