import { z } from "zod";
import { say } from "../../core/effects/effects.ts";
import { type OnStored } from "../../core/events/intake.ts";
import { createId } from "../../core/ids.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import { waitFor } from "../../core/journals/step.ts";
import { subscribe } from "../../core/sessions/sessions.ts";
import { codeSpan, counted } from "../../core/text.ts";
import { type Thread, threadName } from "../../core/threads/threads.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { number, repo, threadIn } from "../../workers/tools/context.ts";
import { KINDS, lookFor, type News, type Wait } from "./look.ts";

const TOLD = "waited for";

type Pinned = Wait & { days: number };

const WHEN = {
  merge: "is merged or closed",
  review: "has a review",
  approval: "is approved",
  ci: "has a result from CI",
  release: "is released",
};

export const waitTool = tool({
  name: "wait",
  needsAsker: true,
  description:
    "Sleeps at no cost. With `for`, until that has happened, at once if it already has, and tells the asker so. " +
    "Otherwise for `minutes`, or until the asker writes or CI ends in a Thread that you follow.",
  args: z
    .object({
      for: z.enum(KINDS).optional().describe("`merge` also ends when an issue or a pull request is closed."),
      number: number.optional().describe("Default: this Thread's."),
      ref: z
        .string()
        .trim()
        .max(100)
        .optional()
        .describe("For `ci`, a branch. For `release`, a tag. Default: the next."),
      repo,
      days: z.number().positive().max(180).default(60).describe("When to give up on `for`."),
      minutes: z.number().positive().max(1440).optional(),
    })
    .refine((given) => given.for ?? given.minutes, "Give `for` or `minutes`."),
  async run({ minutes = 0, days, ...given }, context) {
    if (!given.for) return { text: "Waiting.", next: waitFor("event", minutes * MINUTE_MS) };
    const { services, session, journal, origin, thread: home } = context;
    const isOnItem = given.for !== "release" && !(given.for === "ci" && given.ref && !given.number);
    const number = isOnItem ? (given.number ?? home.number ?? undefined) : undefined;
    if (isOnItem && !number) throw new ToolError("Give the `number` of the issue or pull request.");
    const thread = await threadIn(context, { repo: given.repo, number });
    const told = journal.run.flatMap((step) =>
      step.kind === "pin" && step.name === TOLD ? (step.value as string) : [],
    );
    // A release that came out while the request was being read has not been missed.
    const asked = told.length === 0 && (await services.store.db.event.findUnique({ where: { id: session.eventId } }));
    const since = asked && given.for === "release" ? Number(asked.sentAt) : Math.floor(Date.now() / 1000) * 1000;
    const wait: Pinned = { for: given.for, repo: thread.place.name, number, ref: given.ref, since, told, days };
    const news = await lookFor(context, wait);
    if (news) return tell(context, news);

    const id = createId("wait");
    journal.add(pin(id, wait));
    const text = `I will go on when ${subjectOf(wait, thread)} ${WHEN[wait.for]}. I wait for up to ${counted(days, "day")}.`;
    return {
      text: "Waiting, and the asker has been told so.",
      awaits: { id, everyMs: Math.min(wait.for === "ci" ? 10 * MINUTE_MS : HOUR_MS, days * DAY_MS) },
      async commit(tx) {
        await subscribe(tx.db, session.id, thread.id, false);
        // Weeks of the asker's remarks to others here would each be a follow-up, and cost a call of the model.
        await tx.db.subscription.updateMany({ where: { sessionId: session.id }, data: { mayOwn: false } });
        await say(tx, origin, {
          kind: "message",
          text,
          buttons: [{ label: "Stop waiting", command: `stop ${session.id}`, words: "stop" }],
        });
      },
    };
  },
});

function subjectOf({ number, ref }: Wait, thread: Thread): string {
  if (number) return thread.url ? `[${threadName(thread)}](${thread.url})` : threadName(thread);
  return `${ref ? codeSpan(ref) : "the next version"} of ${threadName(thread)}`;
}

function tell({ journal }: SessionContext, { text, key = "" }: News): ToolResult {
  journal.add(pin(TOLD, key));
  return { text };
}

export async function waitOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const wait = pinned<Pinned>(context.journal.run, id);
  if (!wait) throw new Error(`There is no ${id}`);
  const news = await lookFor(context, wait);
  if (news) return tell(context, news);
  if (Date.now() >= wait.since + wait.days * DAY_MS)
    return {
      text: `It has not happened in ${counted(wait.days, "day")}, and you are waiting no longer. Tell the asker.`,
    };
}

/** Those that wait look again, which takes no model. On storing, since what Heddle did itself is never admitted. */
export const wakeWaiting: OnStored = async ({ db, wake }, events) => {
  const ids = events.flatMap(({ eventId, kind }) =>
    ["closed", "review", "release", "ci"].includes(kind) ? eventId : [],
  );
  if (ids.length === 0) return;
  const waiting = await db.read<{ id: string }>`
    SELECT DISTINCT session.id FROM "Session" session
    JOIN "Subscription" ON "sessionId" = session.id JOIN "Thread" thread ON thread.id = "Subscription"."threadId"
    JOIN "Event" event ON event."placeId" = thread."placeId" AND (event."threadId" = thread.id OR thread.kind = 'repository')
    WHERE state IN ('running', 'waiting') AND NOT "mayOwn" AND event.id = ANY(${ids})`;
  for (const { id } of waiting) wake("session", id);
};
