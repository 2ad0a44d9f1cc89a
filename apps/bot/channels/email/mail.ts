import type { SelectorDefinition } from "html-to-text";
import PostalMime, { type Address, type Attachment, type Email, type Header } from "postal-mime";
import { htmlToText } from "../../../../core/documents/html.ts";
import { clip, oneLine, paragraphs } from "../../../../core/text.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { ADDRESS } from "./settings.ts";
import { splitWords, type Words } from "./words.ts";

type Party = { name: string; address: string };

/** `index` is its place among all the mail's files. */
type File = { index: number; name: string; mimeType: string; bytes: number };

export type Mail = Words & {
  headers: Header[];
  from?: Party;
  to: string[];
  cc: string[];
  replyTo: string[];
  /** With no "Re:" or "Fwd:". */
  subject: string;
  messageId?: string;
  date?: string;
  /** Oldest first, and ending in the mail that it answers. */
  references: string[];
  /** A bounce, an out-of-office reply, a reaction, or mail from a list or a program. */
  isAutomatic: boolean;
  files: File[];
  /** Why only its headers could be read. */
  fault?: string;
};

/** Gmail's 25 MB of attachments take 35 MB in a mail. */
export const MAX_MAIL_MB = 40;
const MAX_TEXT_LENGTH = 200_000;
const MAX_HTML_LENGTH = 2_000_000;
const MAX_FILES = 50;
const MAX_REFERENCES = 20;

const REPLY_MARKS = "re|aw|sv|antw|odp|res|ynt|回复|答复";
const FORWARD_MARKS = "fwd?|wg|tr|rv|enc|doorst|vb|vl|pd|ilt|转发";
const PREFIXES = new RegExp(`^(?:(?:${REPLY_MARKS}|${FORWARD_MARKS})(?:\\[\\d+\\])? ?[:：] ?)+`, "i");
const FORWARDED = new RegExp(`^(?:${FORWARD_MARKS}) ?[:：]`, "i");
const PROGRAM = /^(?:mailer-daemon|postmaster|no-?reply|do-?not-?reply|bounces?)(?:[+@-])/;
/** Some servers mark these in no other way. */
const AWAY =
  /^(?:auto(?:matic|mated)?[- ]?(?:reply|response)|out of (?:the )?office(?: auto-?reply)?|automatische antwort|réponse automatique|undeliverable) ?:/i;
const AUTOMATIC: Record<string, RegExp> = {
  "auto-submitted": /^(?!no\b)/i,
  precedence: /^(?:bulk|list|junk|auto.reply)/i,
  "return-path": /^<\s*>/,
  "content-type": /^multipart\/report/i,
  "list-id": /^/,
  "list-unsubscribe": /^/,
  "x-autoreply": /^/,
  "x-autorespond": /^/,
  "x-failed-recipients": /^/,
};
const SEALS = /^application\/(?:x-)?(?:pkcs7|pgp)-signature$/;
/** Gmail sends an emoji reaction as a reply to all. */
const REACTION = "text/vnd.google.email-reaction+json";
const WINDOWS = new TextDecoder("windows-1252");
const PICTURE = / ?\[cid:[^\]\s]{1,300}\]/g;

const line = (prefix: string) => ({ format: "blockString", options: { string: prefix } });

