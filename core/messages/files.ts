import type { Cause } from "../budgets/calls.ts";
import { BudgetError } from "../budgets/spend.ts";
import { transcribe } from "../budgets/transcribe.ts";
import { pdfToText, Unreadable, wordToText } from "../documents/extract.ts";
import { OutsideError } from "../errors/outside-error.ts";
import type { Attachment, Event } from "../events/event.ts";
import { marksOf } from "../events/pasted.ts";
import { type Image, ModelError } from "../models/model.ts";
import type { Services } from "../services.ts";

const MB = 2 ** 20;
const MAX_BYTES = { text: 5 * MB, image: 5 * MB, audio: 20 * MB, pdf: 25 * MB, word: 25 * MB };
const MAX_KEPT_LENGTH = 400_000;
const UNREADABLE = "I read only UTF-8 text, PDFs, Word files (.docx), pictures (PNG, JPEG, GIF, WebP) and voice notes";

/** How each kind of picture begins. An upload to a forge comes with no type, and a model's server refuses a wrong one. */
const PICTURES = { png: /^89504e47/, jpeg: /^ffd8ff/, gif: /^47494638/, webp: /^52494646.{8}57454250/ };
/** Of a .doc, and of the shell in which Word keeps an encrypted .docx. */
const COMPOUND_FILE = /^d0cf11e0/;

export type Reader = { services: Services; cause: Cause; signal: AbortSignal };
export type Found = { image?: Image; text?: string; fault?: string; marks?: string[] };

/** By which the tool `open` reads one of an Event's files. */
export const fileId = ({ id }: Pick<Event, "id">, index: number): string => `${id}/${index + 1}`;

/** Fetches a file, and gives its picture, its words with no credential in them, or why it cannot be read. */
export const readFile = (reader: Reader, event: Event, file: Attachment): Promise<Found> =>
  read(reader, event, file).catch((error: unknown) => faultOf(reader, error));

function kindOf({ name, mimeType }: Attachment): keyof typeof MAX_BYTES {
  if (/^image\/(?:png|jpeg|gif|webp)$/.test(mimeType)) return "image";
  if (mimeType.startsWith("audio/")) return "audio";
  if (mimeType === "application/pdf" || /\.pdf$/i.test(name)) return "pdf";
  if (mimeType.endsWith("wordprocessingml.document") || /\.docx$/i.test(name)) return "word";
  // Logs and source files come under all manner of types, `.ts` even as a video's.
  if (/^(?:video\/(?:mp4|quicktime|webm)|application\/zip)$/.test(mimeType)) throw new Unreadable(UNREADABLE);
  return "text";
}

async function read({ services, cause, signal }: Reader, event: Event, file: Attachment): Promise<Found> {
  const { name, mimeType, bytes = 0 } = file;
  const kind = kindOf(file);
  if (bytes > MAX_BYTES[kind]) throw new Unreadable(`it is over ${MAX_BYTES[kind] / MB} MB`);
  const content = await services.channels.get(event.channel)?.download?.(file, MAX_BYTES[kind]);
  if (!content) throw new Unreadable("I cannot fetch files from there");

  const start = content.toString("hex", 0, 12);
  const [type] = Object.entries(PICTURES).find(([, signature]) => signature.test(start)) ?? [];
  if (type && (kind === "image" || kind === "text"))
    return { image: { mimeType: `image/${type}`, base64: content.toString("base64") } };
  if (kind === "word" && COMPOUND_FILE.test(start))
    throw new Unreadable("it is encrypted, or in Word's old format. Send it as a .docx that needs no password");
  if (kind === "image" || (kind === "text" && content.includes(0))) throw new Unreadable(UNREADABLE);

  const text = await {
    text: () => new TextDecoder().decode(content),
    audio: () => transcribe(services, cause, { name, mimeType, content }, signal),
    pdf: () => pdfToText(content, signal),
    word: () => wordToText(content, signal),
  }[kind]();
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
