import { raiseAlert } from "../../core/alerts/alerts.ts";
import { planWrites, type Write } from "../../core/channels/channel.ts";
import { abandonDraft, type Draft, firstUnclaimed, isUnsure } from "../../core/effects/drafts.ts";
import type { Effect, Sent } from "../../core/effects/effect.ts";
import { advance, type EffectChange, GRACE_MS, settleEffect, slotMessage } from "../../core/effects/effects.ts";
import { noteRewrite } from "../../core/effects/rewrite.ts";
import { machineFaultOf } from "../../core/errors/machine.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { withInertLinks } from "../../core/links/effects.ts";
import { namesOf } from "../../core/places/places.ts";
import { isBehind } from "../../core/queues/behind.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { type Thread, threadName } from "../../core/threads/threads.ts";
import { backoffMs, DAY_MS, fromNow, MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { quietUntil } from "../../policies/quiet-hours.ts";
import { lookUp } from "../feature/feature.ts";
import { insist } from "./insist.ts";

/** `draft` is the one whose message the Effect is to replace or take down. */
type Delivery = { services: Services; lease: Lease; thread: Thread; draft?: Draft };

/** One of an Effect's writes, and whether it completes the Effect. */
type Part = { write: Write; isLast: boolean };

const SEND_TIMEOUT_MS = 10 * SECOND_MS;

/** A send that itself brings its process down must not be made for ever. */
const MAX_CUT_OFF_ATTEMPTS = 10;

const patienceMs = ({ content }: Effect) => (content.kind === "reaction" ? MINUTE_MS : 3 * DAY_MS);

/** Takes an Effect one state further. */
export async function deliver(delivery: Delivery, queued: Effect): Promise<void> {
  const { services, thread, draft } = delivery;
  const effect = await withInertLinks(services, queued, thread);
  const isDraftInTheWay = draft && (isUnsure(draft) || services.live.policy.shadow);
  if (isDraftInTheWay && (await goWithoutDraft(delivery, effect))) return;
  // What was shown is taken down in shadow mode too.
  if (effect.content.kind !== "removal" && (await holdBack(delivery, effect))) return;
  try {
    const replaces = draft ? await messageOf(delivery, draft) : await slotMessage(services.store.db, effect);
    const own = lookUp(services, "writes", effect.content.kind)?.(services, effect, thread);
    const writes = own ? [own] : await planWrites(channelOf(services, thread.place), effect, thread, replaces);
    const write = writes[effect.sent.length];
    if (!write) return await giveUp(delivery, effect, "failed", "There is nothing in it to send.");
    const part = { write, isLast: effect.sent.length === writes.length - 1 };
    const mayHaveGone = effect.state !== "pending" && write.recovery !== "repeat";
    await (mayHaveGone ? recover(delivery, effect, part) : send(delivery, effect, part));
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    // Only a look-up or the plan can fail here, and neither changes whether the write has gone.
    const state = effect.state === "pending" ? "pending" : "unknown";
    await postpone(delivery, effect, error, { state, attempts: effect.attempts + 1 });
  }
}

/** An answer that cannot take its draft's place now goes out as a new message. Says whether it was such an answer. */
async function goWithoutDraft({ lease, draft }: Delivery, effect: Effect): Promise<boolean> {
  if (!draft || effect.content.kind === "removal" || !(draft.sent ?? draft.busyUntil)) return false;
  await lease.transaction(async (tx) => {
    if (await advance(tx.db, effect, { state: "pending", dueAt: new Date() })) await abandonDraft(tx, draft);
  });
  return true;
}

async function messageOf({ services, thread }: Delivery, draft: Draft): Promise<Sent | undefined> {
  if (!draft.sent && !draft.busyUntil) return;
  const found = draft.sent ? [draft.sent] : await channelOf(services, thread.place).drafter?.(thread).find?.(draft);
  return firstUnclaimed(services.store.db, draft, found ?? []);
}

/** Of all that Heddle has to say in a shared inbox, only what a person has approved may reach the outsider. */
const isUnapproved = ({ channels }: Services, { place }: Thread, { content }: Effect) =>
  channels.get(place.channel)?.isSharedInbox?.(place) === true &&
  content.kind !== "label" &&
  !(content.kind === "message" && content.approved);

/** Shadow mode records an Effect and sends nothing. What nobody asked for waits out quiet hours. */
async function holdBack({ services, lease, thread }: Delivery, effect: Effect): Promise<boolean> {
  if (effect.state !== "pending") return false;
  const { quiet_hours: hours } = services.live.policy;
  const shadow = services.live.policy.shadow || isUnapproved(services, thread, effect);
  const dueAt = effect.unasked ? quietUntil(hours, namesOf(thread.place), new Date()) : undefined;
  if (shadow) await lease.transaction((tx) => settleEffect(tx, effect, { state: "shadow" }));
  else if (dueAt) await advance(services.store.db, effect, { dueAt });
  return shadow || dueAt !== undefined;
}

async function send(delivery: Delivery, pending: Effect, part: Part): Promise<void> {
  const { services, lease } = delivery;
  // The clock starts before the commit, so that no request leaves after the deadline that a successor will wait for.
  const signal = AbortSignal.timeout(SEND_TIMEOUT_MS);
  const cutOffAt = Date.now() + SEND_TIMEOUT_MS;
  const dueAt = new Date(cutOffAt + GRACE_MS);
  const effect = await beginSending(lease, pending, dueAt);
  if (!effect) return;

  try {
    // A process that was paused gets here before its overdue timers fire, so the signal cannot be trusted yet.
    if (Date.now() >= cutOffAt) throw new OutsideError("unreachable", "Time ran out before it could be sent");
    const sent = await part.write.send(signal);
    const isRecorded = await insist(lease.signal, () => record(delivery, effect, part, sent));
    if (!isRecorded) await retractCopy(delivery, effect, part.write, sent);
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    if (error.kind !== "no_answer")
      return insist(lease.signal, () => postpone(delivery, effect, error, { state: "pending" }));
    services.log.warn({ err: error, effectId: effect.id }, "A write got no answer");
    const later = Math.max(Number(dueAt), Number(fromNow(backoffMs(effect.attempts))));
    if (isOverdue(effect)) await giveUp(delivery, effect, "unknown", error.message);
    else await advance(services.store.db, effect, { dueAt: new Date(later), error: error.message });
  }
}

/** A commit whose answer is lost may have happened. Only this process knows that nothing was sent, so it takes that back. */
async function beginSending(lease: Lease, pending: Effect, dueAt: Date): Promise<Effect | undefined> {
  const sending = { state: "sending", dueAt, attempts: pending.attempts + 1, error: null } as const;
  try {
    return await lease.transaction(({ db }) => advance(db, pending, sending));
  } catch (error) {
    const { state, dueAt, attempts, error: lastError } = pending;
    const asBefore = { state, dueAt, attempts, error: lastError };
    if (machineFaultOf(error)?.isShortage === false)
      await insist(lease.signal, () =>
        lease.transaction(({ db }) => advance(db, { ...pending, ...sending }, asBefore)),
      );
    throw error;
  }
}

/** The deadline of a write with no answer has passed. It is sent again only if it is seen not to be there. */
async function recover(delivery: Delivery, effect: Effect, part: Part): Promise<void> {
  // An attempt that left no error was cut off by a crash, perhaps before it left, and so is not the one resend.
  const wasCutOff = effect.error === null && effect.attempts < MAX_CUT_OFF_ATTEMPTS;
  if (part.write.recovery === "resend_once" && (!effect.resent || wasCutOff)) {
    delivery.services.log.warn({ effectId: effect.id }, "Sending once more what may have arrived");
    const again = { state: "pending", dueAt: new Date(), resent: true } as const;
    await delivery.lease.transaction(({ db }) => advance(db, effect, again));
    return;
  }
  if (part.write.recovery !== "look_up") {
    return giveUp(delivery, effect, "unknown", "It got no answer and cannot be looked up, so it is not tried again.");
  }
  const found = await part.write.find();
  if (found) await record(delivery, effect, part, found);
  else await delivery.lease.transaction(({ db }) => advance(db, effect, { state: "pending", dueAt: new Date() }));
}

/** Needs no lease: it holds only if nobody has touched the Effect since this attempt began. */
async function record({ services, lease, thread }: Delivery, effect: Effect, { isLast }: Part, part: Sent) {
  const { store, log } = services;
  const change = { sent: [...effect.sent, part], arrivedAt: effect.arrivedAt ?? new Date(), error: null };
  const identity = `${thread.place.channel}:${channelOf(services, thread.place).mention()}`;
  // Its first write has the words. Noting them twice changes nothing.
  if (effect.sent.length === 0) await noteRewrite(store.db, effect);
  const recorded = isLast
    ? await store.transaction((tx) => settleEffect(tx, effect, { ...change, state: "sent" }, identity))
    : await advance(store.db, effect, { ...change, state: "pending", dueAt: new Date() });
  if (!recorded) return false;
  lease.progressed();
  log.info({ effectId: effect.id, kind: effect.content.kind, url: part.url }, "Sent an Effect");
  return true;
}

/**
 * This sender was so slow that a successor took over. If that one has found this very copy, or has yet to look,
 * the copy stays. If it looked too early and so sends its own, this one goes.
 */
async function retractCopy({ services }: Delivery, attempt: Effect, write: Write, copy: Sent): Promise<void> {
  // A version of a slot that was to be sent again may since have been dropped for a later one.
  const now = (await services.store.db.effect.findUnique({ where: { id: attempt.id } })) as Effect | null;
  if (write.recovery !== "look_up" || now?.state === "unknown" || now?.sent.some(({ id }) => id === copy.id)) return;
  services.log.warn({ effectId: attempt.id }, "Deleting the copy of a sender that was fenced");
  await write.retract(copy).catch((err: unknown) => services.log.error({ err }, "Could not delete a second copy"));
}

const isOverdue = (effect: Effect) => Date.now() - effect.createdAt.getTime() > patienceMs(effect);

async function postpone(delivery: Delivery, effect: Effect, error: OutsideError, change: EffectChange): Promise<void> {
  if (error.kind !== "unreachable" && (await goWithoutDraft(delivery, effect))) return;
  // Refused credentials are no fault of this Effect, and an admin can mend them.
  if ((!error.isPassing && error.kind !== "authentication") || isOverdue(effect)) {
    return giveUp(delivery, effect, change.state === "unknown" ? "unknown" : "failed", error.message);
  }
  delivery.services.log.warn({ err: error, effectId: effect.id }, "An Effect must wait");
  // A crowd of strangers' Effects must not all try again at each second's one opening.
  const leastMs = isBehind() ? backoffMs(effect.attempts - 4) : 0;
  const dueAt = fromNow(Math.max(leastMs, error.retryAfterMs ?? backoffMs(effect.attempts)));
  await advance(delivery.services.store.db, effect, { ...change, dueAt, error: error.message });
}

export async function giveUp(delivery: Delivery, effect: Effect, state: "failed" | "unknown", error: string) {
  const { services, lease, thread, draft } = delivery;
  services.log.warn({ effectId: effect.id, state, error }, "Gave up on an Effect");
  await lease.transaction(async (tx) => {
    if (draft && effect.content.kind !== "removal") await abandonDraft(tx, draft);
    const settled = await settleEffect(tx, effect, { state, error });
    if (!settled || effect.content.kind === "reaction" || effect.slot || effect.awaited) return;
    // An Alert that could not be delivered would otherwise raise the next.
    if (effect.eventId.startsWith("alr_")) return;
    const title = `A reply in ${threadName(thread)} ${state === "failed" ? "was not" : "may not have been"} delivered`;
    await raiseAlert(tx, services.log, { key: `delivery:${thread.id}`, title, evidence: `${effect.id}: ${error}` });
  });
}
