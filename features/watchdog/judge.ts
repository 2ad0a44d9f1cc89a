import { z } from "zod";
import { requesterAsPayer } from "../../core/budgets/budgets.ts";
import { callModel } from "../../core/budgets/calls.ts";
import { BudgetError } from "../../core/budgets/spend.ts";
import type { Step } from "../../core/journals/step.ts";
import { ModelError, question } from "../../core/models/model.ts";
import { template } from "../../core/templates.ts";
import { clip, oneLine, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { toolSpec } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { roundsOf, showCall, type Trouble } from "./rules.ts";

export const ANSWERS_BETWEEN_JUDGEMENTS = 15;

const system = template("features/watchdog/notes/judge.md")({});
const verdict = z.object({ reason: z.string().trim().min(1).describe("One sentence.") });
const offBrief = toolSpec({ name: "off_brief", description: "Says that the work has left its brief.", args: verdict });

const quote = (heading: string, text: string) => text && `## ${heading}\n${quoted(text)}`;

/** Only a readable call of its one tool finds fault. A judge that cannot be reached or afforded finds none. */
export async function judge({ services, session, journal, signal }: SessionContext): Promise<Trouble | undefined> {
  const told = journal.steps.flatMap((step: Step) => (step.kind === "input" && step.keep ? clip(step.text, 600) : []));
  const prompt = paragraphs(
    quote("Brief", clip(session.brief, 3000)),
    quote("Told since", paragraphs(...told.slice(-3))),
    quote("Latest calls", roundsOf(journal.run).flat().slice(-ANSWERS_BETWEEN_JUDGEMENTS).map(showCall).join("\n")),
  );
  const payer = await requesterAsPayer(services.store.db, session);
  const cause = { journalId: `watchdog:${session.id}`, eventId: session.eventId, payer };
  const messages = question(system, prompt);
  try {
    const tools = [offBrief];
    const { answer } = await callModel(services, cause, { tier: "fast", urgent: false, signal, tools, messages });
    const call = answer.calls.find(({ name }) => name === offBrief.name);
    const reason = call && verdict.safeParse(JSON.parse(call.args)).data?.reason;
    return reason ? { kind: "drift", evidence: oneLine(reason, 400) } : undefined;
  } catch (err) {
    if (!(err instanceof ModelError || err instanceof BudgetError || err instanceof SyntaxError)) throw err;
    services.log.warn({ err, sessionId: session.id }, "The judge gave no verdict");
  }
}
