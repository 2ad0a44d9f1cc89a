import type { Session } from "../../core/sessions/sessions.ts";
import { oneLine } from "../../core/text.ts";

export function describeState({ state, waitingFor }: Session): string {
  if (state !== "waiting") return state;
  return `waiting for ${{ person: "an answer", event: "news" }[waitingFor ?? ""] ?? "a decision or a result"}`;
}

/** One line that lets the Router know a Session. */
export function sessionCard(session: Session, where: string): string {
  const { id, role, requester, brief, result } = session;
  const outcome = result ? ` Result: ${oneLine(result, 160)}` : "";
  return `- ${id} (${role}, ${describeState(session)}, ${where}, for ${requester ?? "nobody"}): ${oneLine(brief, 160)}${outcome}`;
}
