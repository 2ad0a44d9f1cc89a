import { json } from "../../core/database/statements.ts";
import type { Tx } from "../../core/database/store.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Event } from "../../core/events/event.ts";
import { toStoredFacts } from "../../core/events/events.ts";
import { idsOf } from "../../core/ids.ts";
import { loadHistory } from "../../core/messages/history.ts";
import { type Person, personOf } from "../../core/people/accounts.ts";
import { allowanceUsed } from "../../core/people/allowance.ts";
import type { Place } from "../../core/places/places.ts";
import { firstMet } from "../../core/policy/matching.ts";
import { repoFileFacts } from "../../core/policy/repo-files.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { givenTrust } from "../../core/rights/trust.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { subscribersOf } from "../../core/sessions/sessions.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { fromNow, SECOND_MS } from "../../core/time.ts";
import { admit, type Decision, dependsOnTrust, spendsAllowance, trustIn } from "../../policies/admission.ts";
import type { Policy } from "../../policies/schema.ts";
import { withVerdict } from "../commands/decisions.ts";
import { prepareCommand } from "../commands/run.ts";
import { correctionBy, makeWayFor } from "./corrections.ts";
import { dispatch } from "./dispatch.ts";
import { gatherFacts, lastHourOf } from "./facts.ts";
import { followedSession, isAnswer, repliedSession } from "./follow-ups.ts";
import { isHeldBack, tellOfLimit, withAllowanceTaken } from "./limits.ts";
import { warnOfPaste } from "./pasted.ts";

const AUDIENCE_PATIENCE_MS = 20 * SECOND_MS;

/**
 * Decides what becomes of one Event, and commits its receipt together with what that sets going.
 * Where it stands for several `parts` and is to be handled, they all get that receipt.
 */
export async function admitEvent(services: Services, lease: Lease, event: Event, parts: Event[]): Promise<void> {
  const [scene, person] = await Promise.all([sceneOf(services, lease.id), personOf(services.store.db, event.actor)]);
  const receipt = await prepareReceipt(await decide(scene, event, person), parts);
  logReceipt(scene, await lease.transaction(receipt));
}

export function logReceipt({ services, thread }: Scene, { outcome, rule }: Decision): void {
  services.log[outcome === "ignore" ? "debug" : "info"]({ threadId: thread.id, outcome, rule }, "Admitted an Event");
}

type Scene = Awaited<ReturnType<typeof sceneOf>>;

/** A Thread, and the Sessions that hear it. */
export async function sceneOf(services: Services, threadId: string) {
  const { db } = services.store;
  const [thread, subscribers] = await Promise.all([getThread(db, threadId), subscribersOf(db, { id: threadId })]);
  if (thread.kind !== "review_thread" || thread.requester) return { services, thread, subscribers };
  // Only its first comment tells whether a review thread is one of Heddle's findings.
  await loadHistory(services, thread);
  return { services, thread, subscribers: await subscribersOf(db, thread) };
}

export async function decide(scene: Scene, stored: Event, person: Person) {
  const { policy, policyVersion } = scene.services.live;
  const situation = await situationOf(scene, stored, person);
  awaitAudience(scene.thread.place, situation.event);
  const { facts, rule } = await factsFor(situation, policy);
  return { situation, policy, policyVersion, facts, rule, decision: admit(policy, facts, rule) };
}

