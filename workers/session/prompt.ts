import { rulingsOf } from "../../core/approvals/doubts.ts";
import { markRead, unreadItems } from "../../core/events/inbox.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { template } from "../../core/templates.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { loadHistory } from "../../core/threads/history.ts";
import { isChat } from "../../core/threads/thread.ts";
import { quoteConversation } from "../agent/conversation.ts";
import { notes } from "../agent/notes.ts";
import { describeRepositories, describeThread, describeVoice } from "../agent/quote.ts";
import { openCoding } from "../coder/open.ts";
import { memoryCards } from "../memory/cards.ts";
import { assignmentOf } from "../review/desk.ts";
import { pinScope } from "../review/scope.ts";
import { isReviewer } from "../review/start.ts";
import type { SessionContext } from "../tools/context.ts";
import { quoteItems, readFiles, roomFor } from "./inbox.ts";

export const systemPrompt = template<"role" | "voice">("workers/session/prompt.md");

const inChat = template("workers/session/chat.md")({});

/** A Session's first Steps: its Role, its Thread so far, and what it is to do. */
export async function openSession(context: SessionContext): Promise<void> {
  const { services, session, thread, role, journal } = context;
  const system = systemPrompt({ role: role.prompt, voice: describeVoice(services, thread) });
  const assignment = assignmentOf(context);
  if (assignment && !isReviewer(role)) {
    // A verifier sees its findings and the code, and nothing of the Thread that could talk it round.
    journal.add({ kind: "system", text: system }, pinScope(assignment), { kind: "input", text: assignment.text });
    return;
  }

  await loadHistory(services, thread);
  const items = await unreadItems(services.store.db, session.id);
  const toHandle = items.filter(({ kind }) => kind !== "context");
  const except = toHandle.map(({ event }) => event);
  const images = await readFiles(context, toHandle);
  const input = paragraphs(
    describeThread(thread),
    describeRepositories(services, thread),
    // A review brings its own account of the Thread, which leaves out what the change's author has argued.
    assignment?.text ?? (await quoteConversation(context, roomFor(context), except)),
    await openCoding(context, roomFor(context) / 2),
    await memoryCards(context, session, { thread, events: except, brief: session.brief }, "session"),
    await quoteRulings(context),
    session.parentId ? notes.child : "Your report is posted as it is.",
    `## Brief\n${session.brief}`,
    await quoteItems(context, toHandle),
  );

  journal.add({ kind: "system", text: paragraphs(system, speaksInChat(context) && inChat) });
  if (assignment) journal.add(pinScope(assignment));
  journal.add({ kind: "input", text: input, images });
  await journal.commit(({ db }) => markRead(db, items, session.id));
}

const speaksInChat = ({ thread, session, role }: SessionContext) =>
  isChat(thread) && role.tools.includes("send_file") && hasTrustedRequester(session) && !session.parentId;

/** What people have ruled here before, so that no wording of the same question is put to them again. */
async function quoteRulings({ services, session, role }: SessionContext): Promise<string> {
  const rulings = role.tools.includes("escalate") ? await rulingsOf(services.store.db, session.placeId) : [];
  const lines = rulings
    // The question of exposed work would expose all later work here.
    .filter(({ ruledBy, exposure }) => !ruledBy?.startsWith("ses_") && exposure.length === 0)
    .map(
      ({ question, ruling, ruledBy }) =>
        `- Asked ${JSON.stringify(oneLine(question, 200))}, ${ruledBy} ruled: ${oneLine(ruling ?? "", 300)}`,
    );
  return lines.length > 0 ? `## Earlier rulings here\n${lines.join("\n")}` : "";
}
