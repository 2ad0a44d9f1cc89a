import { z } from "zod";
import { oneOrMore, paths, patternWithChannel } from "./patterns.ts";

/** Gravest first. */
export const SEVERITIES = ["high", "medium", "low"] as const;

export type Severity = (typeof SEVERITIES)[number];

export const isAtLeast = (severity: Severity, floor: Severity): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);

const guidance = z.string().max(4000);
const places = oneOrMore(patternWithChannel);

/** The same fields serve the policy and a repository's own file, whose values win. */
export const reviewsSchema = z
  .strictObject({
    guidance: guidance.describe("Text that is added to the reviewer's prompt."),
    path_rules: z
      .array(
        z.strictObject({
          path: paths.describe("The files that it is about."),
          guidance: guidance.describe("What their reviewer is told."),
        }),
      )
      .max(100)
      .describe("Guidance for whoever reviews a matching file."),
    skip: paths.describe("Files that are named and not reviewed, besides lockfiles and generated files."),
    checks: z
      .array(z.string().trim().min(1).max(4000))
      .max(5)
      .describe(
        "The type checkers and linters whose new reports the reviewer is shown. `[]` runs none. Default: those that the base has, of the scripts `typecheck`, `type-check`, `check-types`, `check:types` and `lint`, or else tsc, ESLint, Biome, mypy, Pyright, Ruff, Flake8, `go vet`, `cargo check` and RuboCop.",
      ),
    min_severity: z.enum(SEVERITIES).describe("Milder findings are only counted. Default: `low`."),
    max_findings: z
      .int()
      .min(1)
      .max(50)
      .describe("The most new findings in one review, inline or in its summary. Default: `6`."),
  })
  .partial();

/** What spends money or bears on a merge is for the policy alone. */
export const policyReviewsSchema = reviewsSchema
  .extend({
    max_parts: z
      .int()
      .min(1)
      .max(32)
      .describe(
        "The most Sessions of one Role that share a large change. Files beyond them are named, and come up in the next review. Default: `8`.",
      ),
    run: z
      .enum(["trusted", "everyone", "nobody"])
      .describe(
        "Whose pushes and requests get a review that runs the code, in a sandbox with no network. Default: `trusted`.",
      ),
    specialists: z
      .array(
        z.strictObject({
          role: z.string().describe("A Role that has the tool `submit_review`."),
          path: paths.describe("The files that it reviews."),
          place: places.optional().describe("The repositories in which it does. Default: all."),
        }),
      )
      .max(10)
      .describe("Roles that also review the matching files."),
    block: z
      .strictObject({
        severity: z.enum(SEVERITIES).describe("The mildest finding that fails the check."),
        place: places.optional().describe("The repositories in which it does. Default: all."),
      })
      .describe("Fails the review's check while a grave finding is open, or any of the change is unread."),
    approve: places.describe(
      "The repositories in which Heddle approves a change that was read whole and has no open finding. It never approves a fork, a draft or after reading a stranger's words, and takes no approval back, so have GitHub dismiss stale ones. Default: none.",
    ),
  })
  .partial();

type Given = z.infer<typeof policyReviewsSchema>;

export type ReviewSettings = Given &
  Required<Pick<Given, "min_severity" | "max_findings" | "max_parts">> & {
    /** A merge hangs on the review, so nothing that the change's author chooses may keep code from being read. */
    isGate?: boolean;
    /** The mildest finding that fails the check or the command. */
    failsAt?: Severity;
    /** Files that are read where they can be, and are no gap when they are too large or have no diff. */
    optional?: string[];
  };

export const reviewSettings = (policy: Given, repository: z.infer<typeof reviewsSchema> = {}): ReviewSettings => ({
  min_severity: "low",
  max_findings: 6,
  max_parts: 8,
  ...policy,
  ...repository,
});
