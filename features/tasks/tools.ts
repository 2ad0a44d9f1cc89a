import { z } from "zod";
import { keptOf, reachOf } from "../../core/audience/audience.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import { createId } from "../../core/ids.ts";
import { inheritedFrom } from "../../core/sessions/sessions.ts";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { free, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { canRunIn, listWorkflows, workflowFor } from "../workflows/index.ts";
import { dropPlan, getPlan, OPEN_PLANS } from "./plans.ts";
import { assigneeOf, onlyHere, showOpen } from "./show.ts";
import { taskRole, taskRoles } from "./start.ts";
import {
  addTask,
  changeTask,
  closeTask,
  getTask,
  leaveOpen,
  listTasks,
  requireRoom,
  taskTitle,
  UNFINISHED,
} from "./tasks.ts";

const MAX_PLANNED = 12;

const forAsker = { radius: "reply", needsAsker: true } as const;

const owner = z.string().optional().describe('The person who answers for it: "me", or a name as it shows here.');
const priority = z.enum(["high", "normal", "low"]).optional();

const taskArgs = z.object({
  title: taskTitle,
  owner,
  priority,
  role: z
    .string()
    .optional()
    .describe("The Role that is to do it. Leave out both this and `workflow` for a person's task."),
  workflow: z.string().optional(),
  brief: z.string().max(10_000).optional().describe("What that Role or workflow needs to know."),
});

async function actorNamed({ services, session }: SessionContext, name?: string): Promise<string | undefined> {
  if (!name || name === "me") return name ? (session.requester ?? undefined) : undefined;
  const given = { equals: name.replace(/^@/, ""), mode: "insensitive" } as const;
  const event = await services.store.db.event.findFirst({
    where: { thread: { placeId: session.placeId }, actorKind: "person", OR: [{ actorName: given }, { actor: given }] },
    orderBy: { seq: "desc" },
  });
  if (!event)
    throw new ToolError(`Nobody called ${name} has written here. Leave out the owner, and name them in the title.`);
  return event.actor;
}

async function toTask(context: SessionContext, { owner, role, workflow, ...args }: z.infer<typeof taskArgs>) {
  const { services, session, thread } = context;
  if (role && workflow) throw new ToolError("Give a task a Role or a workflow, not both.");
  return {
    ...args,
    title: services.redact(args.title),
    owner: await actorNamed(context, owner),
    role: role ? taskRole(services, thread, role).name : null,
    workflow: workflow ? (await workflowFor(services, services.store.db, workflow, thread)).name : null,
    requester: session.requester ?? "",
    ...(await inheritedFrom(services.store.db, session.id)),
    threadId: thread.id,
    eventId: session.eventId,
    sources: [session.eventId],
    url: thread.url,
  };
}

export const taskTools = [
  tool({
    name: "list_tasks",
    needsAsker: true,
    description: "Lists the open tasks and plans, and the Roles and workflows that can take a task.",
    args: z.object({
      everywhere: z.boolean().optional().describe("Also those of other places that may be read here."),
    }),
    async run({ everywhere }, { services, session, thread, journal }) {
      const { db } = services.store;
      const reach = everywhere ? await reachOf(services, session) : onlyHere(thread.place);
      const listed = (all: { name: string; description: string }[]) =>
        all.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
      const open = await showOpen(db, reach, ({ id }) => ` \`${id}\``);
      journal.expose(open.exposure);
      return paragraphs(
        open.text || "There are no open tasks.",
        `Roles:\n${listed(taskRoles(services, thread))}`,
        `Workflows:\n${listed((await listWorkflows(db)).filter((workflow) => canRunIn(thread, workflow)))}`,
      );
    },
  }),

  tool({
    name: "add_task",
    ...forAsker,
    description:
      "Adds a task to this repository or chat. One with a Role or a workflow is offered, and begins when a person says so.",
    args: taskArgs,
    whenExposed: ({ role, workflow }) => (role || workflow ? "free" : "words"),
    show: ({ title, owner, brief }, place) =>
      paragraphs(`Add a to-do in ${place.name}${owner ? `, for ${owner}` : ""}: ${title}`, brief),
    async run(args, context) {
      const { services, session } = context;
      const task = await toTask(context, args);
      await requireRoom(services.store.db, session.placeId, 1);
      const id = createId("task");
      return {
        text: `Added ${id}.${assigneeOf(task) ? " Its offer is posted for you." : ""}`,
        commit: (tx) => addTask(tx, session, task, id),
      };
    },
  }),

  tool({
    name: "change_task",
    ...forAsker,
    description: "Changes or closes a task of this repository or chat. Closing it stops any work on it.",
    args: z.object({
      id: z.string(),
      title: taskTitle.optional(),
      owner,
      priority,
      close: z.enum(["done", "dropped"]).optional(),
    }),
    async show({ id, ...changes }, _, { services, thread }) {
      const [task] = await listTasks(services.store.db, { id, reach: onlyHere(thread.place), limit: 1 });
      if (!task) throw new ToolError(`There is no task ${id} here.`);
      const lines = (["title", "owner", "priority", "close"] as const).flatMap((what) =>
        changes[what] === undefined ? [] : `${what}: ${changes[what]}`,
      );
      return [`Change the task “${task.title}”`, ...lines].join("\n");
    },
    async run({ id, close, ...args }, context) {
      const { services, session, thread } = context;
      const { state, planId } = await getTask(services.store.db, id, onlyHere(thread.place));
      if (!UNFINISHED.includes(state)) throw new ToolError(`${id} is closed already.`);
      if (planId && args.title)
        throw new ToolError("People begin a plan by its tasks' titles, so those stay as they are.");
      const fields = { ...args, owner: await actorNamed(context, args.owner) };
      return {
        text: "Done.",
        async commit(tx) {
          if (close) await closeTask(tx, id, session.requester ?? "", close);
          await changeTask(tx, id, fields);
          if (args.title)
            await tx.db.task.update({
              where: { id },
              data: { exposure: { push: await exposureOf(tx.db, session.id) } },
            });
          if (planId) tx.wake("task", planId);
        },
      };
    },
  }),

  tool({
    name: "leave_task_open",
    radius: "reply",
    whenExposed: free,
    isLent: async ({ services: { store }, session: { id, parentId, requester } }) =>
      !parentId &&
      requester !== null &&
      (await store.db.task.count({ where: { sessionId: id, isLeftOpen: false, state: { in: UNFINISHED } } })) > 0,
    description:
      "Your work is for a task, which your report closes as done, so that whatever is planned next may begin. If you could not do it, or only part of it, call this before you report.",
    args: z.object({}),
    run: async (_, { services, session }) => {
      const task = await services.store.db.task.findFirst({ where: { sessionId: session.id, isLeftOpen: false } });
      if (!task) return "It stays open already.";
      return {
        text: `It stays open. Report what is left and why, and that ${codeSpan(`begin task: ${task.title}`)} tries again and ${codeSpan(`close task: ${task.title}`)} passes it over.`,
        commit: (tx) => leaveOpen(tx, session.id),
      };
    },
  }),

  tool({
    name: "propose_plan",
    ...forAsker,
    description:
      "Posts a plan of tasks that are done in order in this Thread, and ends your work. Nothing starts until a person begins it.",
    args: z.object({
      title: taskTitle,
      autonomy: z
        .enum(["offer", "start"])
        .describe("offer: ask before each task. start: go on alone, but for checkpoints."),
      tasks: z
        .array(
          taskArgs.extend({ checkpoint: z.boolean().default(false).describe("Wait for a person before this one.") }),
        )
        .min(1)
        .max(MAX_PLANNED),
      replaces: z.string().optional().describe("The id of a plan to drop for this one."),
    }),
    whenExposed: ({ replaces }) => (replaces ? "words" : "free"),
    async run({ title, autonomy, tasks: given, replaces }, context) {
      const { services, session, thread } = context;
      const { db } = services.store;
      const old = replaces ? await getPlan(db, replaces, onlyHere(thread.place)) : undefined;
      await requireRoom(db, session.placeId, given.length);
      const tasks = await Promise.all(
        given.map(async ({ checkpoint, ...task }) => ({ ...(await toTask(context, task)), isCheckpoint: checkpoint })),
      );
      const planId = createId("plan");
      const asked = { threadId: thread.id, eventId: session.eventId, requester: session.requester ?? "" };
      return {
        text: "Posted.",
        next: { do: "end" },
        async commit(tx) {
          if (old && OPEN_PLANS.includes(old.state)) await dropPlan(tx, old.id, asked.requester);
          await tx.db.plan.createMany({
            data: { id: planId, title: services.redact(title), autonomy, ...keptOf(session), ...asked },
          });
          for (const [position, task] of tasks.entries()) await addTask(tx, session, { ...task, planId, position });
          tx.wake("task", planId);
        },
      };
    },
  }),
];
