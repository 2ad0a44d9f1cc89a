import { z } from "zod";

const line = z.coerce.number<number>().int();

export const SEVERITIES = ["high", "medium", "low"] as const;

export const findingSchema = z.object({
  path: z.string(),
  line: line.describe("In the new file. The last line, if it spans several."),
  start_line: line.optional(),
  severity: z.enum(SEVERITIES),
  title: z.string().min(1),
  body: z.string().describe("What sets it off, what goes wrong, and how to mend it."),
  suggestion: z
    .string()
    .optional()
    .describe("Code that replaces exactly those lines, with their indentation and no fence."),
});

export type Finding = z.infer<typeof findingSchema>;
