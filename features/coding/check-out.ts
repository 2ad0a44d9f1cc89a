import { z } from "zod";
import { ToolError } from "../../workers/agent/tool.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { openCommit, openPlace, repo } from "../../workers/tools/context.ts";
import { whyNoRunner } from "../runners/index.ts";
import { inSandbox } from "./commands.ts";
import { onlyRuns } from "./scratch.ts";
import { isAfterJobs, requireQuiet } from "./workspace.ts";

export const checkOut = tool({
  name: "check_out",
  ...inSandbox({ repo, ref: z.string().optional().describe("A branch, a tag, a commit or pull/12/head.") }),
  doing: "Checking the code out",
  isUsable: onlyRuns,
  mustWait: isAfterJobs,
  description:
    "Gives your commands a fresh checkout. Without it they have this Thread's repository or pull request as of the first command, or in a chat an empty folder.",
  target: async (args, context) => (await openPlace(context, args.repo)).place,
  async run(args, context) {
    const { services, session, thread } = context;
    const { place, sha } = await openCommit(context, args);
    const why = await whyNoRunner(services, { place, from: thread.place, isRepository: true });
    if (why) throw new ToolError(why);
    await requireQuiet(context);
    const fresh = { placeId: place.id, base: sha, branch: null, pullThreadId: null, folder: null, unsaved: null };
    return {
      text: `Your commands now run in ${place.name} at ${sha.slice(0, 12)}.`,
      commit: ({ db }) =>
        db.workspace.upsert({
          where: { id: session.id },
          create: { id: session.id, ...fresh },
          update: { ...fresh, patch: Buffer.alloc(0), tree: null, epoch: { increment: 1 } },
        }),
    };
  },
});
