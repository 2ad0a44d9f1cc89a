import { setTimeout as sleep } from "node:timers/promises";
import { alertAdmins } from "../alerts/alerts.ts";
import { createId } from "../ids.ts";
import { inSpan } from "../logs/traces.ts";
import { type Answer, type Message, type Meter, ModelError, type ModelRequest, type Usage } from "../models/model.ts";
import { promptTokens } from "../models/tokens.ts";
import { strangerOf } from "../people/allowance.ts";
import { howToPrice, lackOfPrice, priceOf } from "../policy/prices.ts";
import type { Redact } from "../secrets/redact.ts";
import type { Services } from "../services.ts";
import { alertOfBudget, unpricedKey } from "./alerts.ts";
import { amountOf } from "./amount.ts";
import { type Budget, budgetsOf, describeBudget, type Payer } from "./budgets.ts";
import { type Asked, countCall } from "./count-call.ts";
import {
  BudgetError,
  type NewCall,
  type Reservation,
  reserve,
  settle,
  settleAbandoned,
  UnpricedError,
} from "./spend.ts";

const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

/** Near a ceiling, an answer is given this limit before it is refused for what it might cost. */
const BRIEF_OUTPUT_TOKENS = 8192;

export type Cause = { journalId: string; eventId: string; payer: Payer };

export type Called = { answer: Answer; tokens: number; durationMs: number };

/** Secrets are kept out of its prompt and its answer. */
export async function callModel(services: Services, cause: Cause, request: ModelRequest): Promise<Called> {
  const { models, redact, live } = services;
  const { tier, signal } = request;
  const messages = redacted(request.messages, redact);
  const inputTokens = promptTokens(messages, request.tools);
  let spent = { tokens: 0, durationMs: 0 };
  // Each server that is asked is a call of its own, at its own model's price.
  const meter: Meter = async ({ model, maxOutputTokens, isFallback, firstFailure }, run) => {
    const most = { ...NO_USAGE, inputTokens, outputTokens: maxOutputTokens };
    // An answer that is whole must not be taken for one that goes on, while its cost is stored.
    const toEnd = ({ outputTokens }: Usage) => run(outputTokens).finally(() => request.onText?.(""));
    const { result, ...cost } = await metered(services, cause, { tier, model, isFallback, most, signal }, toEnd);
    spent = { tokens: spent.tokens + cost.tokens, durationMs: spent.durationMs + cost.durationMs };
    if (firstFailure) await alertOfFallback(services, tier, model, firstFailure);
    return result;
  };
  const { answer, cut } = await models.complete({ ...request, model: live.policy.models[tier], messages }, meter);
  const title = `The server of the ${tier} model cuts prompts, and does not say so`;
  if (cut) await alert(services, { key: `cut:${tier}`, title, evidence: cut });
  return { answer: withoutSecrets(answer, redact), ...spent };
}

/** Nobody else would notice, and the second server may cost more. */
function alertOfFallback(services: Services, tier: string, model: string, { detail }: ModelError) {
  const title = `The first server of the ${tier} model is failing`;
  const fault = { key: `fallback:${tier}`, title, evidence: `${detail} ${model} answers on the second server.` };
  return alert(services, fault);
}

const alert = (services: Services, fault: Parameters<typeof alertAdmins>[1]) =>
  alertAdmins(services, fault).catch((err: unknown) => services.log.warn({ err }, "Could not raise an Alert"));

/** The one way to a model. The most that the call can cost is reserved first and settled after, and it is on record however it ends. */
export async function metered<Result extends { usage: Usage }>(
  services: Services,
  { payer, ...cause }: Cause,
  { most, signal, ...asked }: Asked & { most: Usage; signal: AbortSignal },
  run: (granted: Usage) => Promise<Result>,
) {
  const { log, live, models } = services;
  const own = priceOf(live.policy, asked.model);
  const price = own ?? models.priceOf(asked.model, asked.isFallback);
  const stranger = payer.trust === "stranger" ? await strangerOf(services.store.db, cause.eventId) : undefined;
  // Only an admin lifts the ceilings, by calling a model free.
  const budgets = own?.input === 0 && own.output === 0 ? [] : budgetsOf(live.policy, { ...payer, stranger });
  if (!price) await refuseUnpriced(services, budgets, asked.model);
  const call = { id: createId("modelCall"), ...cause, ...asked };
  const reservationOf = (usage: Usage) => ({ budgets, reserved: amountOf(usage, price), isUnpriced: !price });
  const brief = { ...most, outputTokens: Math.min(most.outputTokens, BRIEF_OUTPUT_TOKENS) };
  const isRoomy = most.outputTokens > brief.outputTokens && (await tryRoom(services, call, reservationOf(most)));
  const granted = isRoomy ? most : brief;
  const reservation = reservationOf(granted);
  if (!isRoomy) await takeRoom(services, call, reservation, signal);

  const began = Date.now();
  async function record(usage: Usage, error: string | null) {
    const cost = amountOf(usage, price);
    const data = { ...usage, microUsd: price ? cost.microUsd : null, durationMs: Date.now() - began, error };
    countCall(asked, data);
    await settle(services, { id: call.id, ...data }, reservation, cost);
    log.info({ ...call, ...data }, "Called a model");
    return { tokens: cost.tokens, durationMs: data.durationMs };
  }

  return inSpan(`model ${asked.model}`, cause.eventId, async () => {
    const result = await run(granted).catch(async (error: unknown) => {
      // A provider charges for a prompt that it has read, though nobody waits for the answer.
      await (error instanceof ModelError && !error.timedOut
        ? record(NO_USAGE, error.kind)
        : record({ ...most, outputTokens: 0 }, error instanceof ModelError ? error.kind : "interrupted"));
      throw error;
    });
    return { result, ...(await record(result.usage, null)) };
  });
}

async function refuseUnpriced(services: Services, budgets: Budget[], model: string): Promise<void> {
  const budget = budgets.find((each) => services.live.dollarCeilings.includes(describeBudget(each).setting));
  if (!budget) return;
  await alertAdmins(services, {
    key: unpricedKey(model),
    title: `Calls of ${model} are refused until it has a price`,
    evidence: `${lackOfPrice([model], describeBudget(budget).setting)}. ${howToPrice([model])}`,
  });
  throw new UnpricedError(budget, model);
}

const tryRoom = ({ store }: Services, call: NewCall, reservation: Reservation): Promise<boolean> =>
  reserve(store.db, call, reservation).then(
    () => true,
    (error: unknown) => (error instanceof BudgetError ? false : Promise.reject(error)),
  );

async function takeRoom(services: Services, call: NewCall, reservation: Reservation, signal: AbortSignal) {
  for (let tries = 0; ; await sleep(Math.min(100 * 2 ** tries++, 3000) * (1 + Math.random()), undefined, { signal })) {
    try {
      return await reserve(services.store.db, call, reservation);
    } catch (error) {
      if (!(error instanceof BudgetError)) throw error;
      if (!error.mayClear) {
        if (error.budget.period) await alertOfBudget(services, error.budget, "used up");
        throw error;
      }
      await settleAbandoned(services);
    }
  }
}

/** Every Effect's words come from here or from Heddle's own sentences. */
const withoutSecrets = (answer: Answer, redact: Redact): Answer => ({
  ...answer,
  text: redact(answer.text),
  calls: answer.calls.map((call) => ({ ...call, args: redact(call.args) })),
});

export const redacted = (messages: Message[], redact: Redact): Message[] =>
  messages.map((each) => ({ ...each, text: redact(each.text) }));
