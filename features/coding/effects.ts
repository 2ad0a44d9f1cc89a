import type { EffectContent } from "../../core/effects/effect.ts";
import { createEffect, getEffect } from "../../core/effects/effects.ts";
import { createId } from "../../core/ids.ts";
import type { Place } from "../../core/places/place.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { ensureRepositoryThread, ensureThread, getThread } from "../../core/threads/threads.ts";
import { ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";

/** Opens an issue or a pull request. The Session awaits `<prefix>_<the Effect's id>`, whose outcome goes on from there. */
export async function openItem(context: SessionContext, prefix: string, place: Place, content: EffectContent) {
  const { db } = context.services.store;
  const origin = { ...context.origin, thread: await getThread(db, await ensureRepositoryThread(db, place)) };
  const options = { id: createId("effect"), awaited: true };
  return {
    text: "It is being opened.",
    awaits: { id: `${prefix}_${options.id}` },
    commit: (tx) => createEffect(tx, origin, content, options),
  } satisfies ToolResult;
}

export async function threadOfItem(context: SessionContext, repo: string | undefined, number: number): Promise<Thread> {
  const { db } = context.services.store;
  const { forge, place } = await openPlace(context, repo);
  return getThread(db, await ensureThread(db, (await forge.item(place, number)).thread));
}

/** What `openItem` opened, once it has. */
export async function openedItem(context: SessionContext, awaited: string) {
  const { db } = context.services.store;
  const { dueAt, state, sent, error, threadId, content } = await getEffect(db, awaited.slice(awaited.indexOf("_") + 1));
  if (dueAt) return;
  if (state === "shadow") throw new ToolError("Heddle is in shadow mode, so nothing was opened.");
  if (!sent[0]) throw new ToolError(state === "failed" ? `${error}` : `It may or may not have been opened (${error}).`);
  const { place } = await getThread(db, threadId);
  return { content, thread: await threadOfItem(context, place.name, Number(sent[0].id.split("/")[1])) };
}
