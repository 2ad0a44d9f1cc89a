import { randomInt } from "node:crypto";

const PREFIXES = {
  thread: "thr",
  event: "evt",
  turn: "trn",
  session: "ses",
  effect: "eff",
  draft: "drf",
  modelCall: "mdl",
  alert: "alr",
  bulletin: "bul",
  approval: "apr",
  doubt: "dbt",
  job: "job",
  schedule: "sch",
  memory: "mem",
  task: "tsk",
  plan: "pln",
  report: "rpt",
  finding: "fnd",
  artifact: "art",
  erasure: "ers",
  wait: "wai",
} as const;

const digits = (count: number) =>
  randomInt(36 ** count)
    .toString(36)
    .padStart(count, "0");

/** Short enough for a model to copy, and its prefix says what it names. */
export function createId(type: keyof typeof PREFIXES): string {
  return `${PREFIXES[type]}_${digits(6)}${digits(7)}`;
}

export const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);
