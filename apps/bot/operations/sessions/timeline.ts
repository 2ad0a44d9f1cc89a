import type { Db } from "../../../../core/database/client.ts";
import type { ModelCall } from "../../../../core/database/generated/client.ts";
import type { Step } from "../../../../core/journals/step.ts";
import type { Place } from "../../../../core/places/places.ts";
import { promptOf } from "../../../../workers/agent/sent.ts";
import { type Caller, ownPlaceIds } from "../../../../workers/feature/caller.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { excerpt } from "../../../../workers/operations/reading.ts";
import { type Entry, entriesOf, type Row } from "./entries.ts";

/**
 * Prompts and results hold whatever the work drew on: other Places of its space, Memories, outside tools. Only in a
 * viewer's own DMs is all of that sure to be theirs. Elsewhere they get the outline: which Steps, when, at what cost.
 */
export const mayLookInside = (caller: Caller, { id, owner }: Place): boolean =>
  !caller.reach || caller.accounts.includes(owner ?? "") || ownPlaceIds(caller).includes(id);

const NO_ANSWER: Step = { kind: "answer", answer: { text: "", calls: [], cutOff: false }, tokens: 0, durationMs: 0 };

function promptFor({ services }: Call, { index, isUnanswered }: Entry, rows: Row[]) {
  const steps = rows.map(({ step }) => step);
  const prompt = promptOf(
    isUnanswered ? [...steps.slice(0, index), NO_ANSWER] : steps.slice(0, index + 1),
    services.redact,
  );
  if (!prompt) return;
  const messages = prompt.messages.map((message) => ({
    role: message.role,
    text: message.text,
    calls: message.role === "assistant" ? message.calls : [],
    images: ("images" in message ? (message.images ?? []) : []).map(({ mimeType }) => mimeType),
  }));
  return { ...prompt, messages, isUnanswered };
}

const costOf = ({ model, inputTokens, cachedTokens, outputTokens, microUsd }: ModelCall) => ({
  model,
  inputTokens,
  cachedTokens,
  outputTokens,
  usd: microUsd === null ? null : microUsd / 1e6,
});

/** The states of those Approvals, Effects and Sessions that did not end as the call that awaited them meant. */
async function mishapsOf(db: Db, entries: Entry[]): Promise<Map<string | undefined, string>> {
  const ids = entries.flatMap(({ settledBy }) => settledBy ?? []);
  const rows = await db.read<{ id: string; state: string }>`
    SELECT id, state::text FROM "Approval" WHERE id = ANY(${ids}::text[]) AND state IN ('denied', 'expired', 'withdrawn')
    UNION ALL SELECT id, state::text FROM "Effect" WHERE id = ANY(${ids}::text[]) AND state <> 'sent'
    UNION ALL SELECT id, state::text FROM "Session" WHERE id = ANY(${ids}::text[]) AND state IN ('failed', 'stopped')`;
  return new Map(rows.map(({ id, state }) => [id, state]));
}

/** A Turn's or a Session's Steps, a line for each. Only the one whose key is `open` comes whole. */
export async function readTimeline(call: Call, journal: { id: string; place: Place; isLive: boolean }, open?: string) {
  const { db } = call.services.store;
  const where = { journalId: journal.id };
  const [stored, calls] = await Promise.all([
    db.step.findMany({ where, orderBy: { index: "asc" } }),
    db.modelCall.findMany({ where: { ...where, tier: { in: ["fast", "strong"] } }, orderBy: { createdAt: "asc" } }),
  ]);
  const rows = stored.map(({ data, createdAt }) => ({ step: data as Step, at: createdAt }));
  const isInside = mayLookInside(call.caller, journal.place);

  const lines = entriesOf(rows, calls, journal.isLive);
  const mishaps = await mishapsOf(db, lines);
  const entries = lines.map((entry) => {
    const { kind, title, state, at, durationMs, modelCall, text = "", args, diff } = entry;
    const key = `${journal.id}.${entry.key}`;
    const isOpen = isInside && key === open;
    return {
      key,
      kind,
      title,
      state: mishaps.get(entry.settledBy) ?? state,
      at,
      durationMs,
      cost: modelCall && !modelCall.error ? costOf(modelCall) : undefined,
      isFallback: modelCall?.isFallback ?? false,
      awaits: entry.awaits,
      gist: isInside ? excerpt(call, entry.gist ?? (kind === "tool" ? "" : text), 240) : "",
      result: isInside && kind === "tool" && state !== "waiting" ? excerpt(call, text, 160) : "",
      mayOpen: isInside && (kind === "model" || Boolean(text || args)),
      whole: isOpen
        ? { text, args, diff, prompt: kind === "model" ? promptFor(call, entry, rows) : undefined }
        : undefined,
    };
  });
  return { entries, isInside };
}
