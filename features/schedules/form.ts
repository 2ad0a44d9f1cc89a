import { z } from "zod";
import { keptIn } from "../../core/audience/audience.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import { ScheduleKind } from "../../core/database/generated/enums.ts";
import { merged } from "../../core/events/exposure.ts";
import { hashOf } from "../../core/hash.ts";
import { createId } from "../../core/ids.ts";
import { personOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { byId, filter, wholeNumber } from "../../workers/feature/input.ts";
import { action, type Call } from "../../workers/feature/operation.ts";
import { chosenPlace, threadToPostIn } from "../../workers/operations/homes.ts";
import { recordDeed, requireTrust } from "../../workers/operations/speaking.ts";
import { checkTimeZone } from "../accounts/index.ts";
import { tellOwner } from "./owner.ts";
import {
  cancellable,
  changeSchedule,
  checkRoom,
  createSchedule,
  hasText,
  liveSchedules,
  MAX_TEXT_LENGTH,
  minGapMs,
  type Schedule,
  showTimes,
} from "./schedules.ts";
import { nextMoments, type Timing, timingOf } from "./timing.ts";

// Making and changing a Schedule in the console. Its times are worked out as for one that was asked for in words.

const RULES = {
  daily: "FREQ=DAILY",
  weekdays: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
  weekly: "FREQ=WEEKLY",
  fortnightly: "FREQ=WEEKLY;INTERVAL=2",
  monthly: "FREQ=MONTHLY",
};

const short = filter(z.string().trim().max(200));

const when = z.object({
  repeat: z.enum(["once", "cron", ...(Object.keys(RULES) as (keyof typeof RULES)[])]),
  day: short,
  time: short,
  cron: short,
  timeZone: z.string("choose a time zone").trim().max(100),
});

const text = z.string().trim().max(MAX_TEXT_LENGTH, "it may take 2,000 characters").default("");

function timingFrom({ repeat, day, time, cron, timeZone }: z.output<typeof when>, kind: ScheduleKind): Timing {
  if (repeat === "cron" ? !cron : !day || !time)
    throw new Refusal("invalid", repeat === "cron" ? "Write its cron pattern." : "Choose its day and its time.");
  const asked = repeat === "cron" ? { cron } : { day, time, rule: repeat === "once" ? undefined : RULES[repeat] };
  return timingOf(asked, checkTimeZone(timeZone), minGapMs(kind));
}

function wordsFor({ services }: Call, kind: ScheduleKind, given: string): string {
  if (hasText(kind) && !given) throw new Refusal("invalid", `A ${kind} needs its text.`);
  return hasText(kind) ? services.redact(given) : "";
}

/** Not someone else's DM, where it would speak with rights that are not theirs, nor a mailbox, which has no top. */
export function takesSchedules({ services, caller }: Call, { channel: name, owner }: Place): boolean {
  const channel = services.channels.get(name);
  if (!channel || channel.readersOf) return false;
  return owner ? caller.accounts.includes(owner) : !channel.isInternal;
}

/** Changes when anyone changes it, and not when it fires. */
export function versionOf(schedule: Omit<Schedule, "nextAt"> & { nextAt: Date | null }): string {
  const { text, cron, rule, meetings, timeZone, nextAt } = schedule;
  return hashOf([text, cron, rule, meetings, timeZone, cron || rule || meetings ? null : Number(nextAt)]);
}

export const formOperations = {
  preview: action(
    { needs: "operator", input: when.extend({ kind: z.enum(ScheduleKind) }) },
    (_, { kind, ...given }) => ({
      times: nextMoments(timingFrom(given, kind)),
    }),
  ),

  add: action(
    {
      needs: "operator",
      input: when.extend({
        kind: z.enum(ScheduleKind),
        text,
        placeId: z.string("choose a repository or chat"),
        issue: filter(wholeNumber),
      }),
    },
    async (call, { kind, text, placeId, issue, ...given }) => {
      const { store } = call.services;
      const { actor, isAdmin } = call.caller;
      const asked = { kind, text: wordsFor(call, kind, text), ...timingFrom(given, kind) };
      const place = await chosenPlace(call, placeId);
      if (!place.joined || !takesSchedules(call, place))
        throw new Refusal("forbidden", "Choose a repository or chat that Heddle is in, or a DM of your own.");
      await requireTrust(call, place);
      const thread = await threadToPostIn(call, place, issue);
      const alike = await liveSchedules(store.db, { kind, text: asked.text, creator: actor, threadId: thread.id });
      // As when a form is sent again after its answer was lost.
      if (alike.some((each) => showTimes(each) === showTimes(asked)))
        throw new Refusal("invalid", "You have that very Schedule there already.");
      await checkRoom(store.db, place.id, await personOf(store.db, actor), isAdmin);
      await store.transaction(async (tx) => {
        const { id: eventId } = await recordDeed(call, tx.db, place, "Made a Schedule in the console.");
        const own = { id: createId("schedule"), creator: actor, exposure: [actor], recipient: null, meetings: null };
        await createSchedule(tx, { ...asked, ...own, eventId, threadId: thread.id, ...keptIn(place) });
      });
      return `Scheduled ${showTimes(asked)}.`;
    },
  ),

  /** Without `when`, it keeps its times. It runs with the rights of whoever wrote its words, so new words make it theirs. */
  edit: action(
    { needs: "operator", input: byId.extend({ version: z.string(), text, when: when.optional() }) },
    async (call, { id, version, text, when }) => {
      const { services, caller } = call;
      const { store } = services;
      const { actor, accounts, isAdmin } = caller;
      const seen = await cancellable(store.db, id, accounts, true);
      const isOwn = accounts.includes(seen.creator);
      if (!isOwn && !isAdmin)
        throw new Refusal("forbidden", "Only whoever made that Schedule or an admin can change it.");
      const { place } = await getThread(store.db, seen.threadId);
      await requireTrust(call, place);
      const words = wordsFor(call, seen.kind, text);
      const isReworded = words !== services.redact(seen.text).trim();
      const timing = when && timingFrom(when, seen.kind);
      if (!isReworded && !timing) return "Nothing changed.";
      if (isReworded && !isOwn && !takesSchedules(call, place))
        throw new Refusal("forbidden", "It is in someone else's own conversation, so only its times can be changed.");

      return store.transaction(async (tx) => {
        const changed = await changeSchedule(tx, id, actor, async (now) => {
          if (versionOf(now) !== version)
            throw new Refusal("conflict", "Someone has changed this Schedule meanwhile, so nothing was saved.");
          const deed = isReworded && (await recordDeed(call, tx.db, place, "Reworded a Schedule in the console."));
          const creator = isOwn ? now.creator : actor;
          return {
            ...(timing && { ...timing, meetings: Prisma.DbNull }),
            ...(deed && { text: words, creator, eventId: deed.id, exposure: merged(now.exposure, [actor]) }),
          };
        });
        const times = `It comes ${showTimes(changed)}.`;
        if (isReworded) await tellOwner(tx, services, seen, actor, "reworded and taken over");
        else await tellOwner(tx, services, seen, actor, "moved", times);
        return `Saved. ${times}`;
      });
    },
  ),
};
