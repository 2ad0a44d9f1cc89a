import { UNPRICED } from "../../core/budgets/budgets.ts";
import type { Db } from "../../core/database/client.ts";
import { counted, paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import type { Figures } from "./bulletin.ts";

export async function countFigures(db: Db, from: Date, to: Date): Promise<Figures> {
  const within = { gte: from, lt: to };
  const createdAt = within;
  const older = { createdAt: { lt: to } };
  // Yesterday's Bulletin is no news.
  const work = { createdAt, slot: null, eventId: { startsWith: "evt_" } };
  const { _count: calls, _sum: spent } = await db.modelCall.aggregate({
    where: { createdAt },
    _count: true,
    _sum: { inputTokens: true, outputTokens: true, microUsd: true },
  });
  const said = { OR: ["message", "review"].map((equals) => ({ content: { path: ["kind"], equals } })) };
  return {
    load: {
      events: await db.event.count({ where: { receivedAt: within, actorKind: { not: "self" } } }),
      turns: await db.turn.count({ where: { createdAt } }),
      sessions: await db.session.count({ where: { createdAt, parentId: null } }),
      replies: await db.effect.count({ where: { ...work, ...said, state: "sent" } }),
    },
    failures: {
      sessions: await db.session.count({ where: { state: "failed", updatedAt: within } }),
      effects: await db.effect.count({ where: { ...work, state: { in: ["failed", "unknown"] } } }),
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
export function describeFigures({ load, failures, spend, waiting }: Figures, to: Date): string | undefined {
  const cost = spend.usd > 0 ? `, ${spend.hasUnpriced === false ? "" : "at least "}$${spend.usd.toFixed(2)}` : "";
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
    Spend: spend.tokens > 0 && `${counted(spend.tokens, "token")} in ${counted(spend.calls, "call")}${cost}`,
  }).flatMap(([heading, text]) => (text ? `- ${heading}: ${text}` : []));
  if (lines.length === 0) return;
  const needsLook = [...Object.values(waiting), ...Object.values(failures)].some((count) => count > 0);
  const next = needsLook ? "The console's Overview shows what waits and what failed." : "Nothing needs you.";
  return paragraphs(`**Bulletin for the day to ${showTime(to)}**`, lines.join("\n"), next);
}
