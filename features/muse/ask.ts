import { type Cause, callModel } from "../../core/budgets/calls.ts";
import { type Answer, question, type Tier, type ToolSpec } from "../../core/models/model.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";

type Question = { tier: Tier; eventId: string; system: string; prompt: string; tools?: ToolSpec[] };

/** On the muse's own budget, and behind every request that someone waits for. */
export async function askModel(services: Services, { id, signal }: Lease, asked: Question): Promise<Answer> {
  const { tier, eventId, system, prompt, tools = [] } = asked;
  const cause: Cause = { journalId: `muse:${id}`, eventId, payer: { trust: "trusted", isMuse: true } };
  const messages = question(system, prompt);
  return (await callModel(services, cause, { tier, signal, tools, urgent: false, messages })).answer;
}
