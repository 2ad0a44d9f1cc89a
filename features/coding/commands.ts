import { z } from "zod";
import { outside } from "../../core/events/exposure.ts";
import { waitFor } from "../../core/journals/step.ts";
import { personOf } from "../../core/people/accounts.ts";
import { namesOf } from "../../core/places/places.ts";
import { HOUR_MS } from "../../core/time.ts";
import { reachesWeb } from "../../policies/runners.ts";
import { awaitedIn } from "../../workers/agent/moves.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { type Act, free, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { numbered, page } from "../../workers/tools/page.ts";
import { endJob, isOnline, type Job, listRunners } from "../runners/index.ts";
import { placeOfCheckout } from "./scratch.ts";
import { askRunner, ensureWorkspace, findWorkspace, requireQuiet } from "./workspace.ts";

const MAX_AT_ONCE = 4;

/** Linux takes no longer argument than 128 KB. */
export const argument = z
  .string()
  .min(1)
  .max(30_000)
  .refine((text) => !text.includes("\0"), "It must hold no NUL.");

/** Work in a sandbox takes a writer's rights, but changes nothing outside, so no doubt about it calls for an Approval. */
export const inSandbox = <Shape extends z.ZodRawShape>(shape: Shape) => ({
  radius: "write" as const,
  whenExposed: free,
  staysInSandbox: true,
  target: placeOfCheckout,
  args: z.object(shape).transform((args) => ({ ...args, confidence: 1 })),
});

/** In a folder of the asker's own, a change takes effect at once. */
export const unlessInFolder = async (_: unknown, __: unknown, context: SessionContext): Promise<Act> =>
  (await findWorkspace(context))?.folder ? "words" : "free";

const id = z.string().describe("Such as job_0123456789abc.");

async function findJob({ services, session }: SessionContext, id: string): Promise<Job> {
  const job = await services.store.db.job.findFirst({ where: { id, workspaceId: session.id } });
  if (!job) throw new ToolError(`You have no command ${id}.`);
  return job as Job;
}

export const commandTools = [
  tool({
    name: "run_command",
    doing: "Running a command",
    ...inSandbox({
      command: argument,
      background: z.boolean().optional().describe("Return at once, as for a server."),
    }),
    description:
      "Runs a bash command (with pipefail) at the top of your checkout, in a sandbox, and waits for it to end. Each starts afresh, and only files last.",
    whenExposed: unlessInFolder,
    async show({ command }, place, context) {
      const { folder, runner } = (await findWorkspace(context)) ?? {};
      const where = folder ? `the folder ${folder} on ${runner}, where changes last` : `a sandbox, for ${place.name}`;
      return `Run in ${where}:\n${command}`;
    },
    run({ command, background }, context) {
      if (awaitedIn(context.journal.run).filter((open) => open.background).length >= MAX_AT_ONCE)
        throw new ToolError(`${MAX_AT_ONCE} commands are running already. Wait for one, or stop one.`);
      const { services, thread, journal } = context;
      if (reachesWeb(services.live.policy.runners, namesOf(thread.place))) journal.expose(outside("web"));
      return askRunner(context, { do: "run", command }, background);
    },
  }),

  tool({
    name: "check_command",
    isRare: true,
    doing: "Running a command",
    description: "Shows what a running command has printed so far, or with `wait` sleeps until it ends.",
    args: z.object({ id, wait: z.boolean().optional() }),
    async run({ id, wait }, context) {
      const { state, text } = await findJob(context, id);
      const isAwaited = awaitedIn(context.journal.run).some((open) => open.id === id);
      if (state === "done") return isAwaited ? "It has just ended. Its result follows." : text;
      if (wait) return { text: "Waiting.", next: waitFor("outcome", HOUR_MS) };
      return text ? `It is still running. The end of its output so far:\n${text}` : "It has printed nothing yet.";
    },
  }),

  tool({
    name: "stop_command",
    isRare: true,
    description: "Stops a running command.",
    args: z.object({ id }),
    async run({ id }, context) {
      const job = await findJob(context, id);
      if (job.state === "done") return "It has ended already.";
      return {
        text: "It is being stopped.",
        next: waitFor("outcome", HOUR_MS),
        async commit(tx) {
          await tx.db.job.update({ where: { id }, data: { stopWanted: true } });
          if (job.state === "queued") await endJob(tx, job, { text: "It was stopped before it began." });
        },
      };
    },
  }),

  tool({
    name: "open_folder",
    isRare: true,
    ...inSandbox({ name: z.string() }),
    whenExposed: () => "words",
    needsAsker: true,
    isUsable: ({ thread }) => thread.place.owner !== null,
    description:
      "Moves your commands and edits to a named folder on the asker's own machine, where they take effect at once.",
    async run({ name }, context) {
      const { services, session, thread } = context;
      const { accounts } = await personOf(services.store.db, thread.place.owner ?? "");
      const isOwn = (actor: string | null) => accounts.includes(actor ?? "");
      const mayOpen = [session.requester, ...session.steerers].every(isOwn);
      const runners = (await listRunners(services.store.db)).filter(
        (each) => mayOpen && isOwn(each.owner) && isOnline(each),
      );
      const runner = runners.find(({ folders }) => folders.includes(name));
      const known =
        runners.flatMap(({ folders }) => folders).join(", ") || "none. `heddle runner --folder NAME=PATH` shows one";
      if (!runner) throw new ToolError(`No Runner of the asker's has a folder "${name}". They have: ${known}.`);
      const { id } = await ensureWorkspace(context);
      await requireQuiet(context);
      return {
        text: `You now work in ${name}, on ${runner.name}. Its .git is read-only.`,
        commit: ({ db }) => db.workspace.update({ where: { id }, data: { folder: name, runner: runner.name } }),
      };
    },
  }),
];

export async function jobOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const job = await findJob(context, id);
  const { action, text } = job;
  const isBackground = awaitedIn(context.journal.run).some((open) => open.id === id && open.background);
  if (job.state !== "done") return;
  if (action.do !== "view" || job.exitCode !== 0) return { text: isBackground ? `${id} has ended. ${text}` : text };
  return { text: text ? page(context, numbered(text), action.from, action.to) : "It is empty." };
}
