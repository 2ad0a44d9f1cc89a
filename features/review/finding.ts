import { z } from "zod";
import { isAtLeast, SEVERITIES, type Severity } from "../../policies/reviews.ts";
import type { Reproduction } from "./trials/reproduction.ts";

const line = z.coerce.number<number>().pipe(z.int32());

const spots = z.array(z.object({ path: z.string(), line })).optional();
/** Some models write a percentage. */
const sureness = z.coerce.number<number>().min(0).max(100).optional();
const kind = z.enum(["defect", "slip", "test", "existing"]);

export const asChance = (given: number): number => (given > 1 ? given / 100 : given);

const findingSchema = z.object({
  path: z.string(),
  line: line.describe("In the new file. The last line, if it spans several."),
  start_line: line.optional(),
  severity: z.enum(SEVERITIES),
  title: z.string().min(1),
  body: z.string().describe("What sets it off, what goes wrong, and how to mend it."),
  kind: kind.optional().describe("Default: defect."),
  sureness: sureness.describe("From 0 to 1: the chance that it is true and that the author would mend it."),
  also: spots.describe("Other places with the same mistake."),
  see: spots.describe("Lines elsewhere that prove it, such as the caller or the definition."),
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
  issues: z
    .array(
      z.object({
        number: line,
        does: z.enum(["all", "part", "none"]).describe("How much of what it asks the change does."),
        note: z.string().optional().describe("In a sentence: how, or what is missing."),
      }),
    )
    .optional()
    .describe("Only for the linked issues that you are asked about."),
});

export const verdictsSchema = z.object({
  verdicts: z.array(
    z
      .object({
        finding: z.coerce.number<number>().describe("Its number."),
        reason: z.string().optional().describe("The code that decides it, in a sentence or two."),
        verdict: z.enum(["stands", "refuted", "duplicate", "fixed"]),
        sureness: sureness.describe("From 0 to 1: the chance that it is true and that the author would mend it."),
        severity: z.enum(SEVERITIES).optional().describe("Only to correct it."),
        kind: kind.optional().describe("Only to correct it."),
        evidence: z
          .object({ path: z.string(), quote: z.string().describe("Consecutive lines of code, copied exactly.") })
          .optional()
          .describe("Needed for `refuted`, and from the base for the kind `existing`."),
        same_as: z.coerce.number<number>().optional().describe("For `duplicate`: the other finding's number."),
        wrong_suggestion: z
          .boolean()
          .optional()
          .describe("True if its suggested code would not mend it, or would break something."),
      })
      // A reason that is asked for makes a better verdict, but a verdict without one still counts.
      .meta({ required: ["finding", "reason", "verdict"] }),
  ),
});

/** Only code sets this, from a run that is on record. */
type Reproduced = { reproduction?: Reproduction };

export type Submission = Omit<z.infer<typeof submissionSchema>, "findings"> & {
  findings: (z.infer<typeof findingSchema> & Reproduced)[];
};
export type Verdicts = { verdicts: (z.infer<typeof verdictsSchema>["verdicts"][number] & Reproduced)[] };

export type IssueAnswer = NonNullable<Submission["issues"]>[number];

export type Spot = { path: string; line: number };

/** A finding's lines and their neighbours, without their spacing. */
export type Site = { code: string[]; before: string[]; after: string[] };

export type Finding = Reproduced & {
  path: string;
  startLine: number;
  line: number;
  severity: Severity;
  title: string;
  body: string;
  kind: z.infer<typeof kind>;
  /** From 0 to 1. */
  sureness: number;
  /** Other places with the same mistake. */
  also: Spot[];
  /** Lines elsewhere that the reviewer rests it on. */
  see: Spot[];
  /** What the verifier made of it. `unproven` is a refutation whose evidence is not in the repository. */
  verdict: "unchecked" | "stands" | "unproven" | "refuted" | "duplicate";
  reason?: string;
  /** How sure each was, where `sureness` is made of both. */
  opinions?: { reviewer: number; verifier: number };
  /** The body without the code of a suggestion that did not fit. */
  prose?: string;
  site: Site;
  /** Its lines lie within one hunk, so a Forge takes a comment on them. */
  isInline: boolean;
  /** Code that cleanly replaces exactly its lines. */
  suggestion?: string;
};

export type Posted = Finding & { placement: "inline" | "folded" };

export type HeldBack = Finding & { why: "unsure" | "mild" | "old" | "refuted" | "said" | "surplus" };

/** A finding of an earlier review. `isGone` once its lines are no longer in the code. */
export type Known = Pick<Finding, "path" | "startLine" | "line" | "severity" | "title" | "body" | "site"> & {
  id: string;
  isOpen: boolean;
  isGone?: boolean;
};

export const gravestFirst = <Each extends { severity: Severity }>(findings: Each[]): Each[] =>
  findings.toSorted((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));

/** One finding that names the places of both. Neither's harm or sureness is lost. */
export function merged(kept: Finding, other: Finding): Finding {
  const isElsewhere = ({ path, line }: Spot) => path !== kept.path || line < kept.startLine || line > kept.line;
  const spots = [...kept.also, { path: other.path, line: other.line }, ...other.also].filter(isElsewhere);
  return {
    ...kept,
    severity: isAtLeast(kept.severity, other.severity) ? kept.severity : other.severity,
    sureness: Math.max(kept.sureness, other.sureness),
    kind: kept.kind === "existing" ? other.kind : kept.kind,
    reproduction: kept.reproduction ?? other.reproduction,
    also: [...new Map(spots.map((spot) => [whereIs(spot), spot])).values()],
  };
}

export const whereIs = ({ path, line, startLine = line }: { path: string; line: number; startLine?: number }) =>
  `${path}:${startLine === line ? line : `${startLine}-${line}`}`;
