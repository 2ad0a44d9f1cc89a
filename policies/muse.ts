import { z } from "zod";
import { oneOrMore, patternWithChannel } from "./patterns.ts";

export const museSchema = z.strictObject({
  reads: z
    .boolean()
    .default(true)
    .describe(
      "Whether it turns conversations into Memories and to-dos. If not, Heddle keeps only what it is asked to.",
    ),
  quiet_minutes: z
    .int()
    .min(5)
    .max(360)
    .default(15)
    .describe("How long a conversation rests before it is read. One that never rests is read after six hours."),
  tier: z
    .enum(["fast", "strong"])
    .default("fast")
    .describe("The model that reads conversations. Reports always use the strong one."),
  chatter: oneOrMore(patternWithChannel)
    .optional()
    .describe("Where it also reads what trusted people say to each other. Default: nowhere."),
  offers: oneOrMore(patternWithChannel)
    .optional()
    .describe("Where it may offer to look into a topic that keeps coming up. Default: nowhere."),
});
