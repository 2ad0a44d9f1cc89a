import type { Tx } from "../../core/database/store.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { meetsAny } from "../../core/policy/matching.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import type { Decision, Facts } from "../../policies/admission.ts";
import { matchesName } from "../../policies/patterns.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Situation } from "../../workers/feature/admitted.ts";
import { UNHANDLED } from "../coding/index.ts";
import { prepareRun } from "./start.ts";

const WORKFLOW = "quick-fix";

/** What it returns starts the attempt, together with the Event's receipt. */
export async function prepareAttempt(cause: Situation, decision: Decision, facts: Facts) {
  const { services, thread, event, subscribers, muted } = cause;
  const { ahead } = services.live.policy;
  if (!matchesName(ahead.place ?? [], facts.place) || !UNHANDLED.includes(decision.rule) || muted) return;
  if (!(await meetsAny(ahead.when, facts))) return;
  if (subscribers.some(({ session }) => session.requester)) return;
  const sha = event.kind === "ci" ? event.details.sha : undefined;
  const { placeId } = thread;
  const key = sha ? `${placeId}:${sha}` : thread.key;
  try {
    if ((await services.store.db.attempt.count({ where: { key } })) > 0) return;
    if (!(await (sha ? isOursToMend(cause, sha) : isVouchedFor(cause)))) return;
    if (await meetsAny((await repoFileOf(services, thread.place)).ignore, facts)) return;
    const start = await prepareRun(services, services.store.db, WORKFLOW, thread);
    const brief = sha ? `CI is red on ${sha}. Find out why, and mend it.` : "Fix the bug that this issue reports.";

    return async (tx: Tx): Promise<void> => {
      const { db } = tx;
      await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`ahead:${placeId}`}, 0))`;
      const today = await db.attempt.count({ where: { placeId, createdAt: { gt: fromNow(-DAY_MS) } } });
      if (today >= ahead.per_day || (await db.attempt.count({ where: { key } })) > 0) return;
      const unasked = { eventId: event.id, eventIds: [event.id], requester: null, trust: "trusted" as const };
      const id = await start(tx, { ...unasked, brief });
      await db.attempt.createMany({ data: { id, key, placeId, sha } });
    };
  } catch (err) {
    if (!(err instanceof OutsideError || err instanceof Refusal)) throw err;
    services.log.warn({ err }, "Could not begin an attempt");
  }
}

/** A stranger's report counts once a trusted person has labelled it. */
const isVouchedFor = async ({ services, thread, event }: Situation) =>
  thread.kind === "issue" &&
  event.actorKind === "person" &&
  (await trustOf(services, event.actor, thread.place)) !== "stranger";

/** The head of the default branch, or of a pull request that Heddle can push to and whose coder is not woken anyway. */
async function isOursToMend({ services, thread: { place, number } }: Situation, sha: string): Promise<boolean> {
  const forge = services.channels.get(place.channel)?.forge;
  if (!forge || (await services.store.db.workspace.count({ where: { pushed: sha } })) > 0) return false;
  if (!number) return (await forge.repository(place).resolve()) === sha;
  const { state, head } = await forge.pull(place, number);
  return state === "open" && !head.isFork && head.sha === sha;
}
