import { cardNamed, numberedCards, openCards } from "../../core/approvals/cards.ts";
import { react } from "../../core/effects/effects.ts";
import { A_NUMBER, anId } from "../../core/events/commands.ts";
import { codeSpan, oneLine, paragraphs } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Admitted, deciderOf } from "../../workers/feature/admitted.ts";
import { type Command, mention } from "../../workers/feature/command.ts";
import { answerDoubt } from "./doubts.ts";

/** The one doubt whose card the Event's author could have read. `after` follows its number, where they must give that. */
async function onlyOpen(admitted: Admitted, verb: string, after = ""): Promise<string> {
  const { tx, thread, event } = admitted;
  const slots = await openCards(tx.db, thread.id, "dbt_", event.sentAt);
  const doubts = await tx.db.doubt.findMany({ where: { id: { in: slots.map((slot) => slot.replace(/:.*/, "")) } } });
  if (!doubts[0]) throw new Refusal("not_found", "Nothing waits for a ruling here.");
  if (doubts.length === 1) return doubts[0].id;
  const numbers = await numberedCards(tx.db, thread.id, "dbt_");
  const choices = doubts.map(
    ({ id, question }) =>
      `- ${codeSpan(oneLine(question, 80))}: \`${mention(admitted)} ${verb} ${numbers.get(id) ?? id}${after}\``,
  );
  throw new Refusal(
    "conflict",
    paragraphs("Several questions wait for a ruling here, so say which:", choices.join("\n")),
  );
}

async function rule(admitted: Admitted, given: string, ruling?: string): Promise<undefined> {
  const id = await cardNamed(admitted.tx.db, admitted.thread.id, "dbt_", given);
  await answerDoubt(admitted.tx, id, ruling, deciderOf(admitted));
  await react(admitted.tx, admitted.thread, admitted.event);
}

export const commands: Record<string, Command> = {
  ruling: {
    follows: [/^:\s*(.+)$/s],
    run: async (admitted, ruling) => rule(admitted, await onlyOpen(admitted, "answer", ": …"), ruling),
  },
  answer: {
    follows: [/^(dbt_[a-z\d]{13}\b.+)$/is, /^(\d{1,4}:\s*\S.*)$/s],
    run(admitted, argument = "") {
      const [, id = "", ruling] = /^(\w+)[\s:,]*(.*)$/s.exec(argument) ?? [];
      return rule(admitted, id, ruling || undefined);
    },
  },
  pass: {
    follows: [/^it on[`.!]*$/i, A_NUMBER, anId("dbt")],
    mayBeAnswer: ({ details }) => !details.argument,
    run: async (admitted, id) => rule(admitted, id ?? (await onlyOpen(admitted, "pass"))),
  },
};
