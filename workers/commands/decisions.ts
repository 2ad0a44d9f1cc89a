import type { Choice } from "../../core/approvals/approvals.ts";
import { cardNamed, numberedCards, shownApprovals } from "../../core/approvals/cards.ts";
import type { Db } from "../../core/database/client.ts";
import { react } from "../../core/effects/effects.ts";
import { A_NUMBER, anId, parseCommand } from "../../core/events/commands.ts";
import type { Event } from "../../core/events/event.ts";
import { decideApproval } from "../../core/rights/decide-approval.ts";
import { codeSpan, oneLine, paragraphs } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Admitted, deciderOf } from "../feature/admitted.ts";
import { type Command, type Handler, mention } from "../feature/command.ts";

const FLAT = /^[`.!]*$/;

async function onlyWaiting(admitted: Admitted): Promise<string> {
  const { tx, event } = admitted;
  const [first, ...more] = await shownApprovals(tx.db, event);
  if (!first) throw new Refusal("not_found", "Nothing waits for an Approval here.");
  if (more.length === 0) return first;
  const waiting = await tx.db.approval.findMany({
    where: { id: { in: [first, ...more] } },
    orderBy: { createdAt: "asc" },
  });
  const numbers = await numberedCards(tx.db, admitted.thread.id, "apr_");
  const choices = waiting.map(
    ({ id, shown }) =>
      `- ${codeSpan(oneLine(shown, 80))}: \`${mention(admitted)} ${event.command} ${numbers.get(id) ?? id}\``,
  );
  throw new Refusal("conflict", paragraphs("Several Approvals wait here, so say which:", choices.join("\n")));
}

/** The card is edited to show the outcome, so a reaction is reply enough. */
const deciding =
  (choice: Choice): Handler =>
  async (admitted, given) => {
    const { tx, thread, event } = admitted;
    const id = await (given ? cardNamed(tx.db, thread.id, "apr_", given) : onlyWaiting(admitted));
    await decideApproval(tx, admitted.services, id, choice, deciderOf(admitted));
    if (choice === "always") return "Approved. The policy now allows this there, so I will not ask again.";
    await react(tx, thread, event);
  };

export const decisionCommands: Record<string, Command> = {
  approve: { follows: [FLAT, A_NUMBER, anId("apr")], run: deciding("approve") },

  always: { follows: [/^allow[`.!]*$/i, A_NUMBER, anId("apr")], run: deciding("always") },

  deny: { follows: [FLAT, A_NUMBER, anId("apr")], run: deciding("deny") },
};

const VERDICTS = { approve: [FLAT, A_NUMBER], deny: [FLAT, A_NUMBER] };

/** Under an open card, the one word "approve" or "deny" is a command, though it does not mention Heddle. */
export async function withVerdict(db: Db, event: Event): Promise<Event> {
  const command = event.kind === "message" && !event.addressed ? parseCommand(VERDICTS, event.text) : undefined;
  if (!command) return event;
  if ((await shownApprovals(db, event)).length === 0) return event;
  const details = { ...event.details, argument: command.argument };
  return { ...event, addressed: true, command: command.name, details };
}
