import { z } from "zod";
import { SEVERITIES, type Severity } from "../../policies/reviews.ts";

const line = z.coerce.number<number>().pipe(z.int32());

const findingSchema = z.object({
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

export const submissionSchema = z.object({
  summary: z
    .string()
    .min(1)
    .describe(
      "Two or three sentences: what the change does, and which behaviour or users it puts at risk. Defects go in the findings alone.",
    ),
  findings: z.array(findingSchema),
});

export const verdictsSchema = z.object({
  verdicts: z.array(
    z
      .object({
        finding: z.coerce.number<number>().describe("Its number."),
        reason: z.string().optional().describe("The code that decides it, in a sentence or two."),
        verdict: z.enum(["stands", "refuted", "duplicate", "fixed"]),
        wrong_suggestion: z
          .boolean()
          .optional()
          .describe("True if its suggested code would not mend it, or would break something."),
      })
      // A reason that is asked for makes a better verdict, but a verdict without one still counts.
      .meta({ required: ["finding", "reason", "verdict"] }),
  ),
});

export type Submission = z.infer<typeof submissionSchema>;
export type Verdicts = z.infer<typeof verdictsSchema>;

/** A finding's lines and their neighbours, without their spacing. */
export type Site = { code: string[]; before: string[]; after: string[] };

export type Finding = {
  path: string;
  startLine: number;
  line: number;
  severity: Severity;
  title: string;
  body: string;
  /** The body without the code of a suggestion that did not fit. */
  prose?: string;
  site: Site;
  /** Its lines lie within one hunk, so a Forge takes a comment on them. */
  isInline: boolean;
  /** Code that cleanly replaces exactly its lines. */
  suggestion?: string;
};

/** A finding of an earlier review. `isGone` once its lines are no longer in the code. */
export type Known = Omit<Finding, "isInline" | "suggestion" | "prose"> & {
  id: string;
  isOpen: boolean;
  isGone?: boolean;
};

export const gravestFirst = <Each extends { severity: Severity }>(findings: Each[]): Each[] =>
  findings.toSorted((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));

export const whereIs = ({ path, line, startLine = line }: { path: string; line: number; startLine?: number }) =>
  `${path}:${startLine === line ? line : `${startLine}-${line}`}`;
