import { react } from "../../core/effects/effects.ts";
import { anId } from "../../core/events/commands.ts";
import { deciderOf } from "../../workers/feature/admitted.ts";
import type { Command, Handler } from "../../workers/feature/command.ts";
import { answerDoubt } from "./doubts.ts";

const answering: Handler = async (admitted, argument = "") => {
  const [, id = "", ruling] = /^(\w+)[\s:,]*(.*)$/s.exec(argument) ?? [];
  await answerDoubt(admitted.tx, id.toLowerCase(), ruling || undefined, deciderOf(admitted));
  await react(admitted.tx, admitted.thread, admitted.event);
  return undefined;
};

export const commands: Record<string, Command> = {
  answer: { follows: [/^(dbt_[a-z\d]{13}\b.+)$/is], run: answering },
  pass: { follows: [anId("dbt")], run: answering },
};
