import { hasWidened } from "../audience/audience.ts";
import type { Db } from "../database/client.ts";
import type { Event, Session } from "../database/generated/client.ts";
import type { Effect } from "../effects/effect.ts";
import { isStatus } from "../effects/effects.ts";
import type { Exposure } from "../events/exposure.ts";
import { UNANSWERED, type Unanswered } from "../journals/pins.ts";

/** What really came of something, in a word or two. Every page, route and command shows this, and makes up none. */
export type Result = { label: string; tone: "good" | "busy" | "waiting" | "bad" | "quiet"; why?: string };

/** All that can come of an Event. */
export const RESULT_LABELS = [
  "Answered",
  "Failed",
  "Refused",
  "Not delivered",
  "No reply",
  "Ignored",
  "Passed on",
  "Done",
  "Stopped",
  "Shadowed",
  "Received",
  "Working",
  "Waiting",
  "Paused",
  "Sending",
] as const;

/** Its `why` is fit for the Event's own Thread, and `exposure` says whose words that may come of. */
export type EventResult = Result & { label: (typeof RESULT_LABELS)[number]; exposure?: Exposure };

type Work = Pick<Session, "state" | "waitingFor" | "exposure"> & { why?: string };

type Story = {
  event: Event;
  /** Oldest first. */
  effects: Effect[];
  work: Work[];
  isRouting: boolean;
  isHeld: boolean;
  isPassedOn: boolean;
  unanswered?: Unanswered & { exposure: Exposure };
};

const isReply = ({ content, slot }: Effect) =>
  content.kind !== "reaction" && content.kind !== "removal" && !isStatus({ slot });

const isWords = ({ content }: Effect) => content.kind === "message" || content.kind === "file";

/** A change, or a version of a message, that failed is made good by a later one that arrived. */
function isLost(effect: Effect, index: number, all: Effect[]): boolean {
  if (effect.state !== "failed" && effect.state !== "unknown") return false;
  if (isWords(effect) && !effect.slot) return true;
  const isLike = ({ threadId, slot, content }: Effect) =>
    threadId === effect.threadId && slot === effect.slot && content.kind === effect.content.kind;
  return !all.slice(index + 1).some((later) => later.state === "sent" && isLike(later));
}

function whileUnderWay({ work, isRouting, isHeld }: Story): EventResult | undefined {
  if (isRouting || work.some(({ state }) => state === "running")) return { label: "Working", tone: "busy" };
  const waitsFor = (what: string) => work.some(({ waitingFor }) => waitingFor === what);
  if (waitsFor("resume")) return { label: "Paused", tone: "waiting" };
  if (isHeld || waitsFor("model"))
    return { label: "Waiting", tone: "waiting", why: "It waits for the model provider to come back." };
  if (work.some(({ state }) => state === "waiting")) return { label: "Waiting", tone: "waiting" };
}

function ifFailed({ event, effects, work, unanswered }: Story): EventResult | undefined {
  const last = effects.findLast(({ threadId, slot }) => threadId === event.threadId && !slot);
  const told = last?.content.kind === "message" && last.content.failed && { ...last, why: last.content.text };
  const failed = work.find(({ state }) => state === "failed");
  if (!failed && work.some(({ state }) => state === "stopped")) return { label: "Stopped", tone: "quiet" };
  const cause = told || failed || (unanswered?.failed && unanswered);
  if (!cause) return;
  // Only admission, a Turn or a Session tries, and so can fail. A command or a limit refuses.
  const label = told && !told.journalId && !failed && event.rule !== "failed" ? "Refused" : "Failed";
  return { label, tone: "bad", why: cause.why, exposure: cause.exposure };
}

