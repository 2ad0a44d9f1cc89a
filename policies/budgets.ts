import { z } from "zod";

const ceiling = z
  .strictObject({
    tokens: z
      .int("write a whole number with no separators")
      .min(0)
      .describe("Needed, since a model with no price is counted only in tokens."),
    usd: z.number().min(0).optional(),
  })
  .nullable()
  .describe("Null for no ceiling.");

export type Ceiling = NonNullable<z.infer<typeof ceiling>>;

const periods = (day: Ceiling | null, month: Ceiling | null) =>
  z.strictObject({ day: ceiling.default(day), month: ceiling.default(month) }).prefault({});

export const budgetsSchema = z.strictObject({
  total: periods({ tokens: 30e6, usd: 50 }, { tokens: 300e6, usd: 500 }).describe("Everything together."),
  session: ceiling.default({ tokens: 5e6, usd: 10 }).describe("A Session with its children."),
  person: periods({ tokens: 10e6, usd: 20 }, null).describe("Each person but an admin."),
  place: periods(null, null).describe("Each repository or chat."),
  muse: periods({ tokens: 3e6, usd: 5 }, null).describe("Reading conversations, and writing digests and reports."),
  strangers: periods({ tokens: 5e6, usd: 5 }, null).describe("All strangers together, apart from any Place's."),
});

export const priceSchema = z
  .strictObject({ input: z.number().min(0), output: z.number().min(0), cached_input: z.number().min(0).optional() })
  .describe("US dollars for a million tokens. A model whose prices are zero counts against no budget.");

export type Price = z.infer<typeof priceSchema>;
