import { promisify } from "node:util";
import MailComposer, { type Options } from "nodemailer11/lib/mail-composer";
import SMTPConnection from "nodemailer11/lib/smtp-connection";
import XOAuth2 from "nodemailer11/lib/xoauth2";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { type Fault, notConnected, wordsOf } from "./errors.ts";
import type { Account } from "./oauth.ts";
import type { Server } from "./settings.ts";

/** `copyTo` gets it too, and is named in no header. */
export type Letter = Omit<Options, "to" | "cc" | "text" | "headers"> & {
  headers?: Record<string, string>;
  text?: string;
  to: string[];
  cc?: string[];
  copyTo?: string;
};

/** RFC 3834's mark, and Exchange's own: no out-of-office reply comes back. */
const AUTOMATIC = { "Auto-Submitted": "auto-replied", "X-Auto-Response-Suppress": "All" };

/** nodemailer's transports cannot be cut off, and a mail must not leave after its deadline. */
async function withSmtp<Result>(
  { smtp, address, token }: Account,
  signal: AbortSignal,
  use: (connection: SMTPConnection) => Promise<Result>,
): Promise<Result> {
  const { host, port, isSecure, isLocal, user, password } = smtp;
  const auth = password
    ? { user, pass: password }
    : { user, oauth2: new XOAuth2({ user, accessToken: await token?.() }) };
  const tls = { secure: isSecure, requireTLS: !isLocal, ignoreTLS: isLocal };
  const connection = new SMTPConnection({ host, port, name: address.split("@")[1], ...tls });
  const broken = new Promise<never>((_, reject) => {
    connection.on("error", reject).on("end", () => reject(new Error("the connection was closed")));
    signal.addEventListener("abort", () => reject(new Error("no answer in time")));
  });
  broken.catch(() => {});
  async function signIn(): Promise<void> {
    signal.throwIfAborted();
    await promisify(connection.connect.bind(connection))();
    await promisify(connection.login.bind(connection))(auth);
  }
  try {
    await Promise.race([signIn(), broken]).catch((error: unknown) => Promise.reject(notConnected(error, smtp)));
    return await Promise.race([use(connection), broken]).catch((error: Fault) => Promise.reject(notSent(error, smtp)));
  } finally {
    connection.close();
  }
}

function notSent(fault: Fault, server: Server): OutsideError {
  const { responseCode: code, code: kind } = fault;
  const said = `${server.host} ${code ? "refused the mail" : "did not confirm the mail"} (${wordsOf(fault, server)})`;
  if (code) return new OutsideError(code < 500 ? "unreachable" : "invalid", said);
  return new OutsideError(kind === "EMESSAGE" || kind === "EENVELOPE" ? "invalid" : "no_answer", said);
}

/** Gives the recipients that the server refused, where it took others. */
export async function submit(account: Account, { copyTo, ...letter }: Letter, signal: AbortSignal): Promise<string[]> {
  const { address, isShared, smtp } = account;
  const message = await new MailComposer({
    ...letter,
    from: { name: isShared ? "" : "Heddle", address },
    headers: { ...AUTOMATIC, ...letter.headers },
    disableFileAccess: true,
    disableUrlAccess: true,
  })
    .compile()
    .build();
  const people = [...letter.to, ...(letter.cc ?? [])];
  const envelope = { from: address, to: copyTo ? [...people, copyTo] : people, size: message.length };
  const { rejected, rejectedErrors: [first] = [] } = await withSmtp(account, signal, (connection) =>
    promisify(connection.send.bind(connection))(envelope, message),
  );
  if (first && people.every((each) => rejected.includes(each))) throw notSent(first, smtp);
  return rejected;
}

export const checkSmtp = (account: Account): Promise<void> =>
  withSmtp(account, AbortSignal.timeout(10 * SECOND_MS), async () => {});
