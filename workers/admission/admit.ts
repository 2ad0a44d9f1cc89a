import type { Event } from "../../core/events/event.ts";
import type { StoredFacts } from "../../core/events/events.ts";
import { personOf } from "../../core/people/accounts.ts";
import { givenTrust } from "../../core/people/trust.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { subscribersOf } from "../../core/sessions/sessions.ts";
import { loadHistory } from "../../core/threads/history.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { getThread } from "../../core/threads/threads.ts";
import { admit, dependsOnTrust, ruleFor, trustIn } from "../../policies/admission.ts";
import { prepareCommand } from "../commands/index.ts";
import { dispatch } from "./dispatch.ts";
import { followedSession, gatherFacts, isLinkForSession, lastHourOf, repliedSession } from "./facts.ts";
import { followingChats, tellChats } from "./followers.ts";
import { isHeldBack, tellOfLimit } from "./reply-limit.ts";

/** Decides what becomes of one Event, and commits its receipt together with what that sets going. */
export async function admitEvent(services: Services, lease: Lease, stored: Event): Promise<void> {
  const { store, log } = services;
  const { policy, policyVersion } = services.live;
  const [thread, person] = await Promise.all([getThread(store.db, lease.id), personOf(store.db, stored.actor)]);
  // Only its first comment tells whether a review thread is one of Heddle's findings.
  if (thread.kind === "review_thread" && !thread.requester) await loadHistory(services, thread);
  const subscribers = await subscribersOf(store.db, thread);
  const theirs = followedSession(stored, person, subscribers);
  const event = (await isLinkForSession(store.db, thread, stored, theirs)) ? { ...stored, command: null } : stored;
  const replied = await repliedSession(services, thread, event, person);
  const followed = replied ?? theirs;

  const facts = await gatherFacts(store.db, thread, event, person, followed);
  if (replied) facts.repliesToSession = true;
  if (thread.place.owner === event.actor) facts.mayPair = channelOf(services, thread.place).startLink !== undefined;
  if (event.kind === "revision") facts.paths = await changedPaths(services, thread);
  const rule = ruleFor(policy, facts);
  if (!facts.isBot && dependsOnTrust(policy, facts, rule))
    facts.given = await givenTrust(services, person, thread.place);
  const trust = trustIn(policy, facts);
  if (event.addressed && trust === "stranger") facts.lastHour = await lastHourOf(store.db, event.actor);
  if (admit(policy, facts, rule).outcome !== "ignore" || isHeldBack(policy, facts, rule)) {
    const { ignore, strangers } = await repoFileOf(services, thread.place);
    facts.repoFile = { ignore, strangers };
  }
  const decision = admit(policy, facts, rule);

  const { text: _, ...kept } = facts;
  const admitted = { services, thread, event, person, trust, subscribers, followed, muted: facts.muted };
  const prepared = decision.outcome === "command" ? await prepareCommand(admitted) : undefined;
  const chats = await followingChats(services, thread, facts);
  await lease.transaction(async (tx) => {
    const receipt = {
      outcome: decision.outcome,
      rule: decision.rule,
      facts: { ...kept, trust, policyVersion } satisfies StoredFacts,
    };
    await tx.db.event.updateMany({ where: { id: event.id }, data: receipt });
    await dispatch({ ...admitted, tx, prepared }, decision);
    if (isHeldBack(policy, facts, rule)) await tellOfLimit(tx, policy, thread, event);
    await tellChats(tx, chats, thread, { ...event, text: services.redact(event.text) });
  });
  log[decision.outcome === "ignore" ? "debug" : "info"](
    { threadId: thread.id, outcome: decision.outcome, rule: decision.rule },
    "Admitted an Event",
  );
}

async function changedPaths(services: Services, { place, number }: Thread): Promise<string[] | undefined> {
  const files = number ? await channelOf(services, place).forge?.changedFiles(place, number) : undefined;
  return files?.map(({ path }) => path);
}
