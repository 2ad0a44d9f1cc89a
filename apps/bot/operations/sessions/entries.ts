import { z } from "zod";
import type { ModelCall } from "../../../../core/database/generated/client.ts";
import type { Step } from "../../../../core/journals/step.ts";
import type { ToolCall } from "../../../../core/models/model.ts";
import { parseAwaited } from "../../../../workers/gate/request.ts";
import { ERROR } from "../../../../workers/gate/results.ts";

export type Row = { step: Step; at: Date };

/** A line of a timeline. `at` is when it began. */
export type Entry = {
  key: string;
  /** Of its Step; or, where it has none, of the Step that comes next. */
  index: number;
  kind: "input" | "model" | "tool" | "note";
  title: string;
  state: "done" | "running" | "waiting" | "stopped" | "failed" | "unknown";
  at: Date;
  durationMs?: number;
  text?: string;
  /** Shown in the line, in place of the text. */
  gist?: string;
  args?: { name: string; value: string }[];
  diff?: string;
  /** The id of what its real result hangs on. */
  awaits?: string;
  /** The id of what it hung on last, once that has had its outcome. */
  settledBy?: string;
  modelCall?: ModelCall;
  isUnanswered?: boolean;
};

type Body = Omit<Entry, "key" | "index" | "state" | "at"> & Partial<Pick<Entry, "state">>;

function parseArguments({ args }: ToolCall): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(args || "{}"));
  } catch {
    return { arguments: args };
  }
}

const editArgs = z.union([
  z.object({ path: z.string(), old: z.string(), new: z.string() }),
  z
    .object({ path: z.string(), content: z.string() })
    .transform(({ path, content }) => ({ path, old: "", new: content })),
]);

const marked = (text: string, mark: string) =>
  text
    ? text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => mark + line)
    : [];

function toolBody(call: ToolCall | undefined): Body {
  if (!call) return { kind: "tool", title: "A tool" };
  const given = parseArguments(call);
  const edit = ["edit_file", "write_file"].includes(call.name) ? editArgs.safeParse(given).data : undefined;
  const args = Object.entries(edit ? { path: edit.path } : given).map(([name, value]) => ({
    name,
    value: typeof value === "string" ? value : JSON.stringify(value, null, 2),
  }));
  const diff = edit && [...marked(edit.old, "-"), ...marked(edit.new, "+")].join("\n");
  const gist = args.map(({ name, value }) => `${name}: ${value}`).join(" · ");
  return { kind: "tool", title: call.name, args, diff, gist: gist || undefined };
}

