import type { EffectContent } from "../../core/effects/effect.ts";
import { createEffect, getEffect } from "../../core/effects/effects.ts";
import { createId } from "../../core/ids.ts";
import type { Place } from "../../core/places/places.ts";
import { ensureRepositoryThread, ensureThread, getThread, type Thread } from "../../core/threads/threads.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";

/** Pushes, or opens an issue or a pull request. The Session awaits `<prefix>_<the Effect's id>`, whose outcome goes on from there. */
export async function awaitEffect(context: SessionContext, prefix: string, place: Place, content: EffectContent) {
  const { db } = context.services.store;
  const origin = { ...context.origin, thread: await getThread(db, await ensureRepositoryThread(db, place)) };
  const options = { id: createId("effect"), awaited: true };
  return {
    text: `It is being ${verbOf(content)}.`,
    awaits: { id: `${prefix}_${options.id}` },
    commit: (tx) => createEffect(tx, origin, content, options),
  } satisfies ToolResult;
}

export async function threadOfItem(context: SessionContext, repo: string | undefined, number: number): Promise<Thread> {
  const { db } = context.services.store;
  const { forge, place } = await openPlace(context, repo);
  return getThread(db, await ensureThread(db, (await forge.item(place, number)).thread));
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
  return { ...effect, thread: await threadOfItem(context, place.name, Number(effect.sentId.split("/")[1])) };
}
