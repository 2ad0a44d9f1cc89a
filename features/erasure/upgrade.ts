import type { Db } from "../../core/database/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import { keepingCodes } from "../../core/events/pasted.ts";
import { idsOf } from "../../core/ids.ts";
import type { Step } from "../../core/journals/step.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { ERASED, oneLine } from "../../core/text.ts";
import { OPENING_LENGTH } from "../../core/threads/threads.ts";
import { dropPlan, OPEN_PLANS } from "../tasks/index.ts";
import { among, eraseInRows, type Table, WORDED } from "./columns.ts";
import { stepsOf } from "./journal.ts";
import type { Order } from "./orders.ts";
import { naming, workSince } from "./search.ts";
import { cutOut, keysOf, tokensOf } from "./tokens.ts";
import { distinct } from "./trail.ts";

/** Rows, or of Steps whole journals. */
const BATCH: Partial<Record<Table, number>> = { Step: 10, Artifact: 5 };
const USUAL_BATCH = 200;

/** Masks the credentials in data from before they were masked on their way in. */
export async function maskStored({ store: { db }, redact }: Services, lease: Lease): Promise<void> {
  const mask = keepingCodes(redact);
  // A title was cut from its first message, perhaps in the middle of a token.
  for (let after = "", more = true; more; lease.progressed()) {
    const rows = await db.$queryRaw<{ id: string; title: string; text: string | null }[]>`
      SELECT id, title, (SELECT left(text, 10000) FROM "Event" WHERE "threadId" = thread.id ORDER BY "sentAt", seq LIMIT 1) AS text
      FROM "Thread" thread WHERE id > ${after} AND number IS NULL ORDER BY id LIMIT ${USUAL_BATCH}`;
    for (const { id, title, text } of rows) {
      if (text && title === oneLine(text, OPENING_LENGTH) && mask(text) !== text)
        await db.thread.update({ where: { id }, data: { title: oneLine(mask(text), OPENING_LENGTH) } });
    }
    [after, more] = [rows.at(-1)?.id ?? "", rows.length > 0];
  }
  // An Approval is for one exact action, whose words came from a model and so were redacted.
  for (const table of (Object.keys(WORDED) as Table[]).filter((each) => each !== "Approval")) {
    const [key] = WORDED[table];
    const [from, column] = [Prisma.raw(`"${table}"`), Prisma.raw(`"${key}"`)];
    for (let after = "", more = true; more; lease.progressed()) {
      lease.signal.throwIfAborted();
      const rows = await db.$queryRaw<{ name: string }[]>`
        SELECT DISTINCT ${column} AS name FROM ${from} WHERE ${column} > ${after} ORDER BY 1 LIMIT ${BATCH[table] ?? USUAL_BATCH}`;
      const names = rows.map(({ name }) => name);
      await eraseInRows(db, table, among(key, names), async (text) => mask(text));
      [after, more] = [names.at(-1) ?? "", names.length > 0];
    }
  }
}

/** A forgotten Memory's row is gone, but the journals that kept or were shown it still tell what it said. */
function textsIn(steps: Step[], id: string): { texts: string[]; wasKeptHere: boolean } {
  const card = new RegExp(`^- ${id}(?: \\(.*?\\)|, .*?): (.+?)(?: https?://\\S+)?$`, "gm");
  const shown = steps.flatMap((step) =>
    "text" in step ? Array.from(step.text.matchAll(card), ([, text = ""]) => text) : [],
  );
  const callIds = steps.flatMap((step) =>
    step.kind === "result" && step.text.startsWith(`Kept as ${id}`) ? step.callId : [],
  );
  const calls = steps.flatMap((step) => (step.kind === "answer" ? step.answer.calls : []));
  const kept = calls.filter((call) => call.name === "remember" && callIds.includes(call.id));
  const texts = kept.map(({ args }) => (JSON.parse(args) as { text: string }).text);
  return { texts: [...texts, ...shown], wasKeptHere: kept.length > 0 };
}

