import { audit } from "../../core/audit/audit.ts";
import type { Tx } from "../../core/database/store.ts";
import { NOTHING } from "../../core/events/commands.ts";
import { givenTrust, isWriter } from "../../core/rights/trust.ts";
import { channelOf } from "../../core/services.ts";
import { codeSpan } from "../../core/text.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Situation } from "../../workers/feature/admitted.ts";
import type { Command } from "../../workers/feature/command.ts";
import { checkOf, lockFindings, SURE_DIGITS } from "./check.ts";
import { noteHead } from "./heads.ts";
import { short } from "./render.ts";
import { blockingSeverity } from "./settings.ts";

/** A push this recent may have come while the comment was being written. */
const UNSEEN_MS = 5 * MINUTE_MS;

/** Looks up the head and the asker's access, and returns what lets that commit pass unread. Throws a `Refusal`. */
async function prepareOverride({ services, thread: here, event, person, trust }: Situation) {
  const thread = here.parentId ? await getThread(services.store.db, here.parentId) : here;
  const { id: threadId, place, number } = thread;
  const channel = channelOf(services, place);
  const saying = (words: string) => codeSpan(`${channel.mention()} ${words}`);
  if (thread.kind !== "pull" || !number || !channel.forge)
    throw new Refusal("not_found", `Write ${saying("override")} on a pull request whose merge my check holds.`);
  if (!blockingSeverity(services.live.policy, place))
    throw new Refusal("conflict", "My check holds no merge here, as `reviews.block` does not cover this repository.");
  const { head, base, state } = await channel.forge.pull(place, number);
  const { sha } = head;
  const command = saying(`override ${sha.slice(0, SURE_DIGITS)}`);
  if (state !== "open") throw new Refusal("conflict", `This pull request is ${state}, so nothing is held.`);
  if (!isWriter(trust, await givenTrust(services, person, place)))
    throw new Refusal("forbidden", `An override takes write access here. Ask a maintainer to write ${command}.`);
  const named = event.details.argument?.toLowerCase() ?? "";

  return async (tx: Tx): Promise<string> => {
    const origin = { thread, eventId: event.id, requester: event.actor };
    await lockFindings(tx, origin);
    const heads = await tx.db.head.findMany({ where: { threadId } });
    const known = heads.find((each) => each.sha === sha && (each.base ?? base.ref) === base.ref);
    const isRecent = !known || Number(known.createdAt) > Number(event.sentAt) - UNSEEN_MS;
    const mayMeanAnother = isRecent && heads.some((each) => each.sha !== sha && each.sha.startsWith(named));
    if (!sha.startsWith(named) || mayMeanAnother)
      throw new Refusal("conflict", `The head is now ${short(sha)}. To let that commit pass unread, write ${command}.`);

    const revision = { sha, base: base.ref };
    const { isUnread, isBlocked } = await checkOf(tx, services, thread, revision);
    const findings = `Open findings still hold the merge: fix each, or reply ${saying("dismiss")} to it.`;
    if (!isUnread) return `All of ${short(sha)} was read, so it needs no override. ${isBlocked ? findings : ""}`.trim();
    if (known?.overriddenBy) return `${known.overriddenBy} has already overridden ${short(sha)}.`;

    const unread = known ? known.unread : "no review of it was started";
    const given = { ...revision, overriddenBy: event.actorName };
    const create = { ...given, threadId, placeId: place.id, isCurrent: true };
    await tx.db.head.upsert({ where: { threadId_sha: { threadId, sha } }, create, update: given });
    await noteHead(tx, services, origin, revision, unread ?? undefined);
    const subject = `${threadName(thread)}@${sha}`;
    await audit(tx.db, { kind: "decision", action: "review", subject, outcome: "overridden", actor: event.actor });
    const done = `Overridden by ${event.actorName}: ${short(sha)} may pass unread. A new push is held again.`;
    return isBlocked ? `${done} ${findings}` : done;
  };
}

export const override: Command = {
  follows: [NOTHING, /^`?([\da-f]{7,40})\b/i, /^:/],
  help: { repository: "{override}: let this commit pass my check though I could not read all of it" },
  prepare: prepareOverride,
};
