import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { type Cause, callModel } from "../../core/budgets/calls.ts";
import { BudgetError } from "../../core/budgets/spend.ts";
import type { Origin } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { currentText } from "../../core/events/events.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { ownWords } from "../../core/markdown/quote.ts";
import { ModelError, question } from "../../core/models/model.ts";
import type { Services } from "../../core/services.ts";
import { template } from "../../core/templates.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { escapeTags, tagged } from "../agent/quote.ts";
import { toolSpec } from "../agent/tool.ts";

type Asker = { services: Services; journal: Journal; origin: Origin; payer: Cause["payer"]; signal: AbortSignal };

const MAX_MESSAGES = 8;
const MAX_MESSAGE_LENGTH = 2000;

const system = template("workers/gate/asked.md")({});
const answer = z.object({
  reason: z.string().describe("One short sentence.").optional(),
  asked: z.enum(["yes", "no"]),
});
const verdict = toolSpec({ name: "verdict", description: "Says whether they asked for it.", args: answer });

/**
 * Whether these messages ask for a choice. The judge sees what their authors wrote themselves, and the choice as code
 * puts it, so no stranger has a say. Anything but a clear yes is a no.
 */
export async function wasAskedFor(asker: Asker, messages: Event[], choice: string): Promise<boolean> {
  const { services, journal, origin } = asker;
  const quotes = await quoteOwnWords(services, messages);
  const prompt = paragraphs("## What they wrote, oldest first", ...quotes, `## The choice\n${choice}`);
  const isAsked = quotes.length > 0 && (await judge(asker, prompt));
  const { role, requester: actor } = origin;
  const entry = { kind: "decision", action: "choice", subject: journal.id, role, actor, content: { choice } } as const;
  await journal.commit(({ db }) => audit(db, { ...entry, outcome: isAsked ? "asked for" : "not asked for" }));
  return isAsked;
}

async function quoteOwnWords({ store: { db } }: Services, messages: Event[]): Promise<string[]> {
  const current = await currentText(db, messages.slice(-MAX_MESSAGES));
  const quotes = [];
  for (const { actor, actorKind, key, subject, threadId, text } of current) {
    const isEditedByOther = (await db.event.count({ where: { subject: subject ?? key, actor: { not: actor } } })) > 0;
    const isTheirs = actorKind === "person" && messages.some((each) => each.actor === actor);
    const words = ownWords(text).join("\n");
    if (!isTheirs || isEditedByOther || !words) continue;
    const where = threadId ? threadName(await getThread(db, threadId)) : undefined;
    quotes.push(tagged("event", { in: where }, escapeTags(clip(words, MAX_MESSAGE_LENGTH))));
  }
  return quotes;
}

async function judge({ services, journal, origin, payer, signal }: Asker, prompt: string): Promise<boolean> {
  const messages = question(system, prompt);
  try {
    const cause = { journalId: journal.id, eventId: origin.eventId, payer };
    const called = await callModel(services, cause, { tier: "fast", urgent: true, signal, tools: [verdict], messages });
    const [call, ...more] = called.answer.calls;
    return (
      call?.name === verdict.name && more.length === 0 && answer.safeParse(JSON.parse(call.args)).data?.asked === "yes"
    );
  } catch (err) {
    if (!(err instanceof ModelError || err instanceof BudgetError || err instanceof SyntaxError)) throw err;
    services.log.warn({ err, journalId: journal.id }, "The judge of a choice gave no verdict");
    return false;
  }
}
