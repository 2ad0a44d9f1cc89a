import type { ImapFlow } from "imapflow";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import type { Db } from "../../../../core/database/client.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { DAY_MS, HOUR_MS } from "../../../../core/time.ts";
import type { Cursor } from "./cursor.ts";
import { addFlags, search } from "./imap.ts";
import { MAX_MAIL_MB, type Mail, readHeaders, readMail } from "./mail.ts";
import { mailEvent, whyUnanswered } from "./normalise.ts";
import type { Account } from "./oauth.ts";
import { type Proof, prove, type Resolve } from "./sender.ts";

export type Receiver = { host: ChannelHost; db: Db; account: Account; resolve: Resolve };

const MB = 2 ** 20;
const BY_UID = { uid: true };
/** For so long, a mail whose sender cannot be checked for want of DNS is tried again. */
const DNS_PATIENCE_MS = HOUR_MS;

/** Says whether it is done with the mail. Taking one twice changes nothing. */
export async function take(receiver: Receiver, client: ImapFlow, { since, validity }: Cursor, uid: number) {
  const { host, db, account, resolve } = receiver;
  const query = { size: true, internalDate: true, source: { maxLength: MAX_MAIL_MB * MB } };
  const fetched = await client.fetchOne(String(uid), query, BY_UID);
  if (!client.usable) throw new OutsideError("no_answer", "The connection to the mailbox was lost");
  const { source, size = 0, internalDate = new Date() } = fetched || {};
  const arrivedAt = new Date(Math.min(Number(new Date(internalDate)), Date.now()));
  if (!source) {
    // A server may give nothing for a mail that it is moving, just as for one that was deleted.
    const isGone = (await search(client, { uid: String(uid) })).length === 0;
    if (!isGone) host.log.warn({ mailbox: account.address, uid }, "A mail came empty, and will be fetched again");
    return isGone;
  }
  // It is an old one that somebody has moved back in.
  if (Number(arrivedAt) < since - DAY_MS) return true;

  const isTooLarge = size > MAX_MAIL_MB * MB;
  const mail = await (isTooLarge
    ? readHeaders(source, `it is ${Math.ceil(size / MB)} MB, and the limit is ${MAX_MAIL_MB} MB`)
    : readMail(source));

  async function proofOf(mail: Mail, whole: Buffer): Promise<Proof> {
    if (account.isShared) return {};
    const doubt = whyUnanswered(account, mail, arrivedAt);
    if (doubt) return { doubt };
    const streamed = isTooLarge
      ? (await client.download(String(uid), undefined, { ...BY_UID, chunkSize: MB })).content
      : whole;
    return prove(streamed ?? whole, mail, resolve).catch((err: unknown) => {
      if (!client.usable) throw err;
      return { doubt: "its signatures could not be read" };
    });
  }

  // From its own address comes the copy of what Heddle sent, a forgery, or a contact form's mail, which has a Reply-To.
  if (mail.from?.address !== account.address || (account.isShared && mail.replyTo.length > 0)) {
    const proof = await proofOf(mail, source);
    if (proof.isPassing && Date.now() - Number(arrivedAt) < DNS_PATIENCE_MS) return false;
    const position = { validity, uid, messageId: mail.messageId };
    await host.receive([await mailEvent(db, account, { mail, proof, position, arrivedAt })]);
    const about = { mailbox: account.address, uid, from: mail.from?.address };
    if (mail.fault) host.log.warn(about, `A mail could not be read: ${mail.fault}`);
    if (proof.doubt) host.log.info(about, `A mail will not be answered: ${proof.doubt}`);
  }
  // In a shared inbox, unread is for its people to say.
  if (!account.isShared) await addFlags(client, String(uid), ["\\Seen"]);
  return true;
}
