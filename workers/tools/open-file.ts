import { requesterAsPayer } from "../../core/budgets/budgets.ts";
import { json } from "../../core/database/statements.ts";
import type { Event } from "../../core/events/event.ts";
import { conversation } from "../../core/events/events.ts";
import { fileId, readFile } from "../../core/messages/files.ts";
import { loadHistory } from "../../core/messages/history.ts";
import { channelOf } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { ensureThread, getThread, type IncomingThread } from "../../core/threads/threads.ts";
import { matchesName } from "../../policies/patterns.ts";
import { quoted } from "../agent/quote.ts";
import { ToolError, type ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { page, toLines } from "./page.ts";
import { noteAddresses } from "./reading.ts";

type Range = { from?: number; to?: number };

/** One file of an Event that may be read, and whose exposure has been noted. */
export async function openFile(
  context: SessionContext,
  event: Event,
  index: number,
  { from, to }: Range,
): Promise<ToolResult> {
  const { services, session, origin, signal } = context;
  const id = fileId(event, index);
  const file = event.details.files?.[index];
  if (!file) throw new ToolError(`${event.id} has no file ${index + 1}.`);

  // What was erased from the words that are kept must not come back with a fresh copy.
  const isKept = file.text !== undefined && (!file.isLive || event.erasedAt !== null);
  const payer = await requesterAsPayer(services.store.db, session);
  const cause = { journalId: session.id, eventId: origin.eventId, payer };
  const { text, image, fault } = isKept
    ? { ...file, image: undefined }
    : await readFile({ services, cause, signal }, event, file);
  if (image) return { text: `${id} is a picture, which follows.`, images: [image] };
  if (text === undefined) throw new ToolError(`${oneLine(file.name, 200)} cannot be read: ${fault}.`);

  const shown = page(context, toLines(text), from, to);
  if (event.actorKind !== "self") noteAddresses(context, shown);
  const key = event.subject ?? event.key;
  return {
    text: quoted(shown, { id, file: file.name }),
    // On each version of the message, where erasing it finds the words to look for.
    commit: async ({ db }) =>
      isKept ||
      db.$executeRaw`
        UPDATE "Event" SET details = jsonb_set(details #- ${["files", `${index}`, "fault"]}::text[], ${["files", `${index}`, "text"]}::text[], ${json(text)}::jsonb)
        WHERE (key = ${key} OR subject = ${key}) AND details -> 'files' -> ${index}::int -> 'address' = ${json(file.address)}::jsonb`,
  };
}

/** The ids of the files in another Thread whose words are being read. Only a stored Event gives a file one. */
export async function listFiles({ services, role }: SessionContext, incoming: IncomingThread, words: string) {
  if (!matchesName(role.tools, ["open"]) || !channelOf(services, incoming.place).linksFiles?.(words)) return;
  const { db } = services.store;
  const thread = await getThread(db, await ensureThread(db, incoming));
  await loadHistory(services, thread);
  const { events } = await conversation(db, thread);
  const lines = events.flatMap((event) =>
    (event.details.files ?? []).map(({ name }, index) => `- ${fileId(event, index)}: ${oneLine(name, 100)}`),
  );
  return lines.length > 0 ? ["Its files and pictures, for `open`:", ...lines].join("\n") : undefined;
}
