import type { EffectContent } from "../../core/effects/effect.ts";
import { getEffect } from "../../core/effects/effects.ts";
import type { Place } from "../../core/places/places.ts";
import { ensureRepositoryThread, getThread } from "../../core/threads/threads.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, threadIn } from "../../workers/tools/context.ts";

/** Pushes, or opens an issue or a pull request. The Session awaits `<prefix>_<the Effect's id>`, whose outcome goes on from there. */
export async function awaitEffect(context: SessionContext, prefix: string, place: Place, content: EffectContent) {
  const thread = await ensureRepositoryThread(context.services.store.db, place);
  const result = awaitedWrite(context, thread, content, verbOf(content));
  return { ...result, awaits: { id: `${prefix}_${result.awaits.id}` } };
}

const verbOf = ({ kind }: EffectContent) => (kind === "push" ? "pushed" : "opened");

/** The Effect of `awaitEffect`, once it has been sent. */
export async function sentEffect({ services }: SessionContext, awaited: string) {
  const effect = await getEffect(services.store.db, awaited.slice(awaited.indexOf("_") + 1));
  const { dueAt, state, sent, error, content } = effect;
  if (dueAt) return;
  if (state === "shadow") throw new ToolError(`Heddle is in shadow mode, so nothing was ${verbOf(content)}.`);
  if (sent[0]) return { ...effect, sentId: sent[0].id };
  throw new ToolError(state === "failed" ? `${error}` : `It may or may not have been ${verbOf(content)} (${error}).`);
}

export async function openedItem(context: SessionContext, awaited: string) {
  const effect = await sentEffect(context, awaited);
  if (!effect) return;
  const { place } = await getThread(context.services.store.db, effect.threadId);
  const number = Number(effect.sentId.split("/")[1]);
  return { ...effect, thread: await threadIn(context, { repo: place.name, number }) };
}
