import { z } from "zod";
import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { NOTHING } from "../../core/events/commands.ts";
import type { Forge } from "../../core/forge/forge.ts";
import type { Person } from "../../core/people/accounts.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { joinPlace, namesOf, type Place } from "../../core/places/places.ts";
import { defaultRepositories } from "../../core/policy/chats.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import { givenTrust, isWriter } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { requestReport } from "../../core/sessions/reports.ts";
import { isChat, storedThread, type Thread, threadName } from "../../core/threads/threads.ts";
import { inPlainWords, judge } from "../../policies/grants.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Trust, trustUnder } from "../../policies/trust.ts";
import { DeniedError } from "../../workers/agent/tool.ts";
import { type Command, mutedNotice } from "../../workers/feature/command.ts";
import { END, routerTool } from "../../workers/feature/router-tool.ts";
import { mayChoose } from "../../workers/router/exposed.ts";
import { offerRights } from "../accounts/index.ts";
import { type PullReference, parsePullReference } from "./pull-reference.ts";
import { startReview } from "./start.ts";

type Asking = { services: Services; thread: Thread; person: Person; eventId: string; requester: string };

/** One answer for both cases, so that it does not give away which private repositories exist. */
async function notYours({ services, thread, eventId, requester }: Asking, name: string): Promise<Refusal> {
  const fix =
    (await offerRights(services, { thread, eventId, requester })) ??
    "Say `link` to me in a DM to link an account that has it, or have an admin grant you reviews in the policy.";
  const why = "either I am not installed there, or you lack write access";
  return new Refusal("forbidden", `I cannot review in ${name} for you: ${why}. ${fix}`);
}

/**
 * Looks up a pull request that a trusted person named in a chat, and returns it with what starts its review.
 * That runs in the pull request's own Thread, and is given nothing of the chat. Throws a `Refusal`.
 */
async function prepareReview(asking: Asking, words: string) {
  const { services, thread: chat, eventId, requester } = asking;
  const reference = parsePullReference(words);
  const name = reference?.repo ?? defaultRepositories(services, chat.place)[0];
  const role = services.live.roles.get("reviewer");
  if (!reference || !name || !role)
    throw new Refusal("invalid", "Name the pull request as in `review acme/api#42`, or paste its link.");

  const { forge, place } = await findRepository(asking, name);
  const trust = await trustToReview(asking, place, name);
  const pull = await findPull(services, forge, place, reference);
  const start = async (tx: Tx): Promise<undefined> => {
    const sessionId = await startReview(tx, { eventId, requester, trust, role, thread: pull });
    if (sessionId) await requestReport(tx.db, { sessionId, threadId: chat.id, eventId, requester });
    const text = `Reviewing [${threadName(pull)}](${pull.url}). I will report here.`;
    await say(tx, { thread: chat, eventId, requester }, text);
  };
  return { pull, start };
}

async function findRepository(asking: Asking, name: string) {
  const { channels, store } = asking.services;
  for (const { forge } of channels.values()) {
    const described = await forge?.describe(name);
    if (forge && described) return { forge, place: await joinPlace(store.db, described) };
  }
  throw await notYours(asking, name);
}

/** From a chat, a review is a write to the repository. */
async function trustToReview(asking: Asking, place: Place, name: string): Promise<Trust> {
  const { services, thread, person } = asking;
  const { policy } = services.live;
  const given = await givenTrust(services, person, place);
  const trust = trustUnder(policy.trust, person.names, given);
  const verdict = judge(policy, {
    tool: "submit_review",
    radius: "write",
    role: "reviewer",
    rights: isWriter(trust, given) ? "writers" : "trusted",
    place: namesOf(place),
    from: namesOf(thread.place),
    actor: person.names,
    confidence: 1,
    isWider: false,
    repoFiles: [await repoFileOf(services, place)],
  });
  if (verdict.do === "allow") return trust === "admin" ? trust : "trusted";
  if (!isWriter(trust, given)) throw await notYours(asking, name);
  throw new Refusal(
    "forbidden",
    verdict.do === "deny"
      ? inPlainWords(verdict.reason, "submit_review")
      : "A review there needs an Approval, so ask on the pull request.",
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
  const pull = await storedThread(store.db, item.thread);
  if (pull.muted) throw new Refusal("forbidden", "I am muted on that pull request. Tell me `unmute` there first.");
  return pull;
}

export const reviewPullTool = routerTool({
  name: "review_pull",
  isUsable: ({ services, thread, authority }) =>
    isChat(thread) && hasTrustedRequester(authority) && [...services.channels.values()].some(({ forge }) => forge),
  description: "Reviews a pull request when asked to, and reports here. Ends your turn.",
  args: z.object({ pull: z.string().describe("owner/name#42, or its link.") }),
  async run({ pull: words }, context) {
    const { services, thread, person } = context;
    const { eventId, requester } = context.authority;
    if (!person || !requester) throw new DeniedError("Nobody asked for a review.");
    const { pull, start } = await prepareReview({ services, thread, person, eventId, requester }, words).catch(
      (error: unknown) => {
        throw error instanceof Refusal ? new DeniedError(error.message) : error;
      },
    );
    if (!(await mayChoose(context, () => `Review the pull request ${threadName(pull)}`)))
      throw new DeniedError(`That was not clearly asked for. The asker can say \`review ${threadName(pull)}\`.`);
    return { text: "Started.", next: END, commit: start };
  },
});

export const reviewPull: Command = {
  follows({ ask, said, inChat }) {
    if (!inChat) return;
    if (parsePullReference(ask)?.host) return ask;
    const pull = /^review\b:?(.*)$/is.exec(said)?.[1];
    return pull !== undefined && (NOTHING.test(pull) || parsePullReference(pull)) ? pull : undefined;
  },
  help: { chat: "{review acme/api#42}, or its link: review a pull request" },
  mayBeAnswer: ({ text }) => !/(?:^|\s)\W?review\b/i.test(text),
  async prepare(situation, argument = "") {
    const { id: eventId, actor: requester } = situation.event;
    return situation.muted
      ? () => mutedNotice(situation)
      : (await prepareReview({ ...situation, eventId, requester }, argument)).start;
  },
};
