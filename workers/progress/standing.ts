import type { Approval } from "../../core/approvals/approvals.ts";
import { audienceOf, hasWidened, mayRead } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { idsOf } from "../../core/ids.ts";
import type { Services } from "../../core/services.ts";
import { isPaused } from "../../core/sessions/pause.ts";
import { LIVE, type Session } from "../../core/sessions/sessions.ts";
import { paragraphs } from "../../core/text.ts";
import { type Thread } from "../../core/threads/threads.ts";
import { fromNow, MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { firstAnswer } from "../feature/feature.ts";
import { type Checklist, kindOf } from "../feature/kind.ts";
import { CHECKLIST, showChecklist } from "./checklist.ts";

/** How a Session stands, with its children, in words for whoever asked. */
export type Standing = {
  /** One of a few fixed sentences: that it works, or what it waits for. */
  headline: string;
  /** What it is doing. It names nothing of the work, so any Audience may read it. */
  doing?: string;
  /** For the Session's own Audience alone. */
  checklist?: Checklist;
  /** Nothing moves until the Session is woken. */
  isStill?: boolean;
  /** Its own Thread has been told of this wait in another message. */
  isTold?: boolean;
  /** That message stands for weeks, with its own way to stop, so a status beside it would be litter. */
  isLong?: boolean;
  approvals: Approval[];
};

const SLOW_AFTER_MS = 3 * MINUTE_MS;
/** One try that failed is not worth a word. */
const OUTAGE_AFTER_MS = 10 * SECOND_MS;

const told = (headline: string) => ({ headline, isStill: true, isTold: true });

export async function standingOf(services: Services, session: Session): Promise<Standing> {
  const { db } = services.store;
  const family = await db.session.findMany({ where: { rootId: session.id, state: { in: LIVE } } });
  const ids = idsOf(family);
  const approvals = await db.approval.findMany({ where: { sessionId: { in: ids }, state: "pending" } });
  const { status = "I am on it.", checklist: ownList = writtenChecklist } = kindOf(services, session);
  const known = { approvals, checklist: await ownList(db, session) };

  if (isPaused(session))
    return { ...known, headline: "This is paused, until it is resumed in the console.", isStill: true };
  const waitsFor = (what: string) => family.some(({ waitingFor }) => waitingFor === what);
  if (waitsFor("person")) return { ...known, ...told("I am waiting for an answer to my question.") };
  if (waitsFor("model"))
    return { ...known, ...told("I am waiting for the model provider to come back."), isStill: false };
  const isLong = waitsFor("news");
  if (isLong || waitsFor("event"))
    return { ...known, ...told("I am waiting for news, and will go on by myself."), isTold: isLong, isLong };
  if (family.every(({ state }) => state === "waiting")) {
    if (approvals.length > 0) return { ...known, ...told("I am waiting for an Approval.") };
    const headline = await firstAnswer(services, ({ describeWait }) => describeWait?.(db, ids));
    if (headline) return { ...known, headline };
  }

  const { tool, movedAt, isPutOff } = await lastMove(db, ids);
  const isOlder = (ms: number) => [movedAt ?? 0, session.updatedAt].every((time) => time < fromNow(-ms));
  if (isPutOff && isOlder(OUTAGE_AFTER_MS))
    return { ...known, headline: "A service that I need is not answering. I will keep trying." };
  const words = [
    !known.checklist && wordsFor(services, tool),
    isOlder(SLOW_AFTER_MS) && "This part is taking a while.",
  ];
  return { ...known, headline: status, doing: words.filter(Boolean).join(" ") };
}

/** Whether this Thread's people may read a Session's own words. */
export async function isReadableIn(services: Services, session: Session, { place }: Thread): Promise<boolean> {
  return place.id === session.placeId ? !hasWidened(session, place) : mayRead(services, audienceOf(place), session);
}

export function showStanding({ headline, doing, checklist }: Standing, isReadable: boolean): string {
  return paragraphs(doing ? `${headline} ${doing}` : headline, isReadable && checklist && showChecklist(checklist));
}

function wordsFor({ features }: Services, name: string | null): string | undefined {
  if (!name) return;
  const tool = features.flatMap(({ tools = [] }) => tools).find((each) => each.name === name);
  return `${tool?.doing ?? (tool?.radius === "write" ? "Making a change" : "Looking into it")}…`;
}

/** The latest that its model wrote since the work was last begun. */
async function writtenChecklist(db: Db, { id }: Session): Promise<Checklist | undefined> {
  const [latest] = await db.read<{ value: Checklist | null }>`
    SELECT data->'value' AS value FROM "Step"
    WHERE "journalId" = ${id} AND (data->>'kind' = 'end' OR data->>'name' = ${CHECKLIST}) ORDER BY index DESC LIMIT 1`;
  return latest?.value ?? undefined;
}

type LastMove = { tool: string | null; movedAt: Date | null; isPutOff: boolean };

/** `isPutOff`: one of them could not go on, and is to try again later. */
async function lastMove(db: Db, ids: string[]): Promise<LastMove> {
  const [move] = await db.read<LastMove>`
    SELECT
      (SELECT data->'answer'->'calls'->-1->>'name' FROM unnest(${ids}::text[]) AS id, LATERAL (
        SELECT * FROM "Step" WHERE "journalId" = id AND data->>'kind' IN ('answer', 'end') ORDER BY index DESC LIMIT 1) step
        ORDER BY "createdAt" DESC LIMIT 1) AS tool,
      (SELECT max("createdAt") FROM "Step" WHERE "journalId" = ANY(${ids}::text[])) AS "movedAt",
      EXISTS (SELECT FROM "Lease" JOIN "Session" USING (id) WHERE queue = 'session' AND id = ANY(${ids}::text[])
        AND state = 'running' AND "heldUntil" IS NULL AND "dueAt" > now()) AS "isPutOff"`;
  return move as LastMove;
}
