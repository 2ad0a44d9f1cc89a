import { OutsideError } from "../../core/errors/outside-error.ts";
import { outside } from "../../core/events/exposure.ts";
import { exposureOfReviews } from "../../core/events/writers.ts";
import type { Remark, ReviewThread } from "../../core/forge/forge.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import { actorsOf } from "../../core/people/logins.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { counted, fitting, paragraphs } from "../../core/text.ts";
import { isOnPull } from "../../core/threads/threads.ts";
import type { Move } from "../../workers/agent/moves.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { roomFor } from "../../workers/session/inbox.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { noteWriters } from "../../workers/tools/reading.ts";
import { quoteThread } from "../issues/index.ts";
import { findWorkspace } from "./workspace.ts";

/** `occasion` changes with each message to handle and each push. `urls` are of the comments that have been weighed. */
type Shown = { occasion: string; urls: string[] };

const PIN = "review threads";

const isAtWork = ({ thread, role }: SessionContext) =>
  isOnPull(thread) && ["edit_file", "reply_to_review"].every((name) => role.tools.includes(name));

/** The unresolved review threads that a coder has not seen as they are now. */
export async function openThreads(context: SessionContext): Promise<string | undefined> {
  if (!isAtWork(context)) return;
  const { services, session, journal } = context;
  const given = await services.store.db.inboxItem.count({ where: { inboxId: session.id, kind: { not: "context" } } });
  const occasion = `${given}:${(await findWorkspace(context))?.pushed ?? ""}`;
  const { occasion: last, urls } = pinned<Shown>(journal.steps, PIN) ?? { occasion: "", urls: [] };
  if (last === occasion) return;

  const found = await freshThreads(context, urls).catch((error: unknown) => {
    // read_issue gives the same, and will say what is wrong.
    if (!(error instanceof OutsideError)) throw error;
  });
  journal.add(pin(PIN, { occasion, urls: [...new Set([...urls, ...(found?.urls ?? [])])] } satisfies Shown));
  return found?.text;
}

/** Comes before the messages that woke the coder are read. */
export async function catchUpOnThreads(context: SessionContext, move: Move): Promise<boolean> {
  const text = move.do === "think" && (await openThreads(context));
  if (text) context.journal.add({ kind: "input", text });
  return Boolean(text);
}

/** Strangers' and bots' comments are only counted, since reading them would make every push wait for an Approval. */
async function freshThreads(context: SessionContext, seen: string[]) {
  const { forge, place } = await openPlace(context);
  const pull = await forge.pull(place, context.thread.number ?? 0);
  // Heddle's own reply is no news to it.
  const isNews = ({ url, writer }: Remark) => !seen.includes(url) && !writer.effectId;
  const fresh = (await forge.reviewThreads(place, pull)).filter(
    (each) => !each.isResolved && each.remarks.some(isNews),
  );
  if (fresh.length === 0) return;

  const all = fresh.flatMap(({ remarks }) => remarks);
  const trusted = await trustedAmong(context, all);
  const kept = fresh
    .map((each): ReviewThread => ({ ...each, remarks: each.remarks.filter((remark) => trusted.includes(remark)) }))
    .filter(({ remarks }) => remarks.length > 0);
  const quotes = fitting(
    kept.map((each) => quoteThread(each, true)),
    roomFor(context) / 2,
  );
  const shown = kept.slice(0, quotes.length).flatMap(({ remarks }) => remarks);
  await noteWriters(
    context,
    shown.filter(({ findingId }) => !findingId),
  );
  if (shown.some(({ findingId }) => findingId))
    context.journal.expose(await exposureOfReviews(context.services.store.db, pull.thread.key));
  if (shown.length > 0 && pull.head.isFork) context.journal.expose(outside("fork"));
  const [others, more] = [all.length - trusted.length, kept.length - quotes.length];
  const text = paragraphs(
    `## Unresolved review threads of #${pull.number} (information only)`,
    ...quotes,
    more > 0 && `Not shown for lack of room: ${counted(more, "thread")}, which read_issue has.`,
    others > 0 &&
      `Not shown: ${counted(others, "comment")} by bots or outsiders. Read them with read_issue only if your task covers them.`,
  );
  return { text, urls: all.map(({ url }) => url) };
}

async function trustedAmong({ services, thread }: SessionContext, remarks: Remark[]): Promise<Remark[]> {
  const actorOf = await actorsOf(
    services.store.db,
    remarks.flatMap(({ writer: { actor } }) => (actor.userId ? actor : [])),
  );
  const trusted = [];
  for (const remark of remarks) {
    const { actor } = remark.writer;
    if (
      actor.kind === "self" ||
      (actor.kind === "person" && (await trustOf(services, actorOf(actor), thread.place)) !== "stranger")
    )
      trusted.push(remark);
  }
  return trusted;
}
