import type { Db } from "../../core/database/client.ts";
import { react } from "../../core/effects/effects.ts";
import { anId, NOTHING } from "../../core/events/commands.ts";
import { isLive, steerSession, subscribe } from "../../core/sessions/sessions.ts";
import { paragraphs } from "../../core/text.ts";
import { type Thread, threadName } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { needsCheckout } from "../../policies/workflow.ts";
import { type Admitted, authorityOf } from "../../workers/feature/admitted.ts";
import { type Command, mention, mutedNotice } from "../../workers/feature/command.ts";
import { prepareRun } from "./start.ts";
import { getWorkflow, listWorkflows } from "./workflows.ts";

/** The latest that was offered here. One for a branch is taken up in the issue that offers it, or by its id in any. */
async function offerHere({ tx: { db }, thread }: Admitted, given?: string) {
  const id = given ?? (await offerOpenedAs(db, thread));
  const offered = await db.attempt.findMany({
    where: { id, placeId: thread.placeId, offeredAt: { not: null } },
    orderBy: { createdAt: "desc" },
    take: 200,
  });
  const here = { id: { in: [thread.id, thread.parentId ?? thread.id] } };
  const session = await db.session.findFirst({
    where: {
      id: { in: offered.map((attempt) => attempt.id) },
      thread: id && thread.kind === "issue" ? { OR: [here, { number: null }] } : here,
    },
    orderBy: { createdAt: "desc" },
    include: { thread: true },
  });
  if (!session) throw new Refusal("not_found", "I have offered no fix here.");
  return session;
}

/** The attempt that opened this issue, to offer its fix. */
async function offerOpenedAs(db: Db, { placeId, url }: Thread): Promise<string | undefined> {
  const [attempt] = await db.read<{ id: string }>`
    SELECT attempt.id FROM "Attempt" attempt JOIN "Effect" ON "journalId" = attempt.id
    WHERE "placeId" = ${placeId} AND content->>'kind' = 'issue' AND sent->0->>'url' = ${url}`;
  return attempt?.id;
}

export const workflowCommands: Record<string, Command> = {
  workflows: {
    help: "{workflows}: what {run workflow NAME} can run",
    async run(admitted) {
      const lines = (await listWorkflows(admitted.tx.db)).map(
        ({ name, description }) => `- \`${name}\`: ${description}`,
      );
      return paragraphs(
        lines.join("\n"),
        `Say \`${mention(admitted)} run workflow NAME\`, and after it anything that it should know.`,
      );
    },
  },

  "run workflow": {
    follows: [/^(`?[\w-]+.*)$/s],
    async run(admitted, argument = "") {
      const { services, tx, thread, event } = admitted;
      if (admitted.muted) return mutedNotice(admitted);
      const [, name = "", words] = /^`?([\w-]+)`?[\s:,.]*(.*)$/s.exec(argument) ?? [];
      const start = await prepareRun(services, tx.db, name, thread);
      const workflow = await getWorkflow(tx.db, name);
      // Release notes, say, may be asked for on an issue that calls for something else.
      const task = needsCheckout(workflow) ? `Do what ${threadName(thread)} calls for.` : workflow.description;
      const brief = words ? `${task} The asker adds: ${words}` : task;
      await start(tx, { ...authorityOf(admitted), brief, eventIds: [event.id], mayOwn: thread.kind !== "chat" });
      await react(tx, thread, event);
    },
  },

  "take up": {
    follows: [NOTHING, anId("ses")],
    async run(admitted, given) {
      const { tx, thread, event } = admitted;
      const { db } = tx;
      if (admitted.muted) return mutedNotice(admitted);
      const session = await offerHere(admitted, given?.toLowerCase());
      const { id, thread: own, state } = session;
      if (isLive(session)) return "I am at work on that fix.";
      // One that could not be published for its first taker is still there for the next.
      const isFresh =
        (await db.attempt.updateMany({ where: { id, takenAt: null }, data: { takenAt: new Date() } })).count > 0;
      if (!isFresh && state !== "failed") return "That fix has been taken up already.";
      if (!own.number) {
        await db.session.update({ where: { id }, data: { threadId: thread.id } });
        await subscribe(db, id, thread.id, false);
      }
      // Only what is said from now on is news to whoever follows the pull request.
      await db.workspace.updateMany({ where: { id }, data: { createdAt: new Date() } });
      await steerSession(tx, id, authorityOf(admitted));
      tx.wake("session", id);
      await react(tx, thread, event);
    },
  },
};
