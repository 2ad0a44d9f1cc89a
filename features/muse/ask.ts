import { callModel } from "../../core/budgets/calls.ts";
import type { Answer, Tier, ToolSpec } from "../../core/models/model.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";

type Question = { tier: Tier; eventId: string; system: string; prompt: string; tools?: ToolSpec[] };

/** On the muse's own budget, and behind every request that someone waits for. */
export async function askModel(services: Services, { id, signal }: Lease, question: Question): Promise<Answer> {
  const { tier, eventId, system, prompt, tools = [] } = question;
  const { answer } = await callModel(
    services,
    { journalId: `muse:${id}`, eventId, payer: { trust: "trusted", isMuse: true } },
    {
      tier,
      signal,
      tools,
      urgent: false,
      messages: [
        { role: "system", text: system },
        { role: "user", text: prompt },
      ],
    },
  );
  return answer;
}
