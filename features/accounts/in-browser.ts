import type { Db } from "../../core/database/client.ts";
import { say } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { hashOf } from "../../core/hash.ts";
import { nameOf, personOf } from "../../core/people/accounts.ts";
import { hashCode } from "../../core/people/codes.ts";
import type { Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { SECOND_MS } from "../../core/time.ts";
import { askToConfirm, linkedWith } from "./confirming.ts";
import { agreeToLink, claimLink, confirmLink, unclaimed } from "./linking.ts";

/*
 * A link can be passed on, so each account must still name the other. The page names the holder to whoever signs in.
 * The holder then names that account in their DM, unless the browser is known to be their own: it is the only one that
 * has opened the page, and did so as they pressed the button that opens it.
 */

const SAME_MOMENT_MS = 10 * SECOND_MS;

export async function notePress(db: Db, hash: string, { actor, receivedAt }: Event): Promise<undefined> {
  await db.code.updateMany({ where: { hash, actor, pressedAt: null }, data: { pressedAt: receivedAt } });
}

/** Whose a code is, for its page. Nothing if it is wrong, used or expired. `key` is the browser's own. */
export async function openLink({ store: { db } }: Services, code: string, key: string) {
  const { hash, actor } = (await unclaimed(db, hashCode(code))) ?? {};
  if (!actor) return;
  await db.$executeRaw`
    UPDATE "Code" SET "openedAt" = coalesce("openedAt", now()),
      "openerId" = CASE WHEN "openedAt" IS NULL OR "openerId" = ${hashOf(key)} THEN ${hashOf(key)} END
    WHERE hash = ${hash}`;
  return { name: await nameOf(db, actor), accounts: (await personOf(db, actor)).accounts };
}

/** `actor` has agreed on the page, and signed in. Nothing if the code is no longer good. */
export function linkSignedIn(services: Services, code: string, key: string, actor: string) {
  return services.store.transaction(async (tx) => {
    const { db } = tx;
    const found = await unclaimed(db, hashCode(code));
    const holder = found && (await claimLink(db, found.hash, actor));
    const threadId = holder && (await agreeToLink(db, actor, holder));
    if (!found || !holder || !threadId) return;
    const { eventId, openerId, openedAt, pressedAt } = found;
    const origin = { thread: await getThread(db, threadId), eventId: eventId ?? "", requester: holder };
    const isOwn = openerId === hashOf(key) && Math.abs(Number(openedAt) - Number(pressedAt)) < SAME_MOMENT_MS;
    const isLinked = isOwn && (await confirmLink(tx, services, holder, actor));
    if (isLinked) await say(tx, origin, linkedWith(actor));
    else await askToConfirm(tx, origin, actor, "It has signed in with your link. If it is not yours, do nothing.");
    return { holder, isLinked };
  });
}
