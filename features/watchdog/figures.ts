import { UNPRICED } from "../../core/budgets/budgets.ts";
import type { Db } from "../../core/database/client.ts";
import { IS_REPLY, IS_WORK } from "../../core/effects/replies.ts";
import { spentDollars } from "../../core/money.ts";
import { counted, paragraphs } from "../../core/text.ts";
import { DAY_MS, HOUR_MS, showTime } from "../../core/time.ts";
import type { Figures } from "./bulletin.ts";

export async function countFigures(db: Db, from: Date, to: Date): Promise<Figures> {
  const within = { gte: from, lt: to };
  const createdAt = within;
  const older = { createdAt: { lt: to } };
  const { _count: calls, _sum: spent } = await db.modelCall.aggregate({
    where: { createdAt },
    _count: true,
    _sum: { inputTokens: true, outputTokens: true, microUsd: true },
  });
  // A reply belongs to the day on which it arrived, however long it was held up.
  const [written] = await db.$queryRaw<[{ replies: number; undelivered: number }]>`
    SELECT (SELECT count(*)::int FROM "Effect" AS effect WHERE "arrivedAt" >= ${from} AND "arrivedAt" < ${to} AND ${IS_REPLY}) AS replies,
      (SELECT count(*)::int FROM "Effect" AS effect
        WHERE state IN ('failed', 'unknown') AND "createdAt" >= ${from} AND "createdAt" < ${to} AND ${IS_WORK}) AS undelivered`;
  return {
    load: {
      events: await db.event.count({ where: { receivedAt: within, actorKind: { not: "self" } } }),
      turns: await db.turn.count({ where: { createdAt } }),
      sessions: await db.session.count({ where: { createdAt, parentId: null } }),
      replies: written.replies,
    },
    failures: {
      sessions: await db.session.count({ where: { state: "failed", updatedAt: within, parentId: null } }),
      effects: written.undelivered,
      modelCalls: await db.modelCall.count({ where: { createdAt, error: { notIn: ["unfinished", "interrupted"] } } }),
      alerts: await db.alert.count({ where: { openedAt: within } }),
    },
    spend: {
      calls,
      tokens: (spent.inputTokens ?? 0) + (spent.outputTokens ?? 0),
      usd: (spent.microUsd ?? 0) / 1e6,
      hasUnpriced: (await db.modelCall.findFirst({ where: { createdAt, ...UNPRICED } })) !== null,
    },
    waiting: {
      approvals: await db.approval.count({ where: { ...older, state: "pending" } }),
      questions:
        (await db.session.count({ where: { ...older, state: "waiting", waitingFor: "person" } })) +
        (await db.doubt.count({ where: { ...older, holder: { not: { startsWith: "ses_" } } } })),
      alerts: await db.alert.count({ where: { openedAt: { lt: to }, state: "open" } }),
    },
  };
}

const list = (...counts: [count: number, noun: string][]) =>
  counts.flatMap(([count, noun]) => (count > 0 ? counted(count, noun) : [])).join(", ");

/** Gives nothing for a day with nothing but chatter. */
export function describeFigures(
  { load, failures, spend, waiting }: Figures,
  to: Date,
  spanMs = DAY_MS,
): string | undefined {
  const work = list([load.turns, "Turn"], [load.sessions, "Session"], [load.replies, "sent message"]);
  const lines = Object.entries({
    "Waiting for a person": list(
      [waiting.approvals, "Approval"],
      [waiting.questions, "question"],
      [waiting.alerts, "open Alert"],
    ),
    Failures: list(
      [failures.sessions, "Session"],
      [failures.effects, "undelivered write"],
      [failures.modelCalls, "model call"],
      [failures.alerts, "new Alert"],
    ),
    Load: work && `${counted(load.events, "Event")}, ${work}`,
    Spend:
      spend.tokens > 0 &&
      `${counted(spend.tokens, "token")} in ${counted(spend.calls, "call")}, ${spentDollars(spend)}`,
  }).flatMap(([heading, text]) => (text ? `- ${heading}: ${text}` : []));
  if (lines.length === 0) return;
  const needsLook = [...Object.values(waiting), ...Object.values(failures)].some((count) => count > 0);
  const next = needsLook ? "The console's Overview shows what waits and what failed." : "Nothing needs you.";
  // It is less than a day once after its time has been moved.
  const span = spanMs === DAY_MS ? "day" : counted(Number((spanMs / HOUR_MS).toFixed(2)), "hour");
  return paragraphs(`**Bulletin for the ${span} to ${showTime(to)}**`, lines.join("\n"), next);
}
