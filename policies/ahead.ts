import { z } from "zod";
import { oneOrMore, patternWithChannel } from "./patterns.ts";
import { conditionSchema } from "./rules.ts";

export const aheadSchema = z.strictObject({
  place: oneOrMore(patternWithChannel)
    .optional()
    .describe("The repositories in which Heddle may try a fix unasked. Default: none."),
  when: z
    .array(conditionSchema)
    .max(50)
    .default([
      { event: ["ci"], conclusion: ["failure"] },
      { event: ["opened", "labeled"], thread: ["issue"], label: ["bug"] },
    ])
    .describe(
      "Any one of these starts an attempt, if it is a CI result or a trusted person's doing on an issue. Red CI must be on the head, not from a fork, and fail in the sandbox too.",
    ),
  per_day: z.int().min(0).default(5).describe("The most attempts a day in each repository."),
  budget: z
    .strictObject({
      tokens: z.int("write a whole number with no separators").min(0).describe("The most tokens, in and out together."),
      usd: z.number().min(0).optional().describe("The most US dollars."),
    })
    .default({ tokens: 500_000, usd: 1 })
    .describe("What one attempt may spend. It counts in the other budgets too."),
});
