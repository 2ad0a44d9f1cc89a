import { hashOf } from "../hash.ts";
import { CODE } from "../people/codes.ts";
import { type Redact, redactAll, redactShapes, shapesIn } from "../secrets/redact.ts";
import type { IncomingThread } from "../threads/threads.ts";
import type { IncomingEvent } from "./event.ts";

const MAX_MARKS = 10;
/** Enough to tell one person's credentials apart, and too little to find one by. */
const MARK_LENGTH = 4;

/** What docs and templates hold in a credential's place. They are masked too, but are nothing to warn of. */
const PLACEHOLDERS = [
  /x{6}|0{8}|\*{3}|\.{3}|example|placeholder|redacted|dummy|change_?me|(?:^|[_-])(?:your|my|fake)[_-]|[_-]here$/i,
  /^(?:\$[{(]|\$[A-Z_]+$|[{<[]|%[s(])/,
  /^(?:my|your|db|some)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|postgres|root|admin|guest|test|user)$/i,
  // A name, such as a branch's, and a key's first line with no key after it.
  /^(?:sk|xox.|xapp)-[a-z-]+$/,
  /^-----(?![\s\S]*[A-Za-z\d+/]{40})/,
];

/** A mark for each credential that a text holds, by which it is known again. */
export function marksOf(text: string, redact: Redact): string[] {
  const redacted = redact(text);
  if (redacted === text) return [];
  const real = shapesIn(text).filter((found) => !CODE.test(found) && !PLACEHOLDERS.some((each) => each.test(found)));
  const marks = real.slice(0, MAX_MARKS).map((found) => hashOf(found.replace(/[_-]+$/, "")).slice(0, MARK_LENGTH));
  const holdsSetting = marks.length === 0 && redacted !== redactShapes(text);
  return holdsSetting ? ["own"] : [...new Set(marks)];
}

/** A one-time code is for its holder to read and for a command to take, and is hidden when its Event is stored. */
export const keepingCodes =
  (redact: Redact): Redact =>
  (text) =>
    text
      .split(new RegExp(`(${CODE.source})`, "i"))
      .map((part, index) => (index % 2 === 1 ? part : redact(part)))
      .join("");

/** An Event as it may be stored. What it quotes is masked too, but is not its author's to replace. */
export function masked(event: IncomingEvent, redact: Redact): IncomingEvent {
  const { kind, thread, actor, text, ask, details = {} } = event;
  const mask = keepingCodes(redact);
  const pasted = marksOf(kind === "opened" ? `${thread?.title}\n${text}` : text, redact);
  return {
    ...event,
    ...redactAll({ text, ask }, mask),
    thread: thread && maskedThread(thread, mask),
    actor: { ...actor, name: mask(actor.name) },
    details: {
      ...details,
      ...redactAll({ quote: details.quote, labels: details.labels }, mask),
      files: details.files?.map((file) => ({ ...file, name: mask(file.name) })),
      pasted: pasted.length > 0 ? pasted : undefined,
    },
  };
}

function maskedThread(thread: IncomingThread, mask: Redact): IncomingThread {
  const { title, opening, parent } = thread;
  return { ...thread, ...redactAll({ title, opening }, mask), parent: parent && maskedThread(parent, mask) };
}
