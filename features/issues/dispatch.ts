import { z } from "zod";
import { tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, openPlace, repo, threadIn } from "../../workers/tools/context.ts";

export const startCiWorkflow = tool({
  name: "start_ci_workflow",
  doing: "Starting CI",
  isRare: true,
  // It may be one that deploys.
  radius: "irreversible",
  description: "Starts a GitHub Actions workflow that has `workflow_dispatch`. Read its file first, for its inputs.",
  args: z.object({
    file: z
      .string()
      .regex(/^[\w.-]+\.ya?ml$/, "Give the name of its file, with no folder.")
      .describe("In .github/workflows: ci.yml."),
    ref: z.string().trim().min(1).max(255).describe("The name of a branch or a tag. Not a fork's."),
    inputs: z.record(z.string(), z.coerce.string<string>()).optional(),
    repo,
    confidence,
  }),
  target: async (args, context) => (await openPlace(context, args.repo)).place,
  async show({ file, ref, inputs = {}, repo: name }, place, context) {
    const sha = await (await openPlace(context, name)).forge.repository(place).resolve(ref);
    const given = Object.entries(inputs).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    return [`Start ${file} in ${place.name}, on ${ref} (${sha.slice(0, 7)})`, ...given.sort()].join("\n");
  },
  run: async ({ file, ref, inputs, repo: name }, context) =>
    awaitedWrite(context, await threadIn(context, { repo: name }), { kind: "dispatch", file, ref, inputs }, "started"),
});
