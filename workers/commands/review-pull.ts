import { OutsideError } from "../../core/channels/outside-error.ts";
import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { type PullReference, parsePullReference } from "../../core/events/pull-reference.ts";
import type { Forge } from "../../core/forge/forge.ts";
import type { Person } from "../../core/people/accounts.ts";
import { givenTrust, isWriter } from "../../core/people/trust.ts";
import { defaultRepositories } from "../../core/places/chats.ts";
import { namesOf, type Place } from "../../core/places/place.ts";
import { joinPlace } from "../../core/places/places.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import type { Services } from "../../core/services.ts";
import { requestReport } from "../../core/threads/reports.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { ensureThread, getThread, threadName } from "../../core/threads/threads.ts";
import { judge } from "../../policies/grants.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Trust, trustUnder } from "../../policies/trust.ts";
import { REVIEW_BRIEF, startReview } from "../review/start.ts";

type Asking = { services: Services; thread: Thread; person: Person; eventId: string; requester: string };

/** One answer for both cases, so that it does not give away which private repositories exist. */
const notYours = (name: string) =>
  new Refusal(
    "forbidden",
    `I cannot review in ${name} for you: either I am not installed there, or you lack write access. ` +
      "Say `link` to me in a DM to link an account that has it, or have an admin grant you `submit_review` in the policy.",
  );

/**
 * Looks up a pull request that a trusted person named in a chat, and returns what starts its review.
 * That runs in the pull request's own Thread, and is given nothing of the chat. Throws a `Refusal`.
 */
export async function prepareReview(asking: Asking, words: string): Promise<(tx: Tx) => Promise<undefined>> {
  const { services, thread: chat, eventId, requester } = asking;
  const reference = parsePullReference(words);
  const name = reference?.repo ?? defaultRepositories(services, chat.place)[0];
  const role = services.live.roles.get("reviewer");
  if (!reference || !name || !role)
    throw new Refusal("invalid", "Name the pull request as in `review acme/api#42`, or paste its link.");

  const { forge, place } = await findRepository(services, name);
  const trust = await trustToReview(asking, place, name);
  const pull = await findPull(services, forge, place, reference);
  return async (tx) => {
    await startReview(tx, { eventId, requester, trust, role, brief: REVIEW_BRIEF, thread: pull, eventIds: [] });
    const { id } = await tx.db.session.findFirstOrThrow({
      where: { eventId, threadId: pull.id },
      orderBy: { createdAt: "desc" },
    });
    tx.wake("session", id);
    await requestReport(tx.db, { sessionId: id, threadId: chat.id, eventId, requester });
    const text = `Reviewing [${threadName(pull)}](${pull.url}). I will report here.`;
    await say(tx, { thread: chat, eventId, requester }, text);
  };
}

async function findRepository({ channels, store }: Services, name: string) {
  for (const { forge } of channels.values()) {
    const described = await forge?.describe(name);
    if (forge && described) return { forge, place: await joinPlace(store.db, described) };
  }
  throw notYours(name);
}

/** From a chat, a review is a write to the repository. */
async function trustToReview({ services, thread, person }: Asking, place: Place, name: string): Promise<Trust> {
  const { policy } = services.live;
  const given = await givenTrust(services, person, place);
  const trust = trustUnder(policy.trust, person.names, given);
  const verdict = judge(policy, {
    tool: "submit_review",
    radius: "write",
    role: "reviewer",
    standing: isWriter(trust, given) ? "writers" : "trusted",
    place: namesOf(place),
    from: namesOf(thread.place),
    actor: person.names,
    confidence: 1,
    isWider: false,
    repoFiles: [await repoFileOf(services, place)],
  });
  if (verdict.do === "allow") return trust === "admin" ? trust : "trusted";
  if (!isWriter(trust, given)) throw notYours(name);
  throw new Refusal(
    "forbidden",
    verdict.do === "deny" ? verdict.reason : "A review there needs an Approval, so ask on the pull request.",
  );
}

async function findPull({ store }: Services, forge: Forge, place: Place, { number, host }: PullReference) {
  const item = await forge.item(place, number).catch((error: unknown) => {
    if (!(error instanceof OutsideError && error.kind === "not_found")) throw error;
  });
  if (item?.kind !== "pull") throw new Refusal("not_found", `${place.name} has no pull request #${number}.`);
  if (item.state !== "open")
    throw new Refusal("conflict", `${place.name}#${number} is ${item.state}, so there is nothing to review.`);
  const own = new URL(item.url).host;
  if (host && host !== own) throw new Refusal("invalid", `That link is to ${host}, and I review on ${own}.`);
  const pull = await getThread(store.db, await ensureThread(store.db, item.thread));
  if (pull.muted) throw new Refusal("forbidden", "I am muted on that pull request. Tell me `unmute` there first.");
  return pull;
}
