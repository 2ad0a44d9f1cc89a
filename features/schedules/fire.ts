import { hasWidened } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Store, Tx } from "../../core/database/store.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { toEvent, toStoredFacts } from "../../core/events/events.ts";
import { merged, outside } from "../../core/events/exposure.ts";
import { giveToRouter } from "../../core/events/inbox.ts";
import { createId } from "../../core/ids.ts";
import { addressed } from "../../core/messages/addressed.ts";
import { personOf } from "../../core/people/accounts.ts";
import { API_PREFIX, holdsServer, isToken } from "../../core/people/actors.ts";
import { repoFileFacts } from "../../core/policy/repo-files.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { givenTrust } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { fromNow, MINUTE_MS } from "../../core/time.ts";
import { admit, trustIn } from "../../policies/admission.ts";
import { gatherFacts } from "../../workers/admission/facts.ts";
import { asNow } from "../../workers/tools/people.ts";
import { type Meeting, showEntry, showWhen } from "../calendars/index.ts";
import { postReport } from "../muse/index.ts";
import { prepareReminder } from "./reminding.ts";
import { endSchedule, type Schedule, showAction } from "./schedules.ts";
import { nextFiring, showMoment } from "./timing.ts";

const LATE_AFTER_MS = 5 * MINUTE_MS;

/** Of one that follows a calendar: its meeting and what to add to that, or else why it cannot go on. */
type Occasion = { meeting?: Meeting; note?: string; stop?: string };

/** A firing is its creator asking, under today's policy. Its Event, receipt and work commit as one. */
export async function fire(services: Services, lease: Lease, schedule: Schedule, occasion: Occasion = {}) {
  const { db } = services.store;
  const { policy, policyVersion } = services.live;
  const [thread, person] = await Promise.all([getThread(db, schedule.threadId), personOf(db, schedule.creator)]);
  const event = await eventOf(db, schedule, thread, occasion.meeting);
  const facts = await gatherFacts(db, thread, event, person);
  if (thread.place.joined) {
    facts.repoFile = await repoFileFacts(services, thread.place, facts);
    facts.given = (await isRevoked(db, schedule.creator))
      ? "stranger"
      : await givenTrust(services, person, thread.place);
  }
  const trust = trustIn(policy, facts);
  const stop = whyStop(schedule, thread, trust === "stranger") ?? occasion.stop;
  const { outcome, rule } = stop ? ({ outcome: "ignore", rule: "schedule-stopped" } as const) : admit(policy, facts);
  if (rule === "reply-limit") return fromNow(MINUTE_MS);

  const receipt = { outcome, rule, facts: toStoredFacts(facts, trust, policyVersion) };
  const origin = { thread, eventId: event.id, requester: schedule.creator, exposure: event.details.exposure };
  const remind =
    outcome === "request" ? await prepareReminder(services, schedule, origin, lateNote(schedule)) : undefined;
  return lease.transaction(async (tx) => {
    // Words that were for fewer people must not become part of the Thread.
    await tx.db.event.createMany({
      data: { ...event, seq: undefined, ...(stop && { text: "", details: {} }), ...receipt },
    });
    if (!stop) {
      if (outcome === "request")
        await (remind?.(tx) ?? carryOut(tx, services, schedule, origin, event.actorName, occasion));
      return occasion.meeting ? new Date() : moveOn(tx.db, schedule);
    }
    await endSchedule(tx.db, schedule.id, `stopped: ${stop}`, null);
    if (thread.place.joined && !facts.muted)
      await say(
        tx,
        origin,
        `I have ended a Schedule here without running it, because ${stop}. Ask again if you still want it.`,
      );
  });
}

/** Counts from now, so that however many firings were missed, one makes up for them. */
export async function moveOn(db: Db, schedule: Schedule): Promise<Date | undefined> {
  const nextAt = nextFiring(schedule, new Date());
  await db.schedule.update({ where: { id: schedule.id }, data: { nextAt: nextAt ?? null } });
  return nextAt;
}

