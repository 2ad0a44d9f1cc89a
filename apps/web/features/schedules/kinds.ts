import type { Data } from "@/server/types.ts";

export type Schedule = Data<"schedules.list">["schedules"][number];

export const KINDS = {
  reminder: "Reminder",
  task: "Task",
  digest: "Daily digest",
  weekly_report: "Weekly report",
  suggestions: "Suggestions",
};
