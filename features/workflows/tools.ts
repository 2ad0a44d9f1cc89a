import { z } from "zod";
import { askedOf } from "../../core/events/inbox.ts";
import { idsOf } from "../../core/ids.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { handOver } from "../../workers/feature/feature.ts";
import { free, tool } from "../../workers/feature/session-tool.ts";
import { prepareRun } from "./start.ts";

const MAX_SHOWN_LENGTH = 20_000;

export const workflowTools = [
  tool({
    name: "give_verdict",
    radius: "reply",
    whenExposed: free,
    isLent: ({ session }) => session.kind === "verdict",
    description: "Passes or fails the work that you were given to judge, and ends your own.",
    args: z.object({
      reasons: z
        .string()
        .trim()
        .min(1)
        .max(10_000)
        .describe("What you checked. For a fail, each fault and where it is."),
      verdict: z.enum(["pass", "fail"]),
    }),
    run: ({ verdict, reasons }, { session: { id } }) => ({
      text: "Handed in.",
      next: { do: "end" },
      commit: ({ db }) => db.stage.update({ where: { id }, data: { isCleared: verdict === "pass", report: reasons } }),
    }),
  }),

  tool({
    name: "pass_stage",
    radius: "reply",
    alwaysAsks: true,
    isUsable: ({ session }) => session.kind === "run",
    description: "Lets a workflow go on past a stage that a person must approve.",
    args: z.object({ stage: z.string() }),
    async show({ stage: id }, _, { services: { store, redact } }) {
      const { name, role, report, run } = await store.db.stage.findUniqueOrThrow({
        where: { id },
        include: { run: true },
      });
      const patch = Buffer.from((await store.db.workspace.findUnique({ where: { id } }))?.patch ?? []).toString();
      const heading = `Go on with ${run.workflow}, past its stage "${name}". To have it changed, say how. ${role} reports:`;
      return redact(paragraphs(heading, clip(report, MAX_SHOWN_LENGTH), clip(patch, MAX_SHOWN_LENGTH)));
    },
    run: ({ stage: id }) => ({
      text: "Approved.",
      commit: ({ db }) => db.stage.update({ where: { id }, data: { state: "passed" } }),
    }),
  }),

  tool({
    name: "start_workflow",
    radius: "reply",
    whenExposed: free,
    needsAsker: true,
    description: "Runs a workflow in this Thread now, and ends your work. It reports for itself.",
    args: z.object({ name: z.string(), brief: z.string().trim().min(1).max(10_000) }),
    async run({ name, brief }, { services, session, thread }) {
      const start = await prepareRun(services, services.store.db, name, thread);
      const { id: own, eventId, requester, trust } = session;
      return {
        text: "Started.",
        next: { do: "end" },
        async commit(tx) {
          const eventIds = idsOf(await askedOf(tx.db, own));
          const work = { eventId, requester, trust, comesOf: own };
          const id = await start(tx, { ...work, brief, eventIds, mayOwn: thread.kind !== "chat" });
          await handOver(tx, services, own, id);
        },
      };
    },
  }),
];