/** What people said, without the headings and tags that frame it for the model. */
const unframed = (text: string) =>
  text.slice(Math.max(0, text.lastIndexOf("## To handle"))).replace(/^(?:## .*|It is now .*|<\/?\w+(?: .*)?>)$/gm, "");

function bodyOf(step: Step, callOf: (id: string) => ToolCall | undefined, isFirstInput: boolean): Body | undefined {
  switch (step.kind) {
    case "system":
      return { kind: "input", title: "Instructions", text: step.text };
    case "input":
      return { kind: "input", title: isFirstInput ? "Task" : "Message", text: step.text, gist: unframed(step.text) };
    case "answer": {
      const { text, calls, cutOff } = step.answer;
      const gist = text || (calls.length > 0 ? `Calls ${calls.map(({ name }) => name).join(", ")}` : "");
      return { kind: "model", title: cutOff ? "Model, cut off" : "Model", text, gist, durationMs: step.durationMs };
    }
    case "summary":
      return { kind: "model", title: "Summary of earlier Steps", text: step.text, durationMs: step.durationMs };
    case "result": {
      const { text, durationMs, awaits, fault } = step;
      return {
        ...toolBody(callOf(step.callId)),
        text,
        durationMs,
        awaits: awaits && parseAwaited(awaits.id).id,
        state: fault ? "failed" : awaits ? "waiting" : "done",
      };
    }
    case "repair":
      return { kind: "note", title: "Asked again", text: step.text };
    case "said":
      return { kind: "note", title: "Posted its answer so far" };
    case "overflow":
      return { kind: "note", title: "The prompt was too long, and is made shorter" };
    case "end":
      return { kind: "note", title: "Ended" };
    case "outcome":
    case "pin":
      return;
  }
}

/** A call that left no Step: it failed, was cut off, or is in flight. */
function unanswered(call: ModelCall, rows: Row[], isInFlight: boolean): Entry {
  const { id: key, createdAt: at, error } = call;
  const index = rows.filter((row) => row.at <= at).length;
  const common = { key, index, at, kind: "model", modelCall: call, isUnanswered: true } as const;
  if (isInFlight) return { ...common, title: "Model", state: "running", durationMs: Date.now() - at.getTime() };
  const why = error === "unfinished" ? "interrupted" : error?.replaceAll("_", " ");
  return { ...common, title: `Model call failed: ${why}`, state: "failed", durationMs: call.durationMs };
}

/** A call that was awaited is one line, from when it was made until its real result came or its run ended. */
function withOutcome(entry: Entry, rows: Row[]): Entry {
  const made = rows[entry.index]?.step;
  if (made?.kind !== "result" || !made.awaits) return entry;
  const last = rows
    .slice(entry.index)
    .find(
      ({ step }) => step.kind === "end" || (step.kind === "outcome" && step.callId === made.callId && !step.awaits),
    );
  const durationMs = (last?.at.getTime() ?? Date.now()) - entry.at.getTime();
  if (last?.step.kind !== "outcome") return { ...entry, durationMs, state: last ? "stopped" : "waiting" };
  const { text, isUnknown } = last.step;
  const awaited = rows
    .slice(entry.index, rows.indexOf(last))
    .flatMap(({ step }) => ("callId" in step && step.callId === made.callId && step.awaits ? step.awaits.id : []));
  const state = isUnknown ? "unknown" : text.startsWith(ERROR) ? "failed" : "done";
  return { ...entry, durationMs, state, text, settledBy: parseAwaited(awaited.at(-1) ?? "").id };
}

/** The journal in order, with the model calls that it does not hold and the tool that is running now. */
export function entriesOf(rows: Row[], modelCalls: ModelCall[], isLive: boolean): Entry[] {
  const unmatched = new Set(modelCalls.filter(({ error }) => !error));
  const calls = new Map<string, ToolCall>();
  const firstInput = rows.findIndex(({ step }) => step.kind === "input");
  let toRun: ToolCall[] = [];

  const entries = rows.flatMap(({ step, at }, index): Entry[] => {
    if (step.kind === "answer") for (const call of step.answer.calls) calls.set(call.id, call);
    if (step.kind === "answer") toRun = step.answer.calls;
    if (step.kind === "result") toRun = toRun.slice(1);
    if (step.kind === "end") toRun = [];
    const body = bodyOf(step, (id) => calls.get(id), index === firstInput);
    if (!body) return [];
    const modelCall = [...unmatched].find(
      ({ inputTokens, outputTokens, durationMs }) =>
        "tokens" in step && step.tokens === inputTokens + outputTokens && step.durationMs === durationMs,
    );
    if (modelCall) unmatched.delete(modelCall);
    return [
      {
        key: `${index}`,
        index,
        state: "done",
        at: new Date(at.getTime() - (body.durationMs ?? 0)),
        modelCall,
        ...body,
      },
    ];
  });

  const lost = modelCalls
    .filter(({ error }) => error)
    .map((call) => unanswered(call, rows, isLive && call.error === "unfinished" && call === modelCalls.at(-1)));
  const [running] = isLive ? toRun : [];
  const index = rows.length;
  const at = rows.at(-1)?.at ?? new Date();
  if (running)
    entries.push({
      ...toolBody(running),
      key: `${index}`,
      index,
      state: "running",
      at,
      durationMs: Date.now() - at.getTime(),
    });
  return [...lost, ...entries.map((entry) => withOutcome(entry, rows))].sort((one, other) => one.index - other.index);
}