function resultOf(story: Story): EventResult {
  const { event, effects, isPassedOn, unanswered } = story;
  const has = (state: Effect["state"]) => effects.some((effect) => effect.state === state);
  if (!event.outcome) return { label: "Received", tone: "busy" };
  const lost = effects.filter(isLost);
  const reply = lost.find(isWords);
  if (reply) {
    const why = `Delivering my reply ${reply.state === "failed" ? "failed" : "may have failed"}: an admin can retry it in the console.`;
    return { label: "Not delivered", tone: "bad", why };
  }
  const known = whileUnderWay(story) ?? ifFailed(story);
  if (known) return known;
  if (lost[0]) {
    const why = `A change that I tried ${lost[0].state === "failed" ? "failed" : "may have failed"}: the console has the details.`;
    return { label: "Failed", tone: "bad", why };
  }
  if (event.rule === "console" && event.outcome === "ignore") return { label: "Done", tone: "good" };
  if (effects.some(({ state, error }) => state === "pending" && error))
    return { label: "Sending", tone: "waiting", why: "My reply could not be sent yet, and I will try again." };
  if (has("pending") || has("sending")) return { label: "Sending", tone: "busy" };
  if (has("sent")) return { label: "Answered", tone: "good" };
  if (has("shadow")) return { label: "Shadowed", tone: "quiet" };
  if (event.outcome === "follow_up" || isPassedOn) return { label: "Passed on", tone: "good" };
  if (event.outcome === "command") return { label: "Done", tone: "good" };
  if (event.outcome === "ignore") return { label: "Ignored", tone: "quiet" };
  return { label: "No reply", tone: "quiet", why: unanswered?.why, exposure: unanswered?.exposure };
}

/**
 * Reads what came of these Events, in a fixed number of queries. Those that one Turn took together share what came of
 * the first. `sessionIds` are the Sessions that were started or reopened for one.
 */
export async function readResults(db: Db, events: Event[]) {
  const ids = events.map(({ id }) => id);
  const items = await db.inboxItem.findMany({ where: { eventId: { in: ids }, kind: { not: "context" } } });
  const turns = await db.turn.findMany({
    where: { id: { in: items.flatMap(({ readBy }) => readBy ?? []) } },
    orderBy: { createdAt: "asc" },
  });
  const eventId = { in: [...ids, ...turns.map((turn) => turn.eventId)] };
  const [sessions, effects, holds, silences] = await Promise.all([
    db.session.findMany({ where: { eventId, parentId: null }, include: { place: true } }),
    db.effect.findMany({ where: { eventId }, orderBy: { seq: "asc" } }) as Promise<Effect[]>,
    db.hold.findMany({ where: { id: eventId, releasedAt: null } }),
    db.read<{ journalId: string; value: Unanswered }>`
      SELECT "journalId", data->'value' AS value FROM "Step"
      WHERE "journalId" = ANY(${turns.map(({ id }) => id)}::text[]) AND data->>'name' = ${UNANSWERED}`,
  ]);

  return (event: Event): { result: EventResult; sessionIds: string[] } => {
    const own = items.filter((item) => item.eventId === event.id);
    const read = turns.filter(({ id }) => own.some(({ readBy }) => readBy === id));
    const causes = [event.id, ...read.map((turn) => turn.eventId)];
    const isCaused = (row: { eventId: string }) => causes.includes(row.eventId);
    const started = sessions.filter(isCaused);
    const turn = read.at(-1);
    const silence = silences.find(({ journalId }) => journalId === turn?.id)?.value;
    const result = resultOf({
      event,
      effects: effects.filter(isCaused).filter(isReply),
      work: started.map((session) => {
        const isReadable = session.placeId === event.placeId && !hasWidened(session, session.place);
        return { ...session, why: isReadable && session.result ? `It failed: ${session.result}.` : undefined };
      }),
      isRouting:
        own.some(({ inboxId, readBy }) => inboxId === event.threadId && !readBy) ||
        read.some(({ endedAt }) => !endedAt),
      isHeld: holds.some(isCaused),
      isPassedOn: own.some(({ kind }) => kind === "follow_up"),
      unanswered: turn && silence && { ...silence, exposure: turn.exposure },
    });
    const asked = own.filter(({ kind, inboxId }) => kind === "request" && inboxId !== event.threadId);
    return { result, sessionIds: [...started.map(({ id }) => id), ...asked.map(({ inboxId }) => inboxId)] };
  };
}
