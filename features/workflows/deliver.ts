import { say } from "../../core/effects/effects.ts";
import { clip, codeSpan, oneLine, paragraphs } from "../../core/text.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { inPlainWords } from "../../policies/grants.ts";
import { isWork } from "../../policies/workflow.ts";
import type { Report } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { weigh } from "../../workers/gate/weigh.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { ensureWorkspace, followPull, latestCommit, pullTools } from "../coding/index.ts";
import { asReason, call, onBehalfOf } from "./call.ts";
import { leaveToSuccessor, stagesOfChange } from "./change.ts";
import { deliverRelease } from "./release.ts";
import { Halt, type Run, type Stage } from "./runs.ts";
import { setStage } from "./stages.ts";

const MAX_TITLE_LENGTH = 80;
const MAX_BODY_LENGTH = 20_000;

const MOVED = "Someone has pushed to the branch meanwhile. Call sync_branch, and settle any conflict.";

const pushTool = async (context: SessionContext) =>
  (await ensureWorkspace(context)).pullThreadId ? "push_changes" : "open_pull_request";

async function requireBranch(context: SessionContext): Promise<void> {
  const { forge, place } = await openPlace(context);
  const { state, head } = await forge.pull(place, context.thread.number ?? 0);
  if (state !== "open") throw new Halt(`this pull request is ${state}`, "Ask on an issue for a new one.");
  if (head.isFork)
    throw new Halt("I cannot push to a fork", "Ask me to fix it, and I can open a pull request in its place.");
}

export async function requireRights(context: SessionContext, { definition }: Run): Promise<void> {
  const writer = definition.stages.findLast(isWork);
  if (definition.result !== "pull_request" || !writer) return;
  const name = await pushTool(context);
  if (name === "push_changes") await requireBranch(context);
  for (const tool of pullTools.filter((each) => each.name === name)) {
    const { verdict } = await weigh(onBehalfOf(context, writer.role, name), tool, { confidence: 1 });
    if (verdict.do === "deny") throw new Halt("I may not push the change", inPlainWords(verdict.reason, name));
  }
}

/** A writer's report is a title and a description. If its first line is no title, all of it is the description. */
export function described({ report }: Stage, { title: topic }: Thread): { title: string; body: string } {
  const [first = "", ...rest] = report.trim().split("\n");
  const title = first.slice(0, 200).replace(/^[#*\s]*(?:title:[*\s]*)?|[*\s]+$/gi, "");
  if (title.includes(" ") && title.length <= MAX_TITLE_LENGTH)
    return { title, body: clip(rest.join("\n").trim(), MAX_BODY_LENGTH) || title };
  return { title: oneLine(`Change for: ${topic}`, MAX_TITLE_LENGTH), body: clip(report, MAX_BODY_LENGTH) || topic };
}

/** What the gates found, from their own records. */
export const gatesPassed = ({ checks }: Run, stages: Stage[]): string[] =>
  stages.flatMap(({ name, role, gate, report }) => {
    if (gate === "checks") return `- ${name}: ${codeSpan(oneLine(checks ?? "", 200))} passed, in a checkout of its own`;
    if (gate === "verdict") return `- ${name}: cleared by the Role ${role}. ${oneLine(report, 350)}`;
    return gate ? `- ${name}: approved by a person` : [];
  });

/** Every stage has passed. True or false as for any move of a Run. */
export async function deliver(context: SessionContext, run: Run, last: Stage): Promise<boolean | Report> {
  const { services, session, journal, origin } = context;
  const { db } = services.store;
  const written = run.stages.findLast(isWork) ?? last;
  if (run.definition.result === "report") return { do: "answer", text: written.report };
  if (run.definition.result === "release") return deliverRelease(context, written, last);

  const stages = await stagesOfChange(db, run);
  const [author] = stages;
  if (!author) throw new Halt("no stage changed a file", written.report);
  const { title, body } = described(author, context.thread);
  const gates = gatesPassed(run, stages).join("\n");
  const name = await pushTool(context);
  const verified = gates || "Nothing: this workflow has no gate on the change.";
  const fields = { title, body, verified, not_verified: "Whatever is not named above." };
  const args = { ...(name === "push_changes" ? { message: title } : fields), confidence: 1 };
  const called = await call(context, { id: `${last.id}:deliver`, role: author.role, name, args });
  if (!called) return false;

  const workspace = await ensureWorkspace(context);
  const { pullThreadId, pushed, base } = workspace;
  if (pullThreadId && !pushed && (await latestCommit(context, workspace)) !== base) {
    await journal.commit((tx) => setStage(tx, last, { state: "failed", finding: MOVED }));
    return true;
  }
  if (!pullThreadId || !pushed)
    throw new Halt(`the change passed its gates, but was not published: ${asReason(called)}`);

  const pull = await getThread(db, pullThreadId);
  const isOwnThread = pull.number === context.thread.number;
  const text = paragraphs(`${isOwnThread ? `Pushed ${pushed.slice(0, 7)}` : `Opened ${pull.url}`}: ${title}`, gates);
  const brief = `Look after ${pull.url}. Its change has been made and pushed, for this task: ${session.brief}`;
  return {
    do: "answer",
    text,
    async publish(tx) {
      await say(tx, origin, text);
      const successor = await leaveToSuccessor(tx, services, session, { role: author.role, brief, state: "done" });
      await followPull(tx, successor, pullThreadId);
    },
  };
}
