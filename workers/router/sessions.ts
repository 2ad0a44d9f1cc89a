import type { Prisma } from "../../core/database/generated/client.ts";
import { audienceOf, hasWidened, reachOf, withinReach } from "../../core/places/audience.ts";
import { isLive, LIVE, type Session } from "../../core/sessions/sessions.ts";
import { counted, oneLine } from "../../core/text.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { threadName } from "../../core/threads/threads.ts";
import { DAY_MS, fromNow, showTime } from "../../core/time.ts";
import { sessionCard } from "../agent/cards.ts";
import type { RouterContext } from "./tools.ts";

const MAX_CARDS = 8;
const MAX_OF_OTHERS = 4;

/** `isVeiled`: the requester may steer it from here, though this Audience may know nothing of it. */
export type Listed = Session & { thread: Thread; isVeiled: boolean };

/** Of the Sessions that this Audience may see: the Thread's own, the requester's recent ones, and others' live ones. */
export async function visibleSessions(context: Omit<RouterContext, "hasMemories" | "sessions">): Promise<Listed[]> {
  const { services, thread, person, authority } = context;
  if (!person || authority.trust === "stranger") return [];
  const find = (where: Prisma.SessionWhereInput) =>
    services.store.db.session.findMany({
      where: { parentId: null, ...where },
      orderBy: { updatedAt: "desc" },
      take: MAX_CARDS * 4,
      include: { thread: { include: { place: true } } },
    });
  const here = { threadId: { in: thread.parentId ? [thread.id, thread.parentId] : [thread.id] } };
  const theirs = { requester: { in: person.accounts } };
  const listening = { state: { in: LIVE }, subscriptions: { some: here } };
  const place = withinReach(await reachOf(services, audienceOf(thread.place)));
  const [near, far, following] = await Promise.all([
    find({
      place,
      OR: [here, listening, { ...theirs, OR: [{ state: { in: LIVE } }, { updatedAt: { gt: fromNow(-DAY_MS) } }] }],
    }),
    find({ place, state: { in: LIVE }, requester: { notIn: person.accounts }, trust: { not: "stranger" } }),
    find({ ...theirs, ...listening, NOT: { place } }),
  ]);

  const ended = near.filter((session) => !isLive(session)).map(({ id }) => id);
  const hidden =
    ended.length > 0 ? await services.store.db.hiddenSource.findMany({ where: { sourceId: { in: ended } } }) : [];
  const rank = (session: Session) => 2 * Number(isLive(session)) + Number(session.threadId === thread.id);
  const others = far.filter(({ id }) => !near.some((each) => each.id === id)).slice(0, MAX_OF_OTHERS);
  return [...following, ...near.sort((one, other) => rank(other) - rank(one)), ...others]
    .filter((session) => !hasWidened(session, session.thread.place))
    .filter(({ id }) => !hidden.some(({ sourceId }) => sourceId === id))
    .slice(0, MAX_CARDS)
    .map((session) => ({ ...session, isVeiled: following.includes(session) }));
}

type Progress = { id: string; steps: number; tool: string | null; note: string | null };

/** A live Session's card says how far it is, so that asking after it interrupts nothing. */
export async function sessionCards({ services, thread, sessions }: RouterContext): Promise<string[]> {
  const live = sessions.filter(isLive).map(({ id }) => id);
  const progress =
    live.length === 0
      ? []
      : await services.store.db.$queryRaw<Progress[]>`
    SELECT "journalId" AS id, count(*)::int AS steps,
      (array_agg(data #>> '{answer,calls,-1,name}' ORDER BY index DESC))[1] AS tool,
      (array_agg(left(data #>> '{answer,text}', 400) ORDER BY index DESC) FILTER (WHERE data #>> '{answer,text}' <> ''))[1] AS note
    FROM "Step" WHERE "journalId" = ANY(${live}) AND data ->> 'kind' = 'answer' GROUP BY "journalId"`;

  return sessions.map((session) => {
    if (session.isVeiled)
      return `- ${session.id}: the asker's own task in a more private place, which follows this Thread.`;
    const card = sessionCard(session, session.threadId === thread.id ? "here" : `in ${threadName(session.thread)}`);
    if (!isLive(session)) return card;
    const { steps = 0, tool, note } = progress.find(({ id }) => id === session.id) ?? {};
    const last = [
      tool && `, the last being ${oneLine(tool, 40)}`,
      note && `. Its latest note: ${JSON.stringify(oneLine(note, 160))}`,
    ];
    return `${card}\n  Started ${showTime(session.createdAt)}; ${counted(steps, "step")} so far${last.filter(Boolean).join("")}`;
  });
}
