import { BUILT_IN_RULES } from "../../policies/reasons.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Db } from "../database/client.ts";
import type { Event, Outcome, Turn } from "../database/generated/client.ts";
import type { Effect } from "../effects/effect.ts";
import { factsOf } from "../events/events.ts";
import { storedPin, UNANSWERED, type Unanswered } from "../journals/pins.ts";
import { counted } from "../text.ts";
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

/** People copy links with a tab's path, a closing slash or a query on them. */
function storedForm(link: string): string {
  const [page = "", anchor] = link.split("#");
  const plain = page.replace(/\?.*/, "").replace(/\/(?:files|commits|checks|changes)?$/, "");
  return anchor ? `${plain}#${anchor.replace(/^r(?=\d)/, "discussion_r")}` : plain;
}

/** By an Event's id or its link. One link can stand for several, such as a comment and its edits. */
export async function findReceipts(db: Db, idOrLink: string): Promise<Receipt[]> {
  const given = idOrLink.trim();
  const where = { OR: [{ id: given }, { url: { in: [given, storedForm(given)] } }] };
  const events = await db.event.findMany({ where, orderBy: { seq: "desc" }, take: 10 });
  if (events.length > 0) return Promise.all(events.reverse().map((event) => receiptOf(db, event)));
  throw new Refusal(
    "not_found",
    `No Event has the id or link ${given}. If it should, its delivery never arrived: look at the Channel's settings.`,
  );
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
  const isPriced = calls.every(({ microUsd }) => microUsd !== null);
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
  const price = usd ? `, $${usd.toFixed(4)}` : "";
  return `${counted(calls, "model call")}${fallback}, ${counted(tokens, "token")}${price}`;
}