function whyStop(schedule: Schedule, { place }: Thread, isStranger: boolean): string | undefined {
  if (!place.joined) return "I am no longer there";
  if (isStranger) return "whoever made it is no longer trusted here";
  if (hasWidened(schedule, place)) return "more people can read this than when it was made";
}

/** A token is trusted in its own Threads for as long as it can speak there. */
async function isRevoked(db: Db, actor: string): Promise<boolean> {
  if (!isToken(actor) || holdsServer(actor)) return false;
  return (await db.apiToken.count({ where: { name: actor.slice(API_PREFIX.length), revokedAt: null } })) === 0;
}

export async function eventOf(db: Db, schedule: Schedule, thread: Thread, meeting?: Meeting): Promise<Event> {
  const { id, kind, text, creator, nextAt } = schedule;
  const asked = await db.event.findFirst({ where: { id: schedule.eventId, actor: creator } });
  const message = asked?.threadId === thread.id ? toEvent(asked).details.message : undefined;
  // A reminder mentions this name.
  const { name } = await asNow(db, { id: creator, name: asked?.actorName ?? creator });
  const now = new Date();
  return {
    id: createId("event"),
    seq: 0n,
    key: meeting?.eventKey ?? `schedule:${id}:${nextAt.toISOString()}`,
    channel: thread.place.channel,
    threadId: thread.id,
    placeId: thread.placeId,
    kind: "schedule",
    actor: creator,
    actorName: name,
    actorKind: "person",
    subject: null,
    text: kind === "task" ? `The time has come for this, so do it now: ${text}` : `Time to ${showAction(schedule)}.`,
    addressed: true,
    command: null,
    url: null,
    // In a group, a reply to the message that asked is what notifies its author.
    details: {
      message,
      // Its words are quoted, since they are no part of what the creator asks.
      quote: meeting && showEntry(meeting, schedule.timeZone),
      exposure: meeting ? merged(schedule.exposure, outside("calendar")) : schedule.exposure,
    },
    sentAt: new Date(now.getTime() - now.getMilliseconds()),
    receivedAt: now,
    outcome: null,
    rule: null,
    erasedAt: null,
    facts: null,
  };
}

function lateNote({ nextAt, timeZone }: Schedule): string | undefined {
  const isLate = Date.now() - nextAt.getTime() > LATE_AFTER_MS;
  return isLate ? `_Late: this was due on ${showMoment(nextAt, timeZone)} (${timeZone})._` : undefined;
}

async function carryOut(
  tx: Tx,
  services: Services,
  schedule: Schedule,
  origin: Origin & { requester: string },
  name: string,
  { meeting, note = meeting ? undefined : lateNote(schedule) }: Occasion,
) {
  const { kind, text } = schedule;
  const { thread, eventId, requester } = origin;
  if (kind === "reminder") {
    const about = meeting && `${codeSpan(meeting.title)}: ${showWhen(meeting, schedule.timeZone)}`;
    const words = paragraphs(`Reminder: ${text}`, about, note);
    await say(tx, origin, addressed(services, thread, { id: requester, name }, words));
  } else if (kind === "task") {
    if (note) await say(tx, origin, paragraphs("I am starting a scheduled task now.", note));
    await giveToRouter(tx, thread.id, { eventId, kind: "request" });
  } else await postReport(tx, { kind, threadId: thread.id, requester, eventId, note });
}

/** A Schedule's lease stays: once woken, it sleeps again until the time that is set here. */
export async function skipFirings({ db }: Store, now: Date) {
  const due = await db.schedule.findMany({ where: { nextAt: { lte: now } } });
  // A calendar passes over its own meetings.
  const missed = due.filter(({ meetings }) => !meetings);
  for (const schedule of missed) {
    if (schedule.cron || schedule.rule) await moveOn(db, { ...schedule, nextAt: now });
    else await endSchedule(db, schedule.id, "skipped: it fell due before a restore", null);
  }
  return { schedules: missed.length };
}
