import { BUILT_IN_RULES } from "../../policies/reasons.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Db } from "../database/client.ts";
import type { Event, Outcome, Turn } from "../database/generated/client.ts";
import type { Effect } from "../effects/effect.ts";
import { factsOf } from "../events/events.ts";
import type { LinkReader } from "../events/linked.ts";
import { storedPin, UNANSWERED, type Unanswered } from "../journals/pins.ts";
import { dollars } from "../money.ts";
import { counted } from "../text.ts";
import { findEvents } from "./find.ts";
import { type EventResult, readResults } from "./results.ts";

/** What became of an Event: which rule decided, who worked on it, what that cost, and whether the reply arrived. */
export type Receipt = {
  event: Pick<Event, "id" | "kind" | "actor" | "url" | "threadId" | "sentAt">;
  /** Null while it waits for admission. */
  outcome: Outcome | null;
  rule: string | null;
  policyVersion: number | null;
  /** All of the above as a sentence. */
  reason: string;
  result: EventResult;
  workers: { id: string; role: string; state: string }[];
  /** `usd` is null where a model had no price. `fallbackCalls` are those that the second model server answered. */
  cost: { calls: number; fallbackCalls: number; tokens: number; usd: number | null };
  effects: { id: string; kind: string; state: string; url: string | null; error: string | null }[];
};

const OUTCOMES: Record<Outcome, string> = {
  ignore: "ignored it",
  command: "carried it out as a command",
  follow_up: "passed it to the Session under way",
  request: "took it as a request",
  candidate: "let the Router judge whether to answer",
  start: "started a Session",
};

function whyNone(given: string, { isLink, own }: Awaited<ReturnType<typeof findEvents>>): string {
  if (own) return `${given} is a message of Heddle's own, which answers no Event that is kept.`;
  const cause = isLink
    ? "Heddle may not be there, its delivery may never have arrived, or it is older than Events are kept."
    : "Give an Event's id, or what “Copy link” gives in a comment's or a message's menu.";
  return `No Event has the id or link ${given}. ${cause}`;
}

/** By an Event's id or its link. */
export async function findReceipts(db: Db, idOrLink: string, readers?: LinkReader[]): Promise<Receipt[]> {
  const found = await findEvents(db, idOrLink, readers);
  if (found.events.length === 0) throw new Refusal("not_found", whyNone(idOrLink.trim(), found));
  const receipts = [];
  for (const event of found.events) receipts.push(await receiptOf(db, event));
  return receipts;
}

export async function receiptOf(db: Db, event: Event): Promise<Receipt> {
  const { id, kind, actor, url, threadId, sentAt, outcome, rule } = event;
  const items = await db.inboxItem.findMany({ where: { eventId: id, kind: { not: "context" } } });
  const journalIds = items.flatMap(({ readBy, inboxId }) => readBy ?? inboxId);
  const [turns, sessions] = await Promise.all([
    db.turn.findMany({ where: { id: { in: journalIds } } }),
    db.session.findMany({
      where: { OR: [{ id: { in: journalIds } }, { eventId: id }] },
      orderBy: { createdAt: "asc" },
    }),
  ]);
  const stateOf = async ({ id, endedAt }: Turn) =>
    !endedAt ? "running" : (await storedPin<Unanswered>(db, id, UNANSWERED))?.failed ? "failed" : "done";
  const workers = [
    ...(await Promise.all(turns.map(async (turn) => ({ id: turn.id, role: "router", state: await stateOf(turn) })))),
    ...sessions.map((session) => ({ id: session.id, role: session.role, state: session.state })),
  ];
  const caused = { OR: [{ eventId: id }, { journalId: { in: workers.map((worker) => worker.id) } }] };
  const [calls, effects] = await Promise.all([
    db.modelCall.findMany({ where: caused }),
    db.effect.findMany({ where: caused, orderBy: { seq: "asc" } }) as Promise<Effect[]>,
  ]);
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const isPriced = calls.every(({ microUsd, inputTokens }) => microUsd !== null || inputTokens === 0);
  const policyVersion = factsOf(event)?.policyVersion ?? null;
  return {
    event: { id, kind, actor, url, threadId, sentAt },
    outcome,
    rule,
    policyVersion,
    reason: reasonFor(event, policyVersion),
    result: (await readResults(db, [event]))(event).result,
    workers,
    cost: {
      calls: calls.length,
      fallbackCalls: calls.filter(({ isFallback, error }) => isFallback && !error).length,
      tokens: sum(calls.map((call) => call.inputTokens + call.outputTokens)),
      usd: isPriced ? sum(calls.map((call) => call.microUsd ?? 0)) / 1e6 : null,
    },
    effects: effects.map((each) => ({
      id: each.id,
      kind: each.content.kind,
      state: each.state,
      url: each.sent[0]?.url ?? null,
      error: each.error,
    })),
  };
}

export function reasonFor({ outcome, rule }: Pick<Event, "outcome" | "rule">, policyVersion: number | null): string {
  if (!outcome || !rule) return "I have stored it, and not yet decided on it.";
  if (rule === "console")
    return outcome === "ignore" ? "It was done in the console." : "It was said in the console, straight to a Session.";
  if (Object.hasOwn(BUILT_IN_RULES, rule))
    return `I ignored it under the built-in rule \`${rule}\`: ${BUILT_IN_RULES[rule]}.`;
  return `I ${OUTCOMES[outcome]}, under the rule \`${rule}\` of ${policyVersion ? `policy version ${policyVersion}` : "the default policy"}.`;
}

export function showCost({ calls, fallbackCalls, tokens, usd }: Receipt["cost"]): string {
  const fallback = fallbackCalls ? ` (${fallbackCalls} answered by the second server)` : "";
  const price = usd ? `, ${dollars(usd)}` : "";
  return `${counted(calls, "model call")}${fallback}, ${counted(tokens, "token")}${price}`;
}
