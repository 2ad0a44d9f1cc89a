import { keptIn } from "../../core/audience/audience.ts";
import { memberOf } from "../../core/places/places.ts";
import { fromNow, MINUTE_MS } from "../../core/time.ts";
import type { Decision } from "../../policies/admission.ts";
import { namesChat } from "../../policies/chats.ts";
import type { Admitted } from "../../workers/feature/admitted.ts";

/** Puts a trusted person's words to Heddle aside for the muse, in the transaction of their receipt. */
export async function noteForMuse(admitted: Admitted, decision: Decision): Promise<void> {
  const { services, tx, thread, event } = admitted;
  const { reads, quiet_minutes: quietMinutes } = services.live.policy.muse;
  if (!reads || event.actorKind !== "person" || !event.text) return;
  if (!isConversation(admitted, decision) && !isReadChatter(admitted, decision)) return;
  const { placeId, visibility, hasOutsiders } = keptIn(thread.place);
  await tx.db.send`
    INSERT INTO "Undigested" ("eventId", "threadId", "placeId", visibility, "hasOutsiders")
    VALUES (${event.id}, ${thread.id}, ${placeId}, ${visibility}, ${hasOutsiders}) ON CONFLICT DO NOTHING`;
  tx.wake("muse", thread.placeId, fromNow(quietMinutes * MINUTE_MS));
}

function isConversation({ trust }: Admitted, decision: Decision): boolean {
  if (trust === "stranger") return false;
  if (decision.outcome === "candidate") return !decision.guidance;
  if (decision.outcome === "start") return decision.asked;
  return decision.outcome === "request" || decision.outcome === "follow_up";
}

/** Admission does not look up the authors of chatter, so the muse does when it reads it. */
function isReadChatter({ services, thread, event, muted }: Admitted, { outcome, rule }: Decision): boolean {
  const isChatter = rule === "chatter" || outcome === "candidate";
  const isWords = event.kind === "message" || event.kind === "opened" || event.kind === "review";
  return isChatter && isWords && !muted && namesChat(services.live.policy.muse.chatter ?? [], memberOf(thread.place));
}
