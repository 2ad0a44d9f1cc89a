import { type Choice, type Decider, decideApproval } from "../../core/approvals/approvals.ts";
import { shownApprovals } from "../../core/approvals/cards.ts";
import { answerDoubt } from "../../core/approvals/doubts.ts";
import { react } from "../../core/effects/effects.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../admission/admitted.ts";
import type { Handler } from "./command.ts";
import { mention } from "./command.ts";

const deciderOf = ({ event, person, trust }: Admitted): Decider => ({
  actor: event.actor,
  accounts: person.accounts,
  isAdmin: trust === "admin",
});

async function onlyWaiting(admitted: Admitted): Promise<string> {
  const { tx, event } = admitted;
  const [first, ...more] = await shownApprovals(tx.db, event);
  if (!first) throw new Refusal("not_found", "Nothing waits for an Approval here.");
  if (more.length === 0) return first;
  const choices = [first, ...more].map((id) => `\`${mention(admitted)} ${event.command} ${id}\``);
  throw new Refusal("conflict", `Several Approvals wait here, so say which: ${choices.join(" or ")}.`);
}

/** The card is edited to show the outcome, so a reaction is reply enough. */
const deciding =
  (choice: Choice): Handler =>
  async (admitted, given) => {
    const { tx, thread, event } = admitted;
    const id = given?.toLowerCase() ?? (await onlyWaiting(admitted));
    const { tool } = await decideApproval(tx, id, choice, deciderOf(admitted));
    if (choice === "always") return `Approved, and the policy now allows \`${tool}\` there.`;
    await react(tx, thread, event);
  };

const answering: Handler = async (admitted, argument = "") => {
  const [, id = "", ruling] = /^(\w+)[\s:,]*(.*)$/s.exec(argument) ?? [];
  await answerDoubt(admitted.tx, id.toLowerCase(), ruling || undefined, deciderOf(admitted));
  await react(admitted.tx, admitted.thread, admitted.event);
  return undefined;
};

export const decisionCommands = {
  approve: deciding("approve"),
  always: deciding("always"),
  deny: deciding("deny"),
  answer: answering,
  pass: answering,
};
