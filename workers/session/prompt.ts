import { markRead, unreadItems } from "../../core/events/inbox.ts";
import { loadHistory } from "../../core/messages/history.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { template } from "../../core/templates.ts";
import { paragraphs } from "../../core/text.ts";
import { isChat } from "../../core/threads/threads.ts";
import { quoteConversation } from "../agent/conversation.ts";
import { notes } from "../agent/notes.ts";
import { describeThread, describeVoice } from "../agent/quote.ts";
import { describeRepositories } from "../agent/repositories.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { quoteItems, readFiles, roomFor } from "./inbox.ts";

export const systemPrompt = template<"role" | "voice">("workers/session/prompt.md");

const inChat = template("workers/session/chat.md")({});

/** A Session's first Steps: its Role, its Thread so far or else `account`, and what it is to do. */
export async function openSession(context: SessionContext, account?: string): Promise<void> {
  const { services, session, thread, role, journal } = context;
  if (journal.steps.some(({ kind }) => kind === "system")) return;
  const system = systemPrompt({ role: role.prompt, voice: describeVoice(services, thread) });
  await loadHistory(services, thread);
  const items = await unreadItems(services.store.db, session.id);
  const toHandle = items.filter(({ kind }) => kind !== "context");
  const except = toHandle.map(({ event }) => event);
  const images = await readFiles(context, toHandle);
  const input = paragraphs(
    describeThread(thread),
    await describeRepositories(services, thread, session),
    account ?? (await quoteConversation(context, roomFor(context), except)),
    ...(await Promise.all(services.features.map(async ({ tellSession }) => tellSession?.(context, except)))),
    session.parentId ? notes.child : "Your report is posted as it is.",
    `## Brief\n${session.brief}`,
    await quoteItems(context, toHandle),
  );

  journal.add({ kind: "system", text: paragraphs(system, speaksInChat(context) && inChat) });
  journal.add({ kind: "input", text: input, images });
  await journal.commit(({ db }) => markRead(db, items, session.id));
}

const speaksInChat = ({ thread, session, role }: SessionContext) =>
  isChat(thread) && role.tools.includes("send_file") && hasTrustedRequester(session) && !session.parentId;