async function forgottenMemories(db: Db, hidden: string[]) {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT record ->> 'subject' AS id
    FROM (SELECT record FROM "AuditEntry" UNION ALL SELECT entry FROM "UnsealedAudit") AS entries
    WHERE record ->> 'action' = 'memory' AND record ->> 'outcome' = 'forgotten'`;
  const memories = rows.map(({ id }) => ({ id, texts: [] as string[], eventIds: [] as string[] }));
  const work = await workSince(db, new Date(0));
  for (const journalId of await naming(db, work, idsOf(memories))) {
    const steps = await stepsOf(db, journalId);
    for (const memory of memories) {
      const { texts, wasKeptHere } = textsIn(steps, memory.id);
      memory.texts = distinct(memory.texts, texts);
      const where = { readBy: journalId, eventId: { in: hidden } };
      if (wasKeptHere) memory.eventIds.push(...(await db.inboxItem.findMany({ where })).map(({ eventId }) => eventId));
    }
  }
  return memories.filter(({ texts }) => texts.length > 0);
}

/** `work` is what its Thread's tasks, plans and Schedules say. */
type Hidden = { id: string; text: string; isOwn: boolean; receivedAt: Date; work: string };

/** With no word of what its Memory said, a message stands for it. What it asked to have done was no part of that. */
function guessFrom({ text, work }: Hidden, forgotten: ReadonlySet<string>): string {
  const [tokens, used] = [tokensOf(text), new Set(keysOf(work).filter((key) => !forgotten.has(key)))];
  return cutOut(text, tokens, new Set(tokens.filter(({ key = "" }) => used.has(key))));
}

/** Lists what was forgotten or deleted while that only hid it, as Erasures whose ids begin with the lease's. */
export async function listHidden({ store: { db } }: Services, lease: Lease): Promise<void> {
  const hidden = await db.$queryRaw<Hidden[]>`
    SELECT id, text, "actorKind" = 'self' AS "isOwn", "receivedAt", concat_ws(' ',
      (SELECT string_agg(concat(title, ' ', brief), ' ') FROM "Task" WHERE "threadId" = event."threadId"),
      (SELECT string_agg(title, ' ') FROM "Plan" WHERE "threadId" = event."threadId"),
      (SELECT string_agg(text, ' ') FROM "Schedule" WHERE "threadId" = event."threadId" AND "nextAt" IS NOT NULL)) AS work
    FROM "HiddenSource" JOIN "Event" event ON id = "sourceId" WHERE "erasedAt" IS NULL AND text <> ''`;
  const memories = await forgottenMemories(db, idsOf(hidden));
  const deletions = await db.event.findMany({ where: { kind: "deletion", erasedAt: null }, select: { id: true } });

  await lease.transaction(async (tx) => {
    let count = 0;
    const order = (fields: Order) => tx.db.erasure.createMany({ data: { id: `${lease.id}_${++count}`, ...fields } });
    for (const { id, texts, eventIds } of memories) {
      const times = hidden.filter((event) => eventIds.includes(event.id)).map(({ receivedAt }) => +receivedAt);
      const since = new Date(eventIds.length > 0 ? Math.min(...times) : 0);
      await order({ kind: "memory", texts, markers: [id], eventIds, since });
    }
    const forgotten = new Set(memories.flatMap(({ texts }) => texts.flatMap(keysOf)));
    for (const event of hidden) {
      const { id, isOwn, receivedAt } = event;
      if (isOwn) await tx.db.event.update({ where: { id }, data: { text: ERASED, erasedAt: new Date() } });
      else if (!memories.some(({ eventIds }) => eventIds.includes(id)))
        await order({ kind: "memory", texts: [guessFrom(event, forgotten)], eventIds: [id], since: receivedAt });
    }
    for (const { id } of deletions) await order({ kind: "deletion", eventIds: [id] });
    // Forgetting deleted a plan's tasks, and left it under way for ever.
    for (const { id } of await tx.db.plan.findMany({ where: { state: { in: OPEN_PLANS }, tasks: { none: {} } } }))
      await dropPlan(tx, id, "Heddle");
    await tx.db.erasure.update({ where: { id: lease.id }, data: { isBegun: true } });
  });
}
