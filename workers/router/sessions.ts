import { audienceOf, hasWidened, reachOf } from "../../core/audience/audience.ts";
import { isLive, type Session } from "../../core/sessions/sessions.ts";
import { counted, oneLine } from "../../core/text.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { fromNow, showTime } from "../../core/time.ts";
import { describeSession, sessionCard } from "../agent/cards.ts";
import { SILENCE_MS } from "../agent/conversation.ts";
import type { Listed, RouterContext, TurnContext } from "../feature/router-tool.ts";

const MAX_CARDS = 8;
const MAX_OF_OTHERS = 4;

/** Of the Sessions that this Audience may see: the Thread's own, the requester's recent ones, and others' live ones. */
export async function visibleSessions(context: TurnContext): Promise<Listed[]> {
  const { services, thread, person, authority } = context;
  if (!person || authority.trust === "stranger") return [];
  const { db } = services.store;
  const { visibilities, placeIds } = await reachOf(services, audienceOf(thread.place));
  const found = await db.read<Session & { standing: "following" | "near" | "far" }>`
    WITH listed AS NOT MATERIALIZED (
      SELECT session.*, state IN ('running', 'waiting') AS live, requester = ANY(${person.accounts}) AS theirs,
        (SELECT id = ANY(${placeIds}) OR visibility = ANY(${visibilities}) FROM "Place" WHERE id = "placeId") AS seen
      FROM "Session" session WHERE "parentId" IS NULL
    ), listening AS (
      SELECT DISTINCT listed.* FROM "Subscription" subscription JOIN listed ON id = "sessionId"
      WHERE subscription."threadId" IN (${thread.id}, ${thread.parentId}) AND live
    ), near AS (
      (SELECT * FROM listed WHERE "threadId" IN (${thread.id}, ${thread.parentId}) AND seen ORDER BY "updatedAt" DESC LIMIT 32)
      UNION (SELECT * FROM listening WHERE seen)
      UNION (SELECT * FROM listed WHERE theirs AND seen AND live ORDER BY "updatedAt" DESC LIMIT 8)
      UNION (SELECT * FROM listed WHERE theirs AND seen AND "updatedAt" > now() - interval '1 day' ORDER BY "updatedAt" DESC LIMIT 32)
    )
    (SELECT *, 'following' AS standing FROM listening WHERE theirs AND NOT seen ORDER BY "updatedAt" DESC)
    UNION ALL (SELECT *, 'near' FROM near WHERE live OR NOT EXISTS (SELECT FROM "HiddenSource" WHERE "sourceId" = near.id)
      ORDER BY live DESC, "threadId" = ${thread.id} DESC, "updatedAt" DESC LIMIT ${MAX_CARDS})
    UNION ALL (SELECT *, 'far' FROM listed WHERE live AND seen AND NOT theirs AND trust <> 'stranger'
      AND id NOT IN (SELECT id FROM near) ORDER BY "updatedAt" DESC LIMIT ${MAX_OF_OTHERS})`;

  const listed = await Promise.all(
    found.map(async ({ standing, ...session }) => ({
      ...session,
      thread: session.threadId === thread.id ? thread : await getThread(db, session.threadId),
      isVeiled: standing === "following",
    })),
  );
  return listed.filter((session) => !hasWidened(session, session.thread.place)).slice(0, MAX_CARDS);
}

type Progress = { id: string; steps: number; tool: string | null; note: string | null };

/** Its brief, notes and result come of others' words in another conversation, and would expose this Turn whatever it is about. */
export function isFolded({ thread, person }: TurnContext, session: Listed): boolean {
  const { threadId, requester, exposure, isVeiled, updatedAt } = session;
  const isElsewhere = threadId !== thread.id || (thread.kind === "chat" && updatedAt < fromNow(-SILENCE_MS));
  return !isVeiled && isElsewhere && ![requester, ...exposure].every((each) => person?.accounts.includes(each ?? ""));
}

/** A live Session's card says how far it is, so that asking after it interrupts nothing. `unfolded` is shown alone, in full. */
export async function sessionCards(context: RouterContext, unfolded?: Listed): Promise<string[]> {
  const { services, thread, journal } = context;
  const sessions = unfolded ? [unfolded] : context.sessions;
  const live = sessions.filter(isLive).map(({ id }) => id);
  const progress =
    live.length === 0
      ? []
      : await services.store.db.read<Progress>`
    SELECT "journalId" AS id, count(*)::int AS steps,
      (array_agg(data #>> '{answer,calls,-1,name}' ORDER BY index DESC))[1] AS tool,
      (array_agg(left(data #>> '{answer,text}', 400) ORDER BY index DESC) FILTER (WHERE data #>> '{answer,text}' <> ''))[1] AS note
    FROM "Step" WHERE "journalId" = ANY(${live}) AND data ->> 'kind' = 'answer' GROUP BY "journalId"`;

  return sessions.map((session) => {
    if (session.isVeiled)
      return `- ${session.id}: the asker's own task in a more private place, which follows this Thread.`;
    const where = session.threadId === thread.id ? "here" : `in ${threadName(session.thread)}`;
    if (!unfolded && isFolded(context, session)) return `- ${describeSession(session, where)}`;
    journal.expose(session.exposure);
    const card = sessionCard(session, where);
    if (!isLive(session)) return card;
    const { steps = 0, tool, note } = progress.find(({ id }) => id === session.id) ?? {};
    const last = [
      tool && `, the last being ${oneLine(tool, 40)}`,
      note && `. Its latest note: ${JSON.stringify(oneLine(note, 160))}`,
    ];
    return `${card}\n  Started ${showTime(session.createdAt)}; ${counted(steps, "step")} so far${last.filter(Boolean).join("")}`;
  });
}
