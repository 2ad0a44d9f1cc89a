import { z } from "zod";

/** The same fields serve the policy and a repository's own file, whose values win. */
export const reviewsSchema = z
  .strictObject({
    guidance: z.string().max(4000).describe("Added to the reviewer's prompt."),
  })
  .partial();
