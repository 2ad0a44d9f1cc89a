import type { Db } from "../../core/database/client.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import { createId } from "../../core/ids.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { clip } from "../../core/text.ts";
import { asResult, type ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { pageLength, toLines } from "../tools/page.ts";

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

/** A result too long for the context goes to an Artifact. Its start and its end stay, as errors are mostly at the end. */
export function shortenResult(context: SessionContext, name: string, given: ToolResult | string): ToolResult {
  const result = asResult(given);
  const { text } = result;
  const most = pageLength(context);
  // A page comes with a heading and a note, and is never shortened again.
  if (text.length <= most * 1.2) return result;

  const id = createId("artifact");
  const [head, tail] = [text.slice(0, most / 3), text.slice(-most / 6)];
  const next = toLines(head).length;
  const gap = `[${text.length - head.length - tail.length} characters are left out here. open({"id": "${id}", "from": ${next}}) goes on from this point.]`;
  return {
    ...result,
    text: [head, gap, tail].join("\n").toWellFormed(),
    async commit(tx) {
      await createArtifact(tx.db, context.services, context.session, { id, name, text: context.services.redact(text) });
      await result.commit?.(tx);
    },
  };
}
