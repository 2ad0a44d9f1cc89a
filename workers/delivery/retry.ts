import { audit } from "../../core/audit/audit.ts";
import { planWrites } from "../../core/channels/channel.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { advance, GRACE_MS, slotMessage } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { fromNow } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import { firstAnswer } from "../feature/feature.ts";

/** `look_up` sends it only if it is seen not to be there. */
type Retry = { do: "send" | "look_up" } | { do: "nothing"; because: string };

const nothing = (because: string): Retry => ({ do: "nothing", because });

/** How an Effect that delivery gave up on can be tried again with no risk of saying it twice. */
export async function planRetry(services: Services, effect: Effect): Promise<Retry> {
  const { db } = services.store;
  const { threadId, slot, seq, state } = effect;
  if (effect.dueAt) return nothing("Heddle is still trying.");
  if (state !== "failed" && state !== "unknown") return nothing("It has not failed.");
  if (effect.awaited) return nothing("Its Session was told of the failure, and may have done it another way.");
  if (slot && (await db.effect.count({ where: { threadId, slot, seq: { gt: seq } } })) > 0)
    return nothing("A later version has taken its place.");
  const refusal = await firstAnswer(services, ({ refuseRetry }) => refuseRetry?.(db, effect));
  if (refusal) return nothing(refusal);
  try {
    const thread = await getThread(db, threadId);
    const writes = await planWrites(channelOf(services, thread.place), effect, thread, await slotMessage(db, effect));
    const recovery = writes[effect.sent.length]?.recovery;
    if (!recovery) return nothing("There is nothing in it to send.");
    if (recovery === "repeat" || (state === "failed" && !effect.resent)) return { do: "send" };
    return recovery === "look_up" ? { do: "look_up" } : nothing("It may have arrived, and cannot be looked up.");
  } catch (error) {
    if (error instanceof OutsideError) return nothing(`${error.message}.`);
    throw error;
  }
}

/** The parts that have gone out stay as they are. Of two that retry at once, one does. */
export async function retryEffect(services: Services, id: string, actor: string): Promise<"send" | "look_up"> {
  const effect = (await services.store.db.effect.findUnique({ where: { id } })) as Effect | null;
  if (!effect) throw new Refusal("not_found", `There is no Effect ${id}.`);
  const retry = await planRetry(services, effect);
  if (retry.do === "nothing") throw new Refusal("conflict", retry.because);
  const [state, dueAt] =
    retry.do === "send" ? (["pending", new Date()] as const) : (["unknown", fromNow(GRACE_MS)] as const);
  await services.store.transaction(async ({ db, wake }) => {
    if (!(await advance(db, effect, { state, dueAt, attempts: effect.attempts + 1 })))
      throw new Refusal("conflict", "It is being tried again already.");
    await audit(db, { kind: "decision", action: "retry", subject: id, outcome: "retried", actor });
    wake("delivery", effect.threadId, dueAt);
  });
  return retry.do;
}
