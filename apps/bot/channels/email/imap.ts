import { ImapFlow } from "imapflow";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/time.ts";
import { type Fault, notConnected, wordsOf } from "./errors.ts";
import type { Account } from "./oauth.ts";

export const INBOX = "INBOX";

const PATIENCE_MS = 8 * SECOND_MS;

/** A connection that is signed in, until `use` ends or the signal aborts. */
export async function withImap<Result>(
  { imap, token }: Account,
  signal: AbortSignal,
  use: (client: ImapFlow) => Promise<Result>,
): Promise<Result> {
  const { host, port, isSecure, user, password } = imap;
  const client = new ImapFlow({
    host,
    port,
    secure: isSecure,
    ...(!isSecure && { doSTARTTLS: false }),
    auth: password ? { user, pass: password } : { user, accessToken: await token?.() },
    logger: false,
    disableAutoIdle: true,
    disableCompression: true,
    connectionTimeout: PATIENCE_MS,
    greetingTimeout: PATIENCE_MS,
    socketTimeout: 2 * MINUTE_MS,
  });
  // Whatever was under way fails too, and is told there.
  client.on("error", () => {});
  const close = () => client.close();
  signal.addEventListener("abort", close);
  try {
    if (signal.aborted) throw new OutsideError("unreachable", "Time ran out before the mailbox could be opened");
    await client.connect().catch((error: unknown) => Promise.reject(notConnected(error, imap)));
    return await use(client).catch((error: Fault) => {
      const isImap = !(error instanceof OutsideError) && (!client.usable || error.responseText !== undefined);
      throw isImap
        ? new OutsideError("no_answer", `The server of ${imap.setting} failed (${wordsOf(error, imap)})`)
        : error;
    });
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

/** imapflow answers `false` for a search that failed, which must not pass for finding nothing. */
export async function search(client: ImapFlow, query: Parameters<ImapFlow["search"]>[0]): Promise<number[]> {
  const uids = await client.search(query, { uid: true });
  if (!uids) throw new OutsideError("no_answer", "The mailbox could not be searched");
  return uids;
}

/** Nor must a broken connection pass for a change that was made. A server may refuse a keyword, which is no fault. */
export async function addFlags(client: ImapFlow, uid: string, flags: string[]): Promise<void> {
  await client.messageFlagsAdd(uid, flags, { uid: true });
  if (!client.usable) throw new OutsideError("no_answer", "The connection to the mailbox was lost");
}

/** Where a mail was when it was read. */
export type Position = { validity: string; uid: number; messageId?: string };

/** Opens the inbox, and gives the mail's UID now. */
export async function locate(client: ImapFlow, { validity, uid, messageId }: Position): Promise<string> {
  const { uidValidity } = await client.mailboxOpen(INBOX);
  const query =
    String(uidValidity) === validity ? { uid: String(uid) } : messageId && { header: { "message-id": messageId } };
  const [found] = query ? await search(client, query) : [];
  if (!found) throw new OutsideError("not_found", "its mail is no longer in the inbox");
  return String(found);
}

export const checkImap = (account: Account): Promise<number> =>
  withImap(
    account,
    AbortSignal.timeout(2 * PATIENCE_MS),
    async (client) => (await client.mailboxOpen(INBOX, { readOnly: true })).exists,
  );
