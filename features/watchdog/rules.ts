import type { Watch } from "../../core/database/generated/client.ts";
import type { Step } from "../../core/journals/step.ts";
import { oneLine } from "../../core/text.ts";

export type Trouble = { kind: "loop" | "drift" | "stall"; evidence: string };

type Call = { name: string; args: string; result: string; failed: boolean; waited: boolean };

const MAX_REPEATS = 5;
const RECENT_ROUNDS = 10;
const MAX_RECENT_FAILURES = 8;
const MAX_RESTARTS = 2;

/** For each answer, the calls whose real result came before the next. */
export function roundsOf(steps: Step[]): Call[][] {
  const asked = new Map<string, { name: string; args: string }>();
  const rounds: Call[][] = [];
  for (const step of steps) {
    if (step.kind === "answer") {
      for (const { id, name, args } of step.answer.calls) asked.set(id, { name, args });
      rounds.push([]);
    }
    if ((step.kind !== "result" && step.kind !== "outcome") || step.awaits) continue;
    const call = asked.get(step.callId);
    const [failed, waited] =
      step.kind === "result" ? [step.fault !== undefined, step.next !== undefined] : [false, false];
    if (call) rounds.at(-1)?.push({ ...call, result: step.text, failed, waited });
  }
  return rounds;
}

export const showCall = ({ name, args, result }: Call): string =>
  `${oneLine(name, 60)} ${oneLine(args, 200)} → ${oneLine(result, 200)}`;

const loop = (what: string, shown: Call[]): Trouble => ({
  kind: "loop",
  evidence: [what, ...new Set(shown.map(showCall))].join("\n"),
});

/**
 * It counts answers, since calls that are made together cannot learn from each other. After a summary or a person's
 * word, reading something again is no loop. Nor is looking again after a wait, or at what is still `awaited`.
 */
export function findLoop(steps: Step[], awaited: string[] = []): Trouble | undefined {
  const start = steps.findLastIndex((step) => step.kind === "summary" || (step.kind === "input" && step.keep));
  const rounds = roundsOf(steps.slice(start + 1))
    .map((calls) => calls.filter(({ args }) => !awaited.some((id) => args.includes(id))))
    .filter((calls) => calls.length > 0);
  const fresh = rounds.slice(rounds.findLastIndex((calls) => calls.some(({ waited }) => waited)) + 1);
  const keys = fresh.map((calls) => calls.map(({ name, args, result }) => JSON.stringify([name, args, result])));
  const isRepeat = (round: string[], at: number) =>
    round.every((key) => keys.findIndex((each) => each.includes(key)) < at);

  const earlier = keys.length - MAX_REPEATS;
  if (earlier > 0 && keys.slice(earlier).every((round, offset) => isRepeat(round, earlier + offset)))
    return loop(
      `The last ${MAX_REPEATS} steps only repeated earlier calls, with the same results:`,
      fresh.slice(earlier).flat().slice(-MAX_REPEATS),
    );
  const failures = rounds.slice(-RECENT_ROUNDS).filter((calls) => calls.every(({ failed }) => failed));
  if (failures.length >= MAX_RECENT_FAILURES)
    return loop(`${failures.length} of the last ${RECENT_ROUNDS} steps failed:`, failures.flat().slice(-3));
}

/** A stalled Session reads no nudge, and a restart would only give a straying one the same context again. */
export function remedyFor({ kind }: Trouble, { warned, restarts }: Pick<Watch, "warned" | "restarts">) {
  if (kind === "stall") return restarts < MAX_RESTARTS ? "restart" : "stop";
  return warned ? "stop" : "nudge";
}