const SELECTORS: SelectorDefinition[] = [
  // Outlook makes a paragraph of each line, and Gmail a div.
  { selector: "p.MsoNormal", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
  { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
  { selector: 'a[href^="mailto:"]', format: "inline" },
  { selector: 'img[src^="cid:"]', format: "image", options: { linkBrackets: ["[", "]"] } },
  { selector: "hr", ...line("________") },
  { selector: "title", format: "skip" },
];

const SIGNATURES: SelectorDefinition[] = [
  ".gmail_signature_prefix",
  "div.gmail_signature",
  "div#Signature",
  "div#ms-outlook-mobile-signature",
  ".moz-signature",
].map((selector) => ({ selector, format: "skip" }));

const parse = (source: Buffer | Attachment["content"]) => PostalMime.parse(source, { forceRfc822Attachments: true });

/** Node 20 takes Windows-1252 for Latin-1, and so loses its quotes, dashes and euro, unless it decodes a stream. */
const mended = (text: string) =>
  text.replace(/[\x80-\x9f]/g, (sign) => WINDOWS.decode(Buffer.from(sign, "latin1"), { stream: true }));

const partiesOf = (given: Address[] = []): Party[] =>
  given
    .flatMap((each) => each.group ?? each)
    .map(({ name, address }) => ({ name: oneLine(mended(name), 80), address: address.toLowerCase() }))
    .filter(({ address }) => ADDRESS.test(address));

const addressesOf = (given?: Address[]) => partiesOf(given).map(({ address }) => address);

const idsIn = (header = ""): string[] => header.match(/<[!-;=?-~]{1,250}>/g) ?? [];

const contentOf = ({ content }: Attachment) => Buffer.from(content as ArrayBuffer);

/** HTML says more surely than its plain twin what is history or signature, and its lines are not wrapped. */
async function textOf({ html, text = "" }: Email, skipped: SelectorDefinition[] = []): Promise<string> {
  const selectors = [...SELECTORS, ...skipped];
  const read =
    html && (await htmlToText(html.slice(0, MAX_HTML_LENGTH), AbortSignal.timeout(10 * SECOND_MS), selectors));
  return mended(clip(read || text, MAX_TEXT_LENGTH));
}

/** People also type inside the box that their client made for the signature, and then nothing stands outside it. */
async function wordsOf(email: Email, senderName: string, subject: string): Promise<Words> {
  const words = splitWords(await textOf(email, SIGNATURES), senderName, subject);
  if (words.own || !/signature/i.test(email.html ?? "")) return words;
  const whole = splitWords(`\n${await textOf(email)}`, senderName, subject);
  const isSignature = senderName !== "" && whole.own.split("\n", 1)[0]?.includes(senderName);
  return isSignature ? words : whole;
}

/** A mail that is forwarded as an attachment is opened, one level deep. */
async function unpack({ attachments }: Email): Promise<{ enclosed: Email[]; parts: Attachment[] }> {
  const mails = attachments.filter(({ mimeType }) => mimeType === "message/rfc822").slice(0, 5);
  const enclosed = await Promise.all(mails.map(({ content }) => parse(content)));
  const parts = [
    ...attachments.filter((each) => !mails.includes(each)),
    ...enclosed.flatMap((each) => each.attachments),
  ];
  return { enclosed, parts };
}

async function showEnclosed(mail: Email): Promise<string> {
  const { from, date = "", subject = "" } = mail;
  return `From: ${from?.name} <${from?.address}>\nDate: ${date}\nSubject: ${subject}\n\n${await textOf(mail)}`;
}

function envelopeOf(email: Email) {
  const { headers } = email;
  const [from] = partiesOf(email.from && [email.from]);
  const references = [...new Set([...idsIn(email.references), ...idsIn(email.inReplyTo).slice(0, 1)])];
  return {
    headers,
    from,
    to: addressesOf(email.to),
    cc: addressesOf(email.cc),
    replyTo: addressesOf(email.replyTo),
    subject: oneLine(mended(email.subject ?? ""), 300).replace(PREFIXES, ""),
    messageId: idsIn(email.messageId)[0],
    date: email.date,
    references: references.toSpliced(1, Math.max(0, references.length - MAX_REFERENCES)),
    isAutomatic:
      PROGRAM.test(from?.address ?? "") ||
      AWAY.test(email.subject ?? "") ||
      email.attachments.some(({ mimeType }) => mimeType === REACTION) ||
      headers.some(({ key, value }) => Object.hasOwn(AUTOMATIC, key) && AUTOMATIC[key]?.test(value)),
  };
}

async function readWhole(source: Buffer): Promise<Mail> {
  const email = await parse(source);
  const envelope = envelopeOf(email);
  const { enclosed, parts } = await unpack(email);
  const isMultipart = email.headers.some(({ key, value }) => key === "content-type" && /^multipart\//i.test(value));
  if (isMultipart && email.text === undefined && email.html === undefined && email.attachments.length === 0)
    throw new Error("no part of it could be found");

  const words = await wordsOf(email, envelope.from?.name ?? "", envelope.subject);
  const isForward = words.isForward || enclosed.length > 0 || FORWARDED.test(email.subject ?? "");
  const history = paragraphs(words.history, ...(await Promise.all(enclosed.map(showEnclosed))));
  // A picture that stands only in a signature, or in an earlier mail, was not sent to be looked at.
  const shown = isForward ? words.own + history : words.own;
  const isLeftOut = ({ contentId, mimeType }: Attachment) => {
    const link = `cid:${contentId?.replace(/^<|>$/g, "")}`;
    return (
      SEALS.test(mimeType) || (mimeType.startsWith("image/") && email.html?.includes(link) && !shown.includes(link))
    );
  };
  const files = parts.flatMap((part, index) => {
    const { filename, mimeType } = part;
    const name = oneLine(mended(filename ?? ""), 200) || `part-${index + 1}`;
    return isLeftOut(part) ? [] : { index, name, mimeType, bytes: contentOf(part).length };
  });
  const clean = (text: string) => clip(text.replace(PICTURE, ""), MAX_TEXT_LENGTH).trim();
  return { ...envelope, own: clean(words.own), history: clean(history), isForward, files: files.slice(0, MAX_FILES) };
}

/** Never throws for what a mail holds, so that no mail holds up the next. */
export const readMail = (source: Buffer): Promise<Mail> =>
  readWhole(source).catch(({ message }: Error) => readHeaders(source, `its MIME is broken (${oneLine(message, 100)})`));

export async function readHeaders(source: Buffer, fault: string): Promise<Mail> {
  const [head = ""] = source.toString("latin1", 0, 200_000).split(/\r?\n\r?\n/, 1);
  const email = await parse(Buffer.from(`${head}\r\n\r\n`, "latin1")).catch(() => parse(Buffer.from("\r\n")));
  return { ...envelopeOf(email), own: "", history: "", isForward: false, files: [], fault };
}

export async function fileIn(source: Buffer, index: number): Promise<Buffer | undefined> {
  const part = (await unpack(await parse(source))).parts[index];
  return part && contentOf(part);
}
