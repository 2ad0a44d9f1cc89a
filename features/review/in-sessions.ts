import type { Prisma } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { askedOf, giveToSession, markRead, unreadFollowUps, unreadItems } from "../../core/events/inbox.ts";
import type { Repository } from "../../core/forge/repository.ts";
import { createId } from "../../core/ids.ts";
import { pin, pinned, storedPin } from "../../core/journals/pins.ts";
import { isLive, LIVE } from "../../core/sessions/sessions.ts";
import { startSession } from "../../core/sessions/start.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import type { Scope } from "../../workers/tools/reading.ts";
import type { Task } from "./plan.ts";
import type { Executor } from "./review.ts";
import type { Outcome } from "./submit.ts";
import { runnersSandbox } from "./trials/on-runners.ts";

/** The first Step of a Session that does one part of a review. */
export type Assignment = Task & Scope;

/** Children or a Runner are at work. The last of them to end wakes the review, which then runs again from its start. */
export class Unfinished extends Error {}

export const assignmentOf = ({ journal }: SessionContext) => pinned<Assignment>(journal.steps, "assignment");

/** Values are kept in the review's journal, and each task is a child Session. */
export function sessionExecutor(context: SessionContext, repository: Repository): Executor {
  const { services, session, journal } = context;
  const { db } = services.store;

  async function once<Value>(
    name: string,
    make: () => Promise<Value>,
    together?: (tx: Tx, value: Value) => Promise<void>,
  ) {
    const known = pinned<Value>(journal.run, name);
    if (known !== undefined) return known;
    const value = await make();
    journal.add(pin(name, value));
    await journal.commit(async (tx) => together?.(tx, value));
    return value;
  }

  async function start(tx: Tx, id: string, assignment: Assignment): Promise<void> {
    const role = assignment.role === context.role.name ? context.role : services.live.roles.get(assignment.role);
    if (!role) return;
    const brief = role.name === "verifier" ? "Check the findings." : session.brief;
    await startSession(tx, { childOf: session.id, kind: "review_part", id, role, brief });
    const data = pin("assignment", assignment) as Prisma.InputJsonObject;
    await tx.db.step.createMany({ data: { journalId: id, index: 0, data } });
    if (!session.requester || role.name === "verifier") return;
    for (const asked of await askedOf(tx.db, session.id))
      await giveToSession(tx, id, { eventId: asked.id, kind: "request" });
  }

  return {
    repository,
    once,
    sandbox: runnersSandbox(context, new Unfinished()),
    async run(name, scope, tasks) {
      const ids = await once(
        name,
        async () => tasks.map(() => createId("session")),
        async (tx, made) => {
          const requests = (await unreadItems(tx.db, session.id)).filter(({ kind }) => kind === "request");
          await markRead(tx.db, requests, session.id);
          for (const [index, { role, text }] of tasks.entries())
            await start(tx, made[index] ?? "", { role, text, ...scope });
        },
      );
      const children = await db.session.findMany({ where: { id: { in: ids } } });
      if (children.some(isLive)) throw new Unfinished();
      return Promise.all(
        ids.map(async (id, index) => {
          const child = children.find((each) => each.id === id);
          const reason = child ? "it was stopped" : `there is no Role "${tasks[index]?.role}"`;
          return (await storedPin<Outcome>(db, id, "outcome")) ?? { failure: { reason } };
        }),
      );
    },
  };
}

/** What people say to a review goes to those who are reading. Once they are done, it is left for the Router. */
export async function passOnFollowUps({ services, session, journal }: SessionContext): Promise<void> {
  const items = await unreadFollowUps(services.store.db, session.id);
  if (items.length === 0) return;
  await journal.commit(async (tx) => {
    const id = { in: pinned<string[]>(journal.run, "reading") ?? [] };
    const readers = await tx.db.session.findMany({ where: { id, state: { in: LIVE } } });
    if (readers.length > 0) await markRead(tx.db, items, session.id);
    for (const reader of readers) {
      for (const { eventId } of items) await giveToSession(tx, reader.id, { eventId, kind: "follow_up" });
    }
  });
}
