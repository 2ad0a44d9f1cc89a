import { z } from "zod";
import { keptOf } from "../../core/audience/audience.ts";
import { say } from "../../core/effects/effects.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import { createId } from "../../core/ids.ts";
import { waitFor } from "../../core/journals/step.ts";
import { personOf } from "../../core/people/accounts.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { counted } from "../../core/text.ts";
import { ensureChatThread, threadName } from "../../core/threads/threads.ts";
import { DAY_MS } from "../../core/time.ts";
import { DeniedError, ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { confidence, number, repo } from "../../workers/tools/context.ts";
import { checkTimeZone, keepTimeZone, timeZoneOf } from "../accounts/index.ts";
import { askerOf, confirmed } from "./asker.ts";
import { meetingTiming } from "./meetings.ts";
import { cancelFor } from "./owner.ts";
import { otherPerson } from "./reminding.ts";
import { showRule } from "./rules.ts";
import {
  cancellable,
  checkRoom,
  createSchedule,
  hasText,
  MAX_TEXT_LENGTH,
  minGapMs,
  showAction,
  showTimes,
} from "./schedules.ts";
import { timingOf } from "./timing.ts";

const ZONE_ASKED =
  "Nothing is scheduled yet: their time zone is unknown, so they have been asked. Call again with it as time_zone.";

/** Weak models fill an argument that they mean to leave out with nothing. */
const words = (description: string) =>
  z
    .string()
    .trim()
    .max(200)
    .transform((given) => given || undefined)
    .optional()
    .describe(description);

export const scheduleArgs = z.object({
  kind: z
    .enum(["reminder", "task", "digest", "weekly_report", "suggestions"])
    .describe("A reminder posts its text. A task is put to you as their request. The rest post that report."),
  text: z.string().trim().max(MAX_TEXT_LENGTH).default("").describe("Of a reminder or a task. It must stand alone."),
  person: words("Whom to remind, if not the asker: a name, an account or `author`."),
  number: number.optional().describe("The issue or pull request whose author is meant, if not this one."),
  repo,
  cron: words(
    "To repeat: minute hour day month weekday, in their local time. L is a month's last day; 1#2 its second Monday.",
  ),
  rule: words(
    "To repeat, in place of cron: an RFC 5545 RRULE, such as FREQ=WEEKLY;INTERVAL=2;BYDAY=TU. Give its hour as `time`, and `day` only if they said when it starts.",
  ),
  day: words("Today, tomorrow, a weekday, or YYYY-MM-DD."),
  time: words("HH:MM, in their local time. Leave it out if they gave none."),
  in_minutes: z.coerce.number<number>().positive().optional().describe("For once: this long from now."),
  before_meetings: z.coerce
    .number<number>()
    .int()
    .min(0)
    .max(1440)
    .optional()
    .describe("In place of a time: this many minutes before each meeting of a calendar."),
  calendar: words("With before_meetings: its name, if they gave one."),
  titled: words("With before_meetings: only meetings with these words in their title."),
  time_zone: words("An IANA name. Only if they named a zone or a city."),
  top_level: z.boolean().optional().describe("Post in the chat itself, outside this thread."),
  replaces: words("The id of a Schedule to cancel in its favour."),
  confidence: confidence.default(1),
});

type Asked = z.infer<typeof scheduleArgs>;

export async function zoneFor({ time_zone: named, in_minutes: minutes }: Asked, context: SessionContext) {
  const { services, session } = context;
  const person = await personOf(services.store.db, session.requester ?? "");
  return named ?? (await timeZoneOf(services, person)) ?? (minutes ? "UTC" : undefined);
}

/** `coming` is a sentence on what its calendar holds. */
async function timingFor(args: Asked, zone: string, { services, session }: SessionContext) {
  const { kind, before_meetings, person, cron, rule, day, time, in_minutes } = args;
  const timeZone = checkTimeZone(zone);
  const isTimed = [cron, rule, day, time, in_minutes].some(Boolean);
  // Beside a time, a 0 only fills the field.
  if (before_meetings === undefined || (isTimed && before_meetings === 0))
    return { ...timingOf(args, timeZone, minGapMs(kind)), meetings: null, coming: "" };
  if (person || !hasText(kind) || isTimed)
    throw new ToolError("before_meetings is for a task or the asker's own reminder, and takes no other time.");
  return meetingTiming(services, session, { ...args, before_meetings, timeZone });
}

/** The time stays as it was asked for, since "in an hour" counts from the Approval. */
export async function showAsked(args: Asked, context: SessionContext): Promise<string> {
  const { cron, day, time, in_minutes: minutes, top_level: isMoved, replaces } = args;
  await askerOf(context);
  const zone = await zoneFor(args, context);
  const timing = zone ? await timingFor(args, zone, context) : undefined;
  const ruled = timing?.meetings
    ? showTimes(timing)
    : timing?.rule && [showRule(timing.rule), day && `from ${day}`].filter(Boolean).join(", ");
  const once = minutes ? `in ${counted(minutes, "minute")}` : [day, time && `at ${time}`].filter(Boolean).join(" ");
  const { reminded: recipient, issue } = (await otherPerson(args, context)) ?? {};
  const how = issue ? `, with a mention in ${threadName(issue)}` : "";
  return [
    `Set a Schedule to ${showAction({ ...args, recipient })}`,
    `When: ${cron ? `again and again, by the cron pattern ${cron}` : ruled || once}${minutes ? "" : ` (${zone})`}`,
    recipient ? `To: ${recipient.id}${how}` : `Where: ${isMoved ? context.thread.place.name : "here"}`,
    ...(replaces ? [`It replaces ${replaces}.`] : []),
  ].join("\n");
}

export async function createScheduleAsAsked(args: Asked, context: SessionContext): Promise<ToolResult> {
  const { services, session, thread, origin, journal } = context;
  const { db } = services.store;
  const { kind, time_zone: named } = args;
  const { requester, person, admin } = await askerOf(context);
  if (hasText(kind) && !args.text) throw new ToolError(`A ${kind} needs its text.`);
  const replaced = args.replaces ? await cancellable(db, args.replaces, person.accounts, admin) : undefined;
  await checkRoom(db, session.placeId, person, admin, replaced?.id);

  const known = await timeZoneOf(services, person);
  const zone = await zoneFor(args, context);
  const wasAsked = journal.steps.some((step) => step.kind === "result" && step.text === ZONE_ASKED);
  if (!zone) return askForZone(context, wasAsked);

  const other = await otherPerson(args, context);
  // A right that a grant only lends would not hold when it is due.
  if (other?.issue && (await trustOf(services, requester, other.issue.place)) === "stranger")
    throw new DeniedError(`A reminder in ${threadName(other.issue)} takes write access there. Tell the asker so.`);
  const isMoved = args.top_level && thread.kind === "thread" && !other;
  const { coming, ...timing } = await timingFor(args, zone, context);
  const schedule = {
    id: createId("schedule"),
    kind,
    text: hasText(kind) ? args.text : "",
    ...timing,
    creator: requester,
    recipient: other?.reminded ?? null,
    eventId: session.eventId,
    threadId: isMoved ? (await ensureChatThread(db, thread.place)).id : thread.id,
    ...keptOf(session),
  };
  const instead = replaced ? " That replaces the earlier one." : "";
  const where = other
    ? other.issue
      ? ` in ${threadName(other.issue)}`
      : ""
    : isMoved
      ? ` in ${thread.place.name}`
      : " here";
  const text = `I will ${showAction(schedule)}${where} ${showTimes(schedule)}.${coming}${instead}`;
  other?.count();
  return {
    ...confirmed(journal),
    async commit(tx) {
      if (replaced) await cancelFor(tx, services, replaced, requester, "replaced");
      if (wasAsked && !known && named) await keepTimeZone(tx.db, requester, zone);
      await createSchedule(tx, { ...schedule, exposure: await exposureOf(tx.db, session.id) });
      const buttons = [{ label: "Cancel", command: `cancel ${schedule.id}`, words: "cancel schedule" }];
      await say(tx, origin, { kind: "message", text, buttons });
    },
  };
}

function askForZone({ origin, journal }: SessionContext, wasAsked: boolean): ToolResult {
  const isWaiting = journal.steps.at(-1)?.kind === "result";
  if (wasAsked && !isWaiting) throw new ToolError("Give their answer as time_zone. If it named none, ask them again.");
  return {
    text: ZONE_ASKED,
    next: waitFor("person", 7 * DAY_MS),
    commit: async (tx) =>
      wasAsked || say(tx, origin, "Which time zone are you in? A city will do, and I will keep it."),
  };
}
