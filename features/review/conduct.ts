import { exposureOfReviews } from "../../core/events/writers.ts";
import type { Forge, Pull } from "../../core/forge/forge.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import { waitFor } from "../../core/journals/step.ts";
import type { Place } from "../../core/places/places.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import { exposureOfChildren } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { HOUR_MS } from "../../core/time.ts";
import type { Report } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { isOwnWork, noteAddresses, noteWriters, openPull, pinScope, scopeOf } from "../../workers/tools/reading.ts";
import { wordsOf } from "./change.ts";
import type { Known, Site } from "./finding.ts";
import { findingsOf, forgetUnseen, latestReview, recordThumbs, reviewOf } from "./findings/findings.ts";
import { noteHead } from "./heads.ts";
import { passOnFollowUps, sessionExecutor, Unfinished } from "./in-sessions.ts";
import type { ReviewRequest } from "./plan.ts";
import { mayApprove, publish } from "./publish.ts";
import { loadPull } from "./pull.ts";
import { showReport } from "./render.ts";
import { review } from "./review.ts";
import { settingsFor } from "./settings.ts";

type Subject = { forge: Forge; place: Place; number: number };

const MAX_HEADS = 3;

export async function conductReview(context: SessionContext): Promise<Report> {
  const { services, session, thread, journal } = context;
  if (thread.kind !== "pull" || !thread.number) return { do: "fail", reason: "only a pull request can be reviewed" };
  const subject = { ...(await openPlace(context)), number: thread.number };
  const { forge, place, number } = subject;
  await passOnFollowUps(context);

  const executor = sessionExecutor(context, forge.repository(place));
  const result = await review(executor, () => reviewRequest(context, subject)).catch((error: unknown) => {
    if (error instanceof Unfinished || error instanceof Needless) return error;
    throw error;
  });
  if (result instanceof Unfinished) return waitFor("outcome", HOUR_MS);
  journal.expose(await exposureOfChildren(services.store.db, session.id));
  if (result instanceof Needless) return declined(context, result.message);
  if ("reason" in result) return { ...result, do: "fail" };

  const pull = await forge.pull(place, number);
  if (pull.state !== "open") return declined(context, isClosed(pull));
  if (pull.head.sha === result.sha && pull.base.ref === (pinned(journal.run, "base") ?? pull.base.ref)) {
    const earlier = result.known.filter((each) => each.isOpen && !result.fixed.some(({ id }) => id === each.id));
    const text = showReport(result, earlier);
    const isApprovable = await mayApprove(context, pull);
    return { do: "answer", text, publish: (tx) => publish(tx, context, result, pull, isApprovable) };
  }

  if (!session.requester && (await getThread(services.store.db, thread.id)).reviewsPaused) return { do: "end" };
  if (journal.steps.filter(({ kind }) => kind === "end").length + 1 >= MAX_HEADS) {
    return { do: "fail", reason: "the pull request kept changing while I read it" };
  }
  journal.add({ kind: "end" });
  return conductReview(context);
}

class Needless extends Error {}

const isClosed = ({ state }: Pull) => `This pull request is ${state}, so I have not reviewed it.`;

const declined = ({ session }: SessionContext, text: string): Report =>
  session.requester ? { do: "answer", text } : { do: "end" };

async function reviewRequest(context: SessionContext, { forge, place, number }: Subject): Promise<ReviewRequest> {
  const { services, session, thread, role, journal, origin } = context;
  const { db } = services.store;
  const [pull, remarks, cause] = await Promise.all([
    openPull(context, forge, place, number),
    forge.remarks(place, number),
    db.event.findUnique({ where: { id: session.eventId } }),
  ]);
  await journal.commit((tx) => recordThumbs(tx.db, thread.id, remarks));
  if (pull.state !== "open" || cause?.kind === "closed") throw new Needless(isClosed(pull));
  if (!services.live.policy.shadow) await journal.commit((tx) => forgetUnseen(tx.db, thread.id));
  const revision = { sha: pull.head.sha, base: pull.base.ref };
  await journal.commit((tx) => noteHead(tx, services, origin, revision));
  if (!session.requester && (await reviewOf(db, thread.id, revision))) throw new Needless();
  journal.add(pin("base", revision.base));
  if (scopeOf(journal)?.sha !== pull.head.sha) journal.add(pinScope(pull.head));
  await journal.commit();

  const settings = settingsFor(services.live.policy, place, (await repoFileOf(services, place)).reviews);
  // Someone who asks in their own words may want anything looked at.
  const readsAll = session.requester !== null && cause?.command !== "review";
  const covered = readsAll ? [] : ((await latestReview(db, thread.id))?.covered ?? []);
  // A second account could otherwise keep a finding out by saying it first.
  const { change, written } = await loadPull(forge, place, pull, settings.isGate ? [] : remarks);
  await noteWriters(context, written);
  journal.expose(await exposureOfReviews(db, thread.key));
  if (!(await isOwnWork(context, place.id, number))) noteAddresses(context, wordsOf(change));
  return {
    change,
    past: { covered, known: await knownFindings(context) },
    settings,
    role: role.name,
    contextTokens: services.models.limits(role.tier).contextTokens,
  };
}

/** A fixed finding that comes back is news, so those are left out. */
async function knownFindings({ services, thread }: SessionContext): Promise<Known[]> {
  const stored = (await findingsOf(services.store.db, thread.id)).filter(({ fate }) => fate !== "fixed");
  return stored.map(({ id, path, line, severity, title, body, fate, site }) => {
    return { id, path, line, startLine: line, severity, title, body, site: site as Site, isOpen: fate !== "dismissed" };
  });
}
