import { hasWidened, type Kept } from "../../core/audience/audience.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import type { Prisma, ScheduleKind, Schedule as ScheduleRow } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Recipient } from "../../core/effects/effect.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import type { Person } from "../../core/people/accounts.ts";
import { nameOf } from "../../core/people/accounts.ts";
import type { Holding } from "../../core/people/holdings.ts";
import type { Place } from "../../core/places/places.ts";
import { revoke } from "../../core/queues/leases.ts";
import { oneLine } from "../../core/text.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Nameable } from "../../workers/feature/naming.ts";
import { meetingsOf, showMeetings } from "./meetings.ts";
import { showTiming, type Timing } from "./timing.ts";

/** One that has not ended. */
export type Schedule = ScheduleRow & { nextAt: Date };

const MAX_FOR_PERSON = 50;
const MAX_IN_PLACE = 200;

export const MAX_TEXT_LENGTH = 2000;

/** The other kinds post a report. */
export const hasText = (kind: ScheduleKind): kind is "reminder" | "task" => kind === "reminder" || kind === "task";

/** Only a reminder is free. */
export const minGapMs = (kind: ScheduleKind): number => (kind === "reminder" ? 15 * MINUTE_MS : HOUR_MS);

const LIVE = { nextAt: { not: null } };

export async function liveSchedules(db: Db, where: Prisma.ScheduleWhereInput = {}): Promise<Schedule[]> {
  return (await db.schedule.findMany({ where: { ...where, ...LIVE }, orderBy: { nextAt: "asc" } })) as Schedule[];
}

export async function checkRoom(db: Db, placeId: string, person: Person, isAdmin: boolean, except?: string) {
  const count = (where: Prisma.ScheduleWhereInput) =>
    db.schedule.count({ where: { ...where, ...LIVE, id: { not: except } } });
  const full = (who: string, most: number) => new Refusal("conflict", `${who} ${most} Schedules. Cancel one first.`);
  if ((await count({ placeId })) >= MAX_IN_PLACE) throw full("A repository or chat may have", MAX_IN_PLACE);
  if (!isAdmin && (await count({ creator: { in: person.accounts } })) >= MAX_FOR_PERSON)
    throw full("A person may have", MAX_FOR_PERSON);
}

const record = (db: Db, subject: string, outcome: string, actor: string | null) =>
  audit(db, { kind: "setting", action: "schedule", subject, outcome, actor });

export async function createSchedule({ db, wake }: Tx, schedule: Omit<Schedule, "createdAt">): Promise<void> {
  const { recipient, meetings } = schedule;
  await db.schedule.createMany({
    data: { ...schedule, recipient: recipient ?? undefined, meetings: meetings ?? undefined },
  });
  await record(db, schedule.id, "created", schedule.creator);
  wake("schedule", schedule.id, meetings ? undefined : schedule.nextAt);
}

/** Throws a `Refusal` unless it is live, and is this person's or reminds them, or they are an admin. */
export async function cancellable(db: Db, id: string, accounts: string[], isAdmin: boolean): Promise<Schedule> {
  const [schedule] = await liveSchedules(db, { id: id.toLowerCase() });
  if (!schedule) throw new Refusal("not_found", "There is no such Schedule, or it has ended.");
  if (isAdmin || [schedule.creator, remindedBy(schedule)?.id].some((each) => each && accounts.includes(each)))
    return schedule;
  throw new Refusal("forbidden", "Only whoever made that Schedule or an admin can cancel it.");
}

/** A firing that is under way is fenced. Says whether it was live. */
export async function cancelSchedule({ db }: Tx, id: string, actor: string): Promise<boolean> {
  await revoke(db, "schedule", id);
  return endSchedule(db, id, "cancelled", actor);
}

type Change = (now: Schedule) => Promise<Prisma.ScheduleUpdateInput>;

/** Fences a firing too. `change` is given it as it is once nobody else can change it. */
export async function changeSchedule({ db, wake }: Tx, id: string, actor: string, change: Change): Promise<Schedule> {
  await revoke(db, "schedule", id);
  await db.$executeRaw`SELECT FROM "Schedule" WHERE id = ${id} FOR UPDATE`;
  const data = await change(await cancellable(db, id, [], true));
  const changed = (await db.schedule.update({ where: { id }, data })) as Schedule;
  await record(db, id, "changed", actor);
  wake("schedule", id, changed.meetings ? undefined : changed.nextAt);
  return changed;
}

export async function endSchedule(db: Db, id: string, outcome: string, actor: string | null): Promise<boolean> {
  const { count } = await db.schedule.updateMany({ where: { id, ...LIVE }, data: { nextAt: null } });
  if (count > 0) await record(db, id, outcome, actor);
  return count > 0;
}

const REPORTS = { digest: "the daily digest", weekly_report: "the weekly report", suggestions: "my suggestions" };

/** What Heddle does when it fires, to follow "I will". */
export function showAction(
  schedule: Pick<Schedule, "kind" | "text"> & { recipient?: unknown },
  maxLength = Infinity,
): string {
  const { kind, text } = schedule;
  const other = remindedBy(schedule);
  if (other) return `send ${other.name} the reminder “${oneLine(text, maxLength)}”`;
  if (!hasText(kind)) return `post ${REPORTS[kind]}`;
  return `${kind === "reminder" ? "post the reminder" : "take on the task"} “${oneLine(text, maxLength)}”`;
}

/** When it fires, to follow that. */
export function showTimes(schedule: Timing & { meetings?: unknown }, count?: number): string {
  const meetings = meetingsOf(schedule);
  return meetings ? showMeetings(meetings) : showTiming(schedule, count);
}

/** Its words are left out, since they may be for other readers. */
export function showCancelled({ kind }: Schedule): string {
  const what = { reminder: "that reminder", task: "that task", ...REPORTS }[kind];
  return `I have cancelled ${what}.`;
}

/** Those of one Place, whose readers could all have seen them being made. */
export const schedulesIn = async (db: Db, place: Place): Promise<Schedule[]> =>
  (await liveSchedules(db, { placeId: place.id })).filter((each) => !hasWidened(each, place));

export async function nameable(db: Db, schedules: Schedule[]): Promise<Nameable[]> {
  const all = [];
  for (const each of schedules) {
    const name = writeMarkdown({ type: "text", value: await nameOf(db, each.creator) });
    const line = `For ${name}: ${showAction(each, 200)} ${showTimes(each, 2)}`;
    all.push({ id: each.id, words: each.text || showAction(each), line, exposure: each.exposure });
  }
  return all;
}

export const NOTHING_SCHEDULED = "Nothing is scheduled here.";

export const heldSchedules: Holding = {
  holders: async ({ db }) => (await db.schedule.groupBy({ by: "creator", where: LIVE })).map(({ creator }) => creator),
  async end(tx, { speakers, placeId, by }) {
    const ids = (await liveSchedules(tx.db, { creator: { in: speakers }, placeId })).map(({ id }) => id);
    for (const id of ids) await cancelSchedule(tx, id, by);
    return ids.length > 0 ? [`Schedules: ${ids.join(", ")}.`] : [];
  },
};

/** `isWider`: its words were approved for them, though they may not read the Thread where it was made. */
export type Reminded = Recipient & {
  isWider: boolean;
  /** The issue or pull request on which they are mentioned, and who could read that then. */
  on?: Kept & { number: number };
};

export const remindedBy = ({ recipient }: { recipient?: unknown }) => (recipient ?? undefined) as Reminded | undefined;
