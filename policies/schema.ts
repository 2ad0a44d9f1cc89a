import { z } from "zod";

const EVENT_KINDS = [
  "message",
  "edit",
  "deletion",
  "opened",
  "closed",
  "reopened",
  "labeled",
  "revision",
  "review",
  "push",
  "ci",
  "installation",
  "other",
] as const;

export type EventKind = (typeof EVENT_KINDS)[number];

const when = z.strictObject({
  event: z.enum(EVENT_KINDS).optional(),
  draft: z.boolean().optional(),
  opened_by_bot: z.boolean().optional(),
});

const rule = z.strictObject({
  name: z.string(),
  when: when.default({}),
  do: z.enum(["ignore", "requests", "start"]),
  role: z.string().optional(),
});

export const policySchema = z.strictObject({
  rules: z.array(rule),
  limits: z.strictObject({
    review_rounds: z.int().min(0),
    stranger_sessions_per_day: z.int().min(0),
    replies_per_ten_minutes: z.int().min(1),
  }),
});

export type Policy = z.infer<typeof policySchema>;
export type Rule = z.infer<typeof rule>;
