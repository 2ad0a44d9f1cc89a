import { z } from "zod";
import { paragraphs } from "../../core/text.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, openPlace, repo, threadIn } from "../../workers/tools/context.ts";

export const createLabelOrMilestone = tool({
  name: "create_label_or_milestone",
  isRare: true,
  radius: "write",
  description: "Gives a repository a new label or milestone. Only when asked for a new one.",
  args: z.object({
    kind: z.enum(["label", "milestone"]),
    name: z.string().trim().min(1).max(50),
    description: z.string().trim().max(100).optional(),
    colour: z
      .string()
      .regex(/^#?[\da-f]{6}$/i, "Use six hex digits.")
      .optional()
      .describe("Of a label: d73a4a."),
    due: z.iso.date().optional().describe("Of a milestone."),
    repo,
    confidence,
  }),
  target: async (args, context) => (await openPlace(context, args.repo)).place,
  show: ({ kind, name, description, due }, place) =>
    paragraphs(`Create the ${kind} ${name} in ${place.name}${due ? `, due ${due}` : ""}`, description),
  async run({ kind, name, description: text, colour, due, repo: where }, context) {
    const own =
      kind === "label"
        ? ({ kind: "new_label", colour: colour?.replace("#", "") } as const)
        : ({ kind: "new_milestone", due } as const);
    return awaitedWrite(context, await threadIn(context, { repo: where }), { ...own, name, text }, "created");
  },
});
