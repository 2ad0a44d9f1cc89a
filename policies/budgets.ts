import { z } from "zod";

export const ceilingSchema = z
  .strictObject({
    tokens: z
      .int("write a whole number with no separators")
      .min(0)
      .describe("The most tokens, in and out together. A model with no price is counted only in these."),
    usd: z
      .number()
      .min(0)
      .optional()
      .describe(
        "The most US dollars. Once you set one, each model in use needs a price: a known one, or one in `models.prices`.",
      ),
  })
  .meta({ title: "ceiling", description: "The most that may be spent. Write `null` in its place for no ceiling." });

const ceiling = ceilingSchema.nullable();

export type Ceiling = z.infer<typeof ceilingSchema>;

const periods = (day: Ceiling | null, month: Ceiling | null) =>
  z
    .strictObject({
      day: ceiling.default(day).describe("The ceiling for a day in UTC."),
      month: ceiling.default(month).describe("The ceiling for a calendar month in UTC."),
    })
    .prefault({});

export const budgetsSchema = z.strictObject({
  total: periods({ tokens: 30e6, usd: 50 }, { tokens: 300e6, usd: 500 }).describe("What all work together may spend."),
  session: ceiling
    .default({ tokens: 5e6, usd: 10 })
    .describe("What one Session may spend, together with its children."),
  person: periods({ tokens: 10e6, usd: 20 }, null).describe("What each person may spend. Admins have no such ceiling."),
  place: periods(null, null).describe("What each repository or chat may spend."),
  muse: periods({ tokens: 3e6, usd: 5 }, null).describe(
    "What the muse may spend on reading and on reports. It counts in the total, and for no Place or person.",
  ),
  strangers: periods({ tokens: 5e6, usd: 5 }, null).describe(
    "What all strangers together may spend, up to half the total, and each of them a quarter of it. It counts in the total, and for no Place.",
  ),
});

export const priceSchema = z
  .strictObject({
    input: z.number().min(0).describe("US dollars for a million tokens of prompt."),
    output: z.number().min(0).describe("US dollars for a million tokens of answer."),
    cached_input: z
      .number()
      .min(0)
      .optional()
      .describe("US dollars for a million tokens that the server had cached. Default: as `input`."),
    cache_write: z
      .number()
      .min(0)
      .optional()
      .describe(
        "US dollars for a million tokens that the server says it wrote to its cache. Default: a quarter above `input`.",
      ),
    reasoning: z
      .number()
      .min(0)
      .optional()
      .describe("US dollars for a million tokens of reasoning. Default: as `output`."),
  })
  .describe("A model whose prices are zero counts against no budget.");

export type Price = z.infer<typeof priceSchema>;
