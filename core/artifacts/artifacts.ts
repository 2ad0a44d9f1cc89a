import type { Db } from "../database/client.ts";
import type { Artifact } from "../database/generated/client.ts";
import { exposureOf } from "../exposure/exposure.ts";
import { indexSources } from "../recall/sources.ts";
import type { Session } from "../sessions/sessions.ts";
import { clip } from "../text.ts";

const MAX_LENGTH = 5_000_000;
/** A log's first pages say what it is. The rest is reached through `open`. */
const MAX_INDEXED_LENGTH = 100_000;

/** It has its Session's Audience and exposure. Call it in the transaction of the Step that names its id. */
export async function createArtifact(
  db: Db,
  session: Session,
  { id, name, text }: { id: string; name: string; text: string },
) {
  const { id: sessionId, threadId, placeId, visibility, hasOutsiders } = session;
  const exposure = await exposureOf(db, sessionId);
  await db.artifact.createMany({
    data: { id, name, text: clip(text, MAX_LENGTH), sessionId, placeId, visibility, hasOutsiders, exposure },
  });
  await indexArtifact(db, { id, text, placeId, visibility, createdAt: new Date() }, threadId);
}

type Indexed = Pick<Artifact, "id" | "text" | "placeId" | "visibility" | "createdAt">;

export function indexArtifact(db: Db, { id, text, placeId, visibility, createdAt: at }: Indexed, threadId: string) {
  const indexed = text.slice(0, MAX_INDEXED_LENGTH);
  return indexSources(db, [{ id, kind: "artifact", text: indexed, placeId, visibility, threadId, at }]);
}
