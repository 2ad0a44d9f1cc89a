import { anId } from "../../core/events/commands.ts";
import { findReceipts, type Receipt, receiptOf, showCost } from "../../core/receipts/receipts.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../feature/admitted.ts";
import type { Command } from "../feature/command.ts";

const LATEST = 3;
const MOST = 10;

export const why: Command = {
  follows: [/^$/, anId("evt"), /^<?(https?:\/\/[^\s<>]+)>?$/],
  help: "{why}: why I did or did not answer",
  async run(admitted, idOrLink) {
    const receipts = await (idOrLink ? named(admitted, idOrLink) : latest(admitted));
    if (receipts.length === 0) return "Nothing has happened here yet that I had to decide on.";
    const lines = receipts.slice(-MOST).map((each) => describe(each, admitted.trust === "admin"));
    return {
      text: paragraphs(receipts.length > MOST && `The latest ${MOST} of ${receipts.length}:`, lines.join("\n")),
      exposure: receipts.flatMap(({ result }) => result.exposure ?? []),
    };
  },
};

async function latest({ tx, thread, event }: Admitted): Promise<Receipt[]> {
  const events = await tx.db.event.findMany({
    where: {
      threadId: thread.id,
      seq: { lt: event.seq },
      actorKind: { not: "self" },
      AND: [
        { OR: [{ kind: { in: ["message", "opened", "revision"] } }, { outcome: { not: "ignore" } }] },
        { OR: [{ command: null }, { command: { not: "why" } }] },
      ],
    },
    orderBy: [{ sentAt: "desc" }, { seq: "desc" }],
    take: LATEST,
  });
  return Promise.all(events.reverse().map((each) => receiptOf(tx.db, each)));
}

/** Another Place's receipts are not this Thread's to read, nor even to know of. */
async function named({ tx, thread, services }: Admitted, idOrLink: string): Promise<Receipt[]> {
  const receipts = await findReceipts(tx.db, idOrLink, [...services.channels.values()]).catch((error: unknown) => {
    if (error instanceof Refusal) return [];
    throw error;
  });
  const id = receipts[0]?.event.threadId;
  if (id && (await tx.db.thread.count({ where: { id, placeId: thread.placeId } })) > 0) return receipts;
  throw new Refusal(
    "not_found",
    `I know of no such Event in ${thread.place.name}. An admin can look anywhere with \`heddle explain\`.`,
  );
}

function describe({ event, reason, result, cost }: Receipt, isAdmin: boolean): string {
  const what = `${event.kind === "opened" ? "opening post" : event.kind} of ${showTime(event.sentAt)}`;
  return [
    `- The ${event.url ? `[${what}](${event.url})` : what}: ${reason}`,
    result.why && oneLine(result.why, 400),
    isAdmin && cost.calls > 0 && `That took ${showCost(cost)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
