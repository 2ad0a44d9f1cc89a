import { paragraphs } from "../../core/text.ts";
import type { Report } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { asReason, call } from "./call.ts";
import type { Stage } from "./runs.ts";

const HEADING = /^[#*`\s]*([\w.-]+\/[\w.-]+) +([^\s*`]+)(?: +(?:on +)?([^\s*`]+))?[*` \t]*\r?\n/;

/** Saves a report as a draft Release. The notes are posted whatever comes of that, so that no work is lost. */
export async function deliverRelease(context: SessionContext, written: Stage, last: Stage): Promise<false | Report> {
  const [heading = "", repo, tag, branch] = HEADING.exec(written.report) ?? [];
  const notes = written.report.slice(heading.length).trim();
  const answer = (outcome: string): Report => ({ do: "answer", text: paragraphs(notes, "---", outcome) });
  if (!tag) return answer("No draft Release was saved, since these notes name no tag. Tell me which to use.");

  const args = { repo, tag, branch, notes, confidence: 1 };
  const called = await call(context, { id: `${last.id}:deliver`, role: written.role, name: "draft_release", args });
  if (!called) return false;
  const isSaved =
    (await context.services.store.db.effect.count({ where: { id: called.awaited ?? "", state: "sent" } })) > 0;
  return answer(isSaved ? called.text : `No draft Release was saved: ${asReason(called)}.`);
}
