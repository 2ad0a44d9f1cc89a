import { createId } from "../../../core/ids.ts";
import { pin, pinned } from "../../../core/journals/pins.ts";
import { ToolError, type ToolResult } from "../../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../../workers/feature/session-tool.ts";
import { judgeOffer } from "../../../workers/gate/weigh.ts";
import { type Job, queueTrials, resultsOfTrials, sandboxFor } from "../../runners/index.ts";
import { noteRun, tryCommand } from "./reproduction.ts";
import type { Ground, Sandbox } from "./sandbox.ts";

/** The prefix under which a call awaits its Job. */
const AWAITED = "try_";

/** Where a policy or a repository keeps commands from running, or has them approved, a review runs none. */
function isAllowed({ services, session, thread, role }: SessionContext): boolean {
  const { run = "trusted" } = services.live.policy.reviews;
  const isStranger = session.trust === "stranger";
  if (run === "nobody" || (run === "trusted" && isStranger)) return false;
  const { requester } = session;
  const rights = isStranger ? "strangers" : requester ? "writers" : "unasked";
  const call = { radius: "read", role: role.name, rights } as const;
  const actor = requester ? [requester] : [];
  return ["run_command", tryCommand.name].every(
    (name) => judgeOffer(services, thread.place, { ...call, actor, tool: name }).do === "allow",
  );
}

/** `unfinished` is thrown while a Runner is at work. Each Job wakes the review as it ends. */
export function runnersSandbox(context: SessionContext, unfinished: Error): Sandbox {
  const { services, session, thread, journal } = context;
  return {
    state: async () => (isAllowed(context) ? sandboxFor(services, thread.place) : undefined),
    async run(base, trials) {
      let ids = pinned<string[]>(journal.run, "trials");
      if (!ids) {
        const jobs = trials.map((trial) => ({ ...trial, id: createId("job") }));
        ids = jobs.map(({ id }) => id);
        journal.add(pin("trials", ids));
        await journal.commit(({ db }) => queueTrials(db, session, base, jobs));
      }
      const ran = await resultsOfTrials(services.store.db, ids);
      if (!ran) throw unfinished;
      return ran;
    },
  };
}

const groundOf = ({ journal }: SessionContext) => pinned<Ground>(journal.steps, "assignment");

/** It changes nothing that lasts and reaches nobody, so to the gate it only reads. */
export const tryOnRunner = tool({
  ...tryCommand,
  isLent: (context) => groundOf(context)?.mayRun === true,
  async run({ command }, context) {
    const { sha, base } = groundOf(context) ?? {};
    const { services, session, thread } = context;
    if (!sha || !base || !isAllowed(context) || !(await sandboxFor(services, thread.place)))
      throw new ToolError("Nothing can be run now. Go on by reading.");
    const id = createId("job");
    return {
      text: "It is under way.",
      awaits: { id: AWAITED + id },
      commit: ({ db }) => queueTrials(db, session, base, [{ id, at: sha, command }]),
    };
  },
});

export async function trialOutcome({ services, journal }: SessionContext, id: string): Promise<ToolResult | undefined> {
  const job = await services.store.db.job.findUniqueOrThrow({ where: { id: id.slice(AWAITED.length) } });
  const { state, action, text, exitCode } = job as Job;
  if (state === "done" && action.do === "run")
    return { text: noteRun(journal, action.command, { text, exitCode: exitCode ?? undefined }) };
}
