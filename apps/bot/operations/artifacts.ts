import { z } from "zod";
import { inAudiences } from "../../../workers/feature/caller.ts";
import { byId, filter } from "../../../workers/feature/input.ts";
import type { Call } from "../../../workers/feature/operation.ts";
import { byCreation, cursor, newestFirst, pageBy } from "../../../workers/operations/paging.ts";
import { choosePlaces, placeFilters, threadsById } from "../../../workers/operations/places.ts";
import { excerpt, found, reading } from "../../../workers/operations/reading.ts";

const PREVIEW_LENGTH = 100_000;

async function showArtifacts(call: Call, rows: { id: string; name: string; sessionId: string; createdAt: Date }[]) {
  const { db } = call.services.store;
  const [sizes, sessions] = await Promise.all([
    db.$queryRaw<{ id: string; bytes: number }[]>`
      SELECT id, octet_length(text) AS bytes FROM "Artifact" WHERE id = ANY(${rows.map(({ id }) => id)}::text[])`,
    db.session.findMany({ where: { id: { in: rows.map(({ sessionId }) => sessionId) } } }),
  ]);
  const threads = await threadsById(call, sessions);
  return rows.map(({ id, name, sessionId, createdAt }) => {
    const session = sessions.find((each) => each.id === sessionId);
    return {
      id,
      name,
      createdAt,
      bytes: sizes.find((each) => each.id === id)?.bytes ?? 0,
      session: session && { id: sessionId, brief: excerpt(call, session.brief, 100) },
      thread: threads.get(session?.threadId ?? ""),
    };
  });
}

/** What was forgotten stays from viewers. */
async function findArtifact({ services, caller }: Call, id: string) {
  const { db } = services.store;
  const isHidden = caller.reach && (await db.hiddenSource.findUnique({ where: { sourceId: id } }));
  return found(
    isHidden ? null : await db.artifact.findFirst({ where: { id, ...inAudiences(caller) } }),
    "Artifact",
    id,
  );
}

export const artifacts = {
  list: reading(z.object({ ...placeFilters, before: cursor }), async (call, { before, ...chosen }) => {
    const { places, inChosen } = await choosePlaces(call, chosen);
    const { older, paging } = newestFirst(before);
    const where = { ...inChosen, ...inAudiences(call.caller), ...older };
    const newest = await call.services.store.db.artifact.findMany({ where, ...paging, omit: { text: true } });
    const { rows, next } = pageBy(newest, byCreation);
    return { artifacts: await showArtifacts(call, rows), next, places };
  }),

  get: reading(byId.extend({ part: filter(z.coerce.number().int().min(1)) }), async (call, { id, part: asked = 1 }) => {
    const row = await findArtifact(call, id);
    const text = call.services.redact(row.text);
    const parts = Math.max(1, Math.ceil(text.length / PREVIEW_LENGTH));
    const part = Math.min(asked, parts);
    const [artifact] = await showArtifacts(call, [row]);
    const preview = text.slice((part - 1) * PREVIEW_LENGTH, part * PREVIEW_LENGTH).toWellFormed();
    return { artifact: found(artifact, "Artifact", id), preview, part, parts };
  }),

  text: reading(byId, async (call, { id }) => {
    const { name, text } = await findArtifact(call, id);
    return { name, text };
  }),
};
