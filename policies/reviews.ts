import { z } from "zod";
import { channelled, oneOrMore, paths } from "./patterns.ts";

/** Gravest first. */
export const SEVERITIES = ["high", "medium", "low"] as const;

export type Severity = (typeof SEVERITIES)[number];

export const isAtLeast = (severity: Severity, floor: Severity): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);

const guidance = z.string().max(4000);
const places = oneOrMore(channelled);

/** The same fields serve the policy and a repository's own file, whose values win. */
export const reviewsSchema = z
  .strictObject({
    guidance: guidance.describe("Added to the reviewer's prompt."),
    path_rules: z
      .array(z.strictObject({ path: paths, guidance }))
      .max(100)
      .describe("Guidance for whoever reviews a matching file."),
    skip: paths.describe("Files to name and not review, beside lockfiles and generated files."),
    min_severity: z.enum(SEVERITIES).describe("Milder findings are left out. Default: medium."),
    max_findings: z.int().min(1).max(50).describe("New findings in one review. Default: 10."),
  })
  .partial();

/** What spends money or bears on a merge is for the policy alone. */
export const policyReviewsSchema = reviewsSchema
  .extend({
    max_parts: z.int().min(1).max(32).describe("Sessions of one Role that share a large change. Default: 8."),
    specialists: z
      .array(z.strictObject({ role: z.string(), path: paths, place: places.optional() }))
      .max(10)
      .describe("Roles that also review the matching files."),
    block: z
      .strictObject({ severity: z.enum(SEVERITIES), place: places.optional() })
      .describe("The check fails while a finding this grave is open."),
    approve: places.describe("Where a change that was read whole and has no open finding is approved."),
  })
  .partial();

type Given = z.infer<typeof policyReviewsSchema>;

export type ReviewSettings = Given & Required<Pick<Given, "min_severity" | "max_findings" | "max_parts">>;

export const reviewSettings = (policy: Given, repository: z.infer<typeof reviewsSchema> = {}): ReviewSettings => ({
  min_severity: "medium",
  max_findings: 10,
  max_parts: 8,
  ...policy,
  ...repository,
});
