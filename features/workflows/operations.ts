import { z } from "zod";
import { clip, oneLine } from "../../core/text.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { query } from "../../workers/feature/operation.ts";
import { labelThreads } from "../../workers/operations/labels.ts";
import { firstRows, more } from "../../workers/operations/paging.ts";
import { pick } from "../../workers/operations/reading.ts";
import { countAttempts } from "./counts.ts";
import { listRuns, statusOfStages } from "./runs.ts";
import { listWorkflows } from "./workflows.ts";

const COUNTED_DAYS = 30;

export const workflowOperations = {
  board: query(
    { needs: "viewer", input: z.object({ more }) },
    async ({ services: { store, redact }, caller: { reach, placeIds } }, { more }) => {
      const [{ rows: runs, cut }, workflows, attempts] = await Promise.all([
        firstRows(20, more, (limit) => listRuns(store.db, { reach, limit })),
        listWorkflows(store.db),
        countAttempts(store.db, fromNow(-COUNTED_DAYS * DAY_MS), placeIds),
      ]);
      const sessions = runs.map(({ session }) => session);
      const thread = await labelThreads(store.db, sessions);
      return {
        attempts: { ...attempts, days: COUNTED_DAYS },
        cut,
        runs: runs.map((run) => ({
          ...pick(run, "id", "workflow", "createdAt"),
          state: run.session.state,
          brief: oneLine(redact(run.session.brief), 160),
          thread: thread(run.session.threadId),
          stages: statusOfStages(run).map(({ latest, ...stage }) => ({
            ...pick(stage, "name", "role", "gate", "goes"),
            sessionId: latest?.id,
            state: latest?.state,
            finding: latest?.state === "failed" ? clip(redact(latest.finding), 2000) : "",
          })),
        })),
        workflows: workflows.map((workflow) => ({
          ...pick(workflow, "name", "description", "author"),
          stages: workflow.stages.map((stage) => stage.name),
        })),
      };
    },
  ),
};
