import { setTimeout as sleep } from "node:timers/promises";
import type { Price } from "../../policies/budgets.ts";
import { type Budget, budgetsOf, type Payer } from "../budgets/budgets.ts";
import { type Amount, alertOfBudget, BudgetError, reserve, settle, settleAbandoned } from "../budgets/spend.ts";
import { Prisma } from "../database/generated/client.ts";
import { createId } from "../ids.ts";
import type { Redact } from "../secrets/redact.ts";
import type { Services } from "../services.ts";
import { type Answer, type Message, ModelError, type ModelRequest, type Usage } from "./model.ts";
import { promptTokens } from "./tokens.ts";

const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

export type Cause = { journalId: string; eventId: string; payer: Payer };

export type Called = { answer: Answer; tokens: number; durationMs: number };

/** Secrets are kept out of its prompt and its answer. */
export async function callModel(services: Services, cause: Cause, request: ModelRequest): Promise<Called> {
  const { models, redact, live } = services;
  const { tier, signal } = request;
  const limits = models.limits(tier);
  const model = live.policy.models[tier] ?? limits.model;
  const messages = request.messages.map((message): Message => ({ ...message, text: redact(message.text) }));
  const most = {
    ...NO_USAGE,
    inputTokens: promptTokens(messages, request.tools),
    outputTokens: limits.maxOutputTokens,
  };
  const { result, ...spent } = await metered(services, cause, { tier, model, most, signal }, () =>
    models.complete({ ...request, model, messages }),
  );
  return { answer: withoutSecrets(result.answer, redact), ...spent };
}

/** The one way to a model. The most that the call can cost is reserved first and settled after, and it is on record however it ends. */
export async function metered<Result extends { usage: Usage }>(
  services: Services,
  { payer, ...cause }: Cause,
  { tier, model, most, signal }: { tier: string; model: string; most: Usage; signal: AbortSignal },
  run: () => Promise<Result>,
) {
  const { store, log, live } = services;
  const price = live.policy.models.prices[model];
  const budgets = price?.input === 0 && price.output === 0 ? [] : budgetsOf(live.policy, payer);
  const call = { id: createId("modelCall"), ...cause, tier, model };
  const reserved = amountOf(most, price);
  await takeRoom(
    services,
    budgets,
    reserved,
    { ...call, ...NO_USAGE, durationMs: 0, error: "unfinished", reservation: { budgets, reserved } },
    signal,
  );

  const began = Date.now();
  async function record(usage: Usage, error: string | null) {
    const cost = amountOf(usage, price);
    const data = { ...usage, microUsd: price ? cost.microUsd : null, durationMs: Date.now() - began, error };
    await store.transaction(async (tx) => {
      const where = { id: call.id, reservation: { not: Prisma.DbNull } };
      const { count } = await tx.db.modelCall.updateMany({ where, data: { ...data, reservation: Prisma.DbNull } });
      if (count > 0) await settle(tx, log, budgets, reserved, cost);
    });
    log.info({ ...call, ...data }, "Called a model");
    return { tokens: cost.tokens, durationMs: data.durationMs };
  }

  const result = await run().catch(async (error: unknown) => {
    // A provider charges for a prompt that it has read, though nobody waits for the answer.
    await (error instanceof ModelError && !error.timedOut
      ? record(NO_USAGE, error.kind)
      : record({ ...most, outputTokens: 0 }, error instanceof ModelError ? error.kind : "interrupted"));
    throw error;
  });
  return { result, ...(await record(result.usage, null)) };
}

/** A price for a million tokens in dollars is the price of one in millionths. */
function amountOf({ inputTokens, cachedTokens, outputTokens }: Usage, price?: Price): Amount {
  const { input = 0, cached_input: cached = input, output = 0 } = price ?? {};
  const microUsd = (inputTokens - cachedTokens) * input + cachedTokens * cached + outputTokens * output;
  return { tokens: inputTokens + outputTokens, microUsd: Math.ceil(microUsd) };
}

async function takeRoom(
  { store, log }: Services,
  budgets: Budget[],
  most: Amount,
  call: Prisma.ModelCallCreateManyInput,
  signal: AbortSignal,
) {
  for (let tries = 0; ; await sleep(Math.min(100 * 2 ** tries++, 3000) * (1 + Math.random()), undefined, { signal })) {
    try {
      return await store.transaction(async ({ db }) => {
        await db.modelCall.createMany({ data: call });
        await reserve(db, budgets, most);
      });
    } catch (error) {
      if (!(error instanceof BudgetError)) throw error;
      if (error.mayClear) {
        await store.transaction((tx) => settleAbandoned(tx, log));
        continue;
      }
      if (error.budget.period) await store.transaction((tx) => alertOfBudget(tx, log, error.budget, "used up"));
      throw error;
    }
  }
}

/** Every Effect's words come from here or from Heddle's own sentences. */
const withoutSecrets = (answer: Answer, redact: Redact): Answer => ({
  ...answer,
  text: redact(answer.text),
  calls: answer.calls.map((call) => ({ ...call, args: redact(call.args) })),
});
