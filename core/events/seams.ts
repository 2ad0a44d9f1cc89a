import type { Db } from "../database/client.ts";
import { MASK, type Redact } from "../secrets/redact.ts";
import type { Event } from "./event.ts";
import { marksOf } from "./pasted.ts";

// Each part of a paste is masked as it comes. A credential that the client cut in two shows only once they are joined.

/** A client closes a code block where it cuts, and opens it again. */
const CLOSING = /\s*(?:`{3,}\s*)?$/;
const OPENING = /^\s*(?:`{3,}\w*\n)?/;
/** Far more than a cut adds, and little enough to search quickly. */
const EDGE_LENGTH = 100;

/** What is left of a credential whose start is masked already: the rest of a word, or a key's further lines. */
const REST =
  /^(?:[\w+/=.\\-]*(?:[\s>]+[A-Za-z\d+/=]{40,})+|[\w+/=.\\-]{8,})(?:[\s>]+(?:[A-Za-z\d+/=]+[\s>]+)?-----END [A-Z ]+-----)?/;

/** Two texts with whatever runs from the one into the other masked, and its marks if it is found only now. */
function maskSeam(first: string, second: string, redact: Redact) {
  const closing = CLOSING.exec(first.slice(-EDGE_LENGTH))?.[0] ?? "";
  const opening = OPENING.exec(second)?.[0] ?? "";
  const [start, end] = [redact(first.slice(0, first.length - closing.length)), redact(second.slice(opening.length))];
  if (start.endsWith(MASK)) return { first, second: opening + end.replace(REST, MASK), marks: [] };
  // A cut at a space drops it.
  const joined = [start + end, `${start} ${end}`].find((text) => redact(text) !== text);
  if (!joined) return { first, second, marks: [] };
  const whole = redact(joined);
  let at = 0;
  while (at < start.length && whole[at] === start[at]) at++;
  const kept = at < start.length ? start.slice(0, at) + MASK : start;
  return { first: kept + closing, second: opening + whole.slice(at), marks: marksOf(joined, redact) };
}

/** The parts of one message, with no half of a credential in any. */
export function maskSeams(parts: Event[], redact: Redact): Event[] {
  const masked = parts.slice(0, 1);
  for (const part of parts.slice(1)) {
    const before = masked.pop() as Event;
    const { first, second, marks } = maskSeam(before.text, part.text, redact);
    const pasted = [...(before.details.pasted ?? []), ...marks];
    const details = marks.length > 0 ? { ...before.details, pasted } : before.details;
    masked.push(first === before.text && marks.length === 0 ? before : { ...before, text: first, details });
    masked.push(second === part.text ? part : { ...part, text: second });
  }
  return masked;
}

/** One that has been deleted or erased meanwhile does not get its words back. */
export async function storeMasked(db: Db, parts: Event[]): Promise<void> {
  for (const { id, text, details } of parts)
    await db.event.updateMany({ where: { id, erasedAt: null, text: { not: "" } }, data: { text, details } });
}
