import type { Cause } from "../budgets/calls.ts";
import { BudgetError } from "../budgets/spend.ts";
import { transcribe } from "../budgets/transcribe.ts";
import { say } from "../effects/effects.ts";
import { OutsideError } from "../errors/outside-error.ts";
import type { Attachment, Event } from "../events/event.ts";
import { marksOf } from "../events/pasted.ts";
import { type Image, ModelError } from "../models/model.ts";
import type { Services } from "../services.ts";
import { codeSpan, oneLine } from "../text.ts";
import { getThread } from "../threads/threads.ts";
import { prepareWarning } from "./warn-of-paste.ts";

const MB = 2 ** 20;
const MAX_BYTES = { text: 5 * MB, image: 5 * MB, audio: 20 * MB };
const MAX_FILES = 10;
const MAX_KEPT_LENGTH = 100_000;

const UNREADABLE = "I read only UTF-8 text, pictures (PNG, JPEG, GIF, WebP) and voice notes";

type Reader = { services: Services; cause: Cause; signal: AbortSignal };

type Found = { image?: Image; text?: string; fault?: string; marks?: string[] };

class Unreadable extends Error {}

/**
 * Fetches the files of Events that are to be handled, and returns their pictures. Words and faults are kept on
 * each Event, in place and in the database, so no file is transcribed or complained of twice.
 */
export async function readAttachments(reader: Reader, events: Event[]): Promise<Image[]> {
  const images: Image[] = [];
  for (const event of events) {
    if (!event.details.files) continue;
    const files: Attachment[] = [];
    const pasted: string[] = [];
    for (const [index, file] of event.details.files.entries()) {
      const isRead = file.text !== undefined || file.fault !== undefined;
      const result: Found = isRead
        ? {}
        : await read(reader, event, file, index).catch((error: unknown) => faultOf(reader, error));
      const { image, marks = [], ...found } = result;
      if (image) images.push(image);
      files.push({ ...file, ...found });
      pasted.push(...marks);
    }
    await keep(reader.services, event, files, pasted);
  }
  return images;
}

function kindOf({ mimeType }: Attachment): keyof typeof MAX_BYTES {
  if (/^image\/(?:png|jpeg|gif|webp)$/.test(mimeType)) return "image";
  if (mimeType.startsWith("audio/")) return "audio";
  // Logs and source files come under all manner of types, `.ts` even as a video's.
  if (/^(?:video\/(?:mp4|quicktime|webm)|application\/(?:pdf|zip))$/.test(mimeType)) throw new Unreadable(UNREADABLE);
  return "text";
}

async function read(reader: Reader, event: Event, file: Attachment, index: number): Promise<Found> {
  const { services, cause, signal } = reader;
  const { name, mimeType, bytes = 0 } = file;
  if (index >= MAX_FILES) throw new Unreadable(`I read the first ${MAX_FILES} files of a message`);
  const kind = kindOf(file);
  if (bytes > MAX_BYTES[kind]) throw new Unreadable(`it is over ${MAX_BYTES[kind] / MB} MB`);
  const content = await services.channels.get(event.channel)?.download?.(file, MAX_BYTES[kind]);
  if (!content) throw new Unreadable("I cannot fetch files from there");

  if (kind === "image") return { image: { mimeType, base64: content.toString("base64") } };
  if (kind === "text" && content.includes(0)) throw new Unreadable(UNREADABLE);
  const text =
    kind === "audio"
      ? await transcribe(services, cause, { name, mimeType, content }, signal)
      : new TextDecoder().decode(content);
  const redacted = services.redact(text);
  return { text: bothEnds(redacted, MAX_KEPT_LENGTH), marks: redacted === text ? [] : marksOf(text, services.redact) };
}

function faultOf({ services }: Reader, error: unknown): Found {
  if (error instanceof ModelError) {
    services.log.warn({ detail: error.detail }, "Could not transcribe a recording");
    return { fault: `it could not be transcribed, as ${error.message}` };
  }
  const isOfTheFile = error instanceof Unreadable || error instanceof OutsideError || error instanceof BudgetError;
  if (!isOfTheFile) throw error;
  return { fault: error.message };
}

/** A log tells most at its end. */
export function bothEnds(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const half = Math.max(1, Math.floor(maxLength / 2));
  return `${text.slice(0, half)}\n[… the middle is left out …]\n${text.slice(-half)}`.toWellFormed();
}

async function keep(services: Services, event: Event, files: Attachment[], marks: string[]): Promise<void> {
  const { store } = services;
  const { id, threadId, actor, details } = event;
  const before = details.files;
  const faults = files.filter(({ fault }, index) => fault && !before?.[index]?.fault);
  details.files = files;
  const thread = marks.length > 0 && threadId && (await getThread(store.db, threadId));
  const warning = thread && (await prepareWarning(services, { thread, event, marks, mayReply: true }));
  await store.transaction(async (tx) => {
    const where = { id, details: { path: ["files"], equals: before } };
    const { count } = await tx.db.event.updateMany({ where, data: { details } });
    if (warning) await warning(tx);
    if (count === 0 || faults.length === 0 || !threadId) return;
    const lines = faults.map(({ name, fault }) => `I could not read ${codeSpan(oneLine(name, 200))}: ${fault}.`);
    await say(tx, { thread: await getThread(tx.db, threadId), eventId: id, requester: actor }, lines.join("\n\n"));
  });
}
