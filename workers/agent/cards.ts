import type { Session } from "../../core/sessions/sessions.ts";
import { oneLine } from "../../core/text.ts";

const AWAITED: Record<string, string> = {
  person: "an answer",
  event: "news",
  news: "news",
  model: "the model provider",
};

export function describeState({ state, waitingFor }: Session): string {
  if (state !== "waiting") return state;
  if (waitingFor === "resume") return "paused";
  return `waiting for ${AWAITED[waitingFor ?? ""] ?? "a decision or a result"}`;
}

export const describeSession = (session: Session, where: string): string =>
  `${session.id} (${session.role}, ${describeState(session)}, ${where}, for ${session.requester ?? "nobody"})`;

/** One line that lets the Router know a Session. */
export function sessionCard(session: Session, where: string): string {
  const { brief, result } = session;
  const outcome = result ? ` Result: ${oneLine(result, 160)}` : "";
  return `- ${describeSession(session, where)}: ${oneLine(brief, 160)}${outcome}`;
}
