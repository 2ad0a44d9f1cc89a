import { randomBytes } from "node:crypto";

const PREFIXES = {
  thread: "thr",
  event: "evt",
  turn: "trn",
  session: "ses",
  effect: "eff",
  modelCall: "mdl",
  alert: "alr",
  approval: "apr",
  doubt: "dbt",
  job: "job",
  schedule: "sch",
  memory: "mem",
  task: "tsk",
  report: "rpt",
  finding: "fnd",
  artifact: "art",
} as const;

/** Short enough for a model to copy, and its prefix says what it names. */
export function createId(type: keyof typeof PREFIXES): string {
  return `${PREFIXES[type]}_${randomBytes(8).readBigUInt64BE().toString(36).padStart(13, "0")}`;
}
