import type { Db } from "../../core/database/client.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { clip } from "../../core/text.ts";

const MAX_LENGTH = 5_000_000;
/** It has its Session's Audience and exposure. Call it in the transaction of the Step that names its id. */
export async function createArtifact(
  db: Db,
  { features }: Pick<Services, "features">,
  session: Session,
  { id, name, text }: { id: string; name: string; text: string },
) {
  const { id: sessionId, threadId, placeId, visibility, hasOutsiders } = session;
  const exposure = await exposureOf(db, sessionId);
  await db.artifact.createMany({
    data: { id, name, text: clip(text, MAX_LENGTH), sessionId, placeId, visibility, hasOutsiders, exposure },
  });
  const made = { id, text, placeId, visibility, createdAt: new Date() };
  for (const { onArtifact } of features) await onArtifact?.(db, made, threadId);
}