/** No transaction may wait on a Channel, so whatever must ask one does that here. Returns what is left to commit. */
export async function prepareReceipt(decided: Awaited<ReturnType<typeof decide>>, parts: Event[]) {
  const { situation, policy, policyVersion, facts, rule, decision } = decided;
  const { services, event, correction } = situation;
  const trust = trustIn(policy, facts);
  const admitted = { ...situation, trust, muted: facts.muted };
  const command = decision.outcome === "command" ? await prepareCommand(admitted) : undefined;
  const warnings = await Promise.all(parts.map((part) => warnOfPaste({ ...admitted, event: part }, decision)));
  const others = await Promise.all(
    services.features.map(async ({ beforeReceipt }) => beforeReceipt?.(admitted, decision, facts)),
  );

  return async (tx: Tx): Promise<Decision> => {
    // Of a stranger's requests that are admitted at once, only the count can tell which still fit.
    const counted = await withAllowanceTaken({ ...admitted, tx }, policy, facts, rule);
    const final = counted === facts ? decision : admit(policy, counted, rule);
    const isHandled = final.outcome !== "ignore" && final.outcome !== "command";
    const taken = isHandled ? parts : parts.filter(({ id }) => id === event.id);
    await tx.db.send`
      UPDATE "Event" SET outcome = ${final.outcome}, rule = ${final.rule},
        facts = ${json(toStoredFacts(counted, trust, policyVersion))}
      WHERE id = ANY(${idsOf(taken)})`;
    for (const [index, part] of parts.entries()) if (taken.includes(part)) await warnings[index]?.(tx);
    if (correction && isHandled) await makeWayFor({ ...admitted, tx }, correction);
    await (final.outcome === "command" ? command?.(tx) : dispatch({ ...admitted, tx }, final, taken));
    if (isHeldBack(policy, facts, rule)) await tellOfLimit({ ...admitted, tx }, policy);
    for (const commit of others) await commit?.(tx);
    return final;
  };
}

/**
 * A Channel may acknowledge a new chat's first Event before it knows who can read there, and assumes outsiders
 * meanwhile. A Session would keep that Audience for good, so a request waits a little for the look-up.
 */
function awaitAudience({ asOf, hasOutsiders, owner }: Place, { addressed, receivedAt }: Event): void {
  const isAssumed = asOf.getTime() === 0 && hasOutsiders && !owner;
  if (isAssumed && addressed && receivedAt > fromNow(-AUDIENCE_PATIENCE_MS))
    throw new OutsideError("unreachable", "Who can read this chat is still being looked up", SECOND_MS / 2);
}

type Known = Awaited<ReturnType<typeof situationOf>>;

/** What the Event answers or corrects, and which Session it is for. */
async function situationOf({ services, thread, subscribers }: Scene, stored: Event, person: Person) {
  const { db } = services.store;
  const theirs = followedSession(stored, person, subscribers);
  const answers = await isAnswer(services, thread, stored, theirs);
  const event = answers ? { ...stored, command: null } : await withVerdict(db, stored);
  const replied = await repliedSession(services, thread, event, person);
  const correction = await correctionBy(services, event);
  const followed = correction?.session ?? replied ?? theirs;
  return { services, thread, event, person, subscribers, replied, correction, followed };
}

/** A fact that costs a call is fetched only where it could change the decision, so that chatter costs none. */
async function factsFor({ services, thread, event, person, replied, correction, followed }: Known, policy: Policy) {
  const { db } = services.store;
  const facts = await gatherFacts(db, thread, event, person, followed);
  if (replied) facts.repliesToSession = true;
  if (correction) facts.corrects = correction.as;
  if (thread.place.owner === event.actor) facts.mayPair = channelOf(services, thread.place).hasPairing === true;
  if (event.kind === "revision") facts.paths = await changedPaths(services, thread);
  const rule = (await firstMet(policy.rules, facts)) ?? null;
  if (!facts.isBot && dependsOnTrust(policy, facts, rule))
    facts.given = await givenTrust(services, person, thread.place);
  if (event.addressed && trustIn(policy, facts) === "stranger") facts.lastHour = await lastHourOf(db, event.actor);
  const isCounted = spendsAllowance(policy, facts, rule);
  if (isCounted) facts.allowanceUsed = await allowanceUsed(db, event.actor);
  if (isCounted || admit(policy, facts, rule).outcome !== "ignore" || isHeldBack(policy, facts, rule)) {
    facts.repoFile = await repoFileFacts(services, thread.place, facts);
  }
  return { facts, rule };
}

async function changedPaths(services: Services, { place, number }: Thread): Promise<string[] | undefined> {
  const files = number ? await channelOf(services, place).forge?.changedFiles(place, number) : undefined;
  return files?.map(({ path }) => path);
}
