import type { Effect } from "../../core/effects/effect.ts";
import type { Release } from "../../core/forge/releases.ts";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

/** A Channel may change the spaces in a text, and add unseen ones. */
const lettersOf = (text: string) => text.replace(/[\s\u200b]/g, "");

/** The Effect that wrote a draft, unless someone has changed its notes since. */
export async function untouchedEffect({ services }: SessionContext, { writer, text }: Release) {
  const effect = (await services.store.db.effect.findUnique({ where: { id: writer.effectId ?? "" } })) as Effect | null;
  return effect?.content.kind === "release" && lettersOf(effect.content.text) === lettersOf(text) ? effect : undefined;
}

/**
 * A draft is for those who can write to its repository, and may tell of a fix that is not out yet. So it is read only
 * for one of them in private, or else if Heddle wrote it from what anyone may read.
 */
export async function mayReadDraft(context: SessionContext, place: Place, draft: Release): Promise<boolean> {
  const { services, session } = context;
  const { requester, visibility, hasOutsiders } = session;
  if (!requester || (await trustOf(services, requester, place)) === "stranger") return false;
  if (visibility !== "public" && !hasOutsiders) return true;
  const id = (await untouchedEffect(context, draft))?.journalId;
  return id ? (await services.store.db.session.count({ where: { id, visibility: "public" } })) > 0 : false;
}
