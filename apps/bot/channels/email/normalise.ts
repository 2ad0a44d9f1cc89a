import type { Db } from "../../../../core/database/client.ts";
import type { Actor, Attachment, IncomingEvent } from "../../../../core/events/event.ts";
import { outside } from "../../../../core/events/exposure.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { DAY_MS } from "../../../../core/time.ts";
import type { Position } from "./imap.ts";
import type { Mail } from "./mail.ts";
import type { Proof } from "./sender.ts";
import type { Mailbox } from "./settings.ts";
import { actorOf, CHANNEL, placeOf, sharedPlace, shortHash, threadHolding, UNANSWERED } from "./threads.ts";
import { askIn } from "./words.ts";

export type Arrival = { mail: Mail; proof: Proof; position: Position; arrivedAt: Date };

/** A crowd is no conversation, and each of its people would cost look-ups. */
const MAX_PEOPLE = 50;

/** `heddle+ops@` is `heddle@`. */
const isOwn = ({ address }: Mailbox, other: string) => other === address || other.replace(/\+[^@]*/, "") === address;

/** Why a mail to Heddle's own address can be no request, whoever its sender is, if it cannot. */
export function whyUnanswered(
  mailbox: Mailbox,
  { isAutomatic, to, cc, date }: Mail,
  arrivedAt: Date,
): string | undefined {
  if (isAutomatic) return "it is a bounce, an automatic reply or list mail";
  // Anyone who has a teammate's signed mail can send it on unchanged.
  if (![...to, ...cc].some((each) => isOwn(mailbox, each))) return `it does not have ${mailbox.address} in To or Cc`;
  // Servers give up on a mail sooner, and by then its first copy may be forgotten.
  if (Date.parse(date ?? "") < Number(arrivedAt) - 7 * DAY_MS) return "it was written over a week before it arrived";
  if (to.length + cc.length > MAX_PEOPLE) return `it has more than ${MAX_PEOPLE} recipients`;
}

/** No pattern for an address or a domain matches an unproven one, and nobody in a shared inbox is anybody. */
function senderOf({ isShared }: Mailbox, { from, isAutomatic }: Mail, isProven: boolean): Actor {
  const { name, address = "nobody" } = from ?? {};
  if (isProven) return { id: actorOf(address), name: name || address, kind: "person" };
  const id = `${CHANNEL}:unverified:${shortHash(address)}`;
  // A shared inbox's bounces, contact forms and lists are sorted too. Nothing leaves it by itself, so nothing loops.
  return { id, name: `${address} (unverified)`, kind: isAutomatic && !isShared ? "bot" : "person", isOutsider: true };
}

/** A mail that could not be read comes as a file that cannot, so that its sender is told why. */
function filesOf({ address: mailbox }: Mailbox, { mail: { files, fault }, position }: Arrival): Attachment[] {
  if (fault) return [{ name: "the mail", mimeType: "message/rfc822", address: { fault } }];
  return files.map(({ index, ...file }) => ({ ...file, address: { mailbox, ...position, index } }));
}

/** A program's mail can be answered only where it says, as a contact form's does. */
function replyAll({ from, to, cc, replyTo, isAutomatic }: Mail): string[] {
  if (isAutomatic) return replyTo;
  return [...(replyTo.length > 0 || !from ? replyTo : [from.address]), ...to, ...cc];
}

export async function mailEvent(db: Db, mailbox: Mailbox, arrival: Arrival): Promise<IncomingEvent> {
  const { mail, proof, position, arrivedAt } = arrival;
  const { from, to, cc, subject, references, own, history, fault } = mail;
  const isProven = !mailbox.isShared && !proof.doubt;
  const actor = senderOf(mailbox, mail, isProven);
  const others = (addresses: string[]) => [...new Set(addresses.filter((each) => !isOwn(mailbox, each)))];
  const senders = from ? [from.address] : [];
  const place: IncomingPlace = mailbox.isShared
    ? sharedPlace(mailbox.address)
    : isProven
      ? placeOf(others([...senders, ...to, ...cc]))
      : UNANSWERED;
  // The same under any UID. Some programs give every mail the same Message-ID, or none.
  const identity = (!proof.hasLooseId && mail.messageId) || own;
  const key = `${CHANNEL}:${shortHash([mailbox.address, actor.id, mail.date, subject, identity])}`;

  // Those who are not proven share a Place, and must not be able to write into each other's Threads.
  const parentId = references.at(-1);
  const parent = parentId && isProven ? await threadHolding(db, place.id, parentId) : undefined;
  const chain = shortHash([references[0] ?? mail.messageId ?? key, isProven || senders]);
  const { key: threadKey = `${place.id}:${chain}`, kind = "thread" } = parent ?? {};

  const quote = parent && !mail.isForward ? "" : history;
  const bringsOthers = mail.isForward || quote !== "" || (!parent && /^>/m.test(own));
  const isAsked = to.some((each) => isOwn(mailbox, each)) || /\bheddle\b/i.test(own);
  const files = filesOf(mailbox, arrival);
  // The subject of a forward or a reply is somebody else's.
  const words = own || (mail.isForward || parentId ? "" : subject);
  const text = fault
    ? `Sent a mail that could not be read: ${fault}.`
    : words || "Sent a mail with no words of its own.";
  return {
    key,
    channel: CHANNEL,
    thread: { key: threadKey, place, kind, title: subject, requester: actor.id, address: {} },
    kind: "message",
    actor,
    text,
    ask: isProven && isAsked ? askIn(words, mailbox.address) : undefined,
    details: {
      message: { ...position, from: from?.address ?? null, references: references.join(" ") },
      replyTo: parent?.isOwn ? parentId : undefined,
      recipients: mailbox.isShared ? others(replyAll(mail)).slice(0, MAX_PEOPLE) : undefined,
      quote: quote || undefined,
      exposure: bringsOthers
        ? outside("forward")
        : isProven && !proof.signsRecipients
          ? outside("unsigned")
          : undefined,
      files: files.length > 0 ? files : undefined,
    },
    sentAt: arrivedAt,
  };
}
