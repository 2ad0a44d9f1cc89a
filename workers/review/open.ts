import type { Step } from "../../core/journals/step.ts";
import type { SessionContext } from "../tools/context.ts";
import { assignmentOf } from "./desk.ts";
import { pinScope } from "./scope.ts";

/** A part of a review as its Session first sees it. */
export async function openReview(context: SessionContext): Promise<{ text: string; pin: Step }> {
  const assignment = assignmentOf(context);
  if (!assignment) throw new Error(`${context.session.id} was given no part of a review`);
  return { text: assignment.text, pin: pinScope(assignment) };
}
