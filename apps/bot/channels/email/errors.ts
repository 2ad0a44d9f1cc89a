import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { oneLine } from "../../../../core/text.ts";
import type { Server } from "./settings.ts";

/** What imapflow and nodemailer put on their errors. */
export type Fault = Error & {
  code?: string;
  responseText?: string;
  responseCode?: number;
  authenticationFailed?: boolean;
  serverResponseCode?: string;
};

/** A server may say back what it was sent. */
export function wordsOf({ responseText, message }: Fault, { password }: Server): string {
  const words = responseText ?? message;
  return oneLine(password ? words.replaceAll(password, "[redacted]") : words, 200).replace(/\.$/, "");
}

/** Of connecting and signing in, before which nothing can have been done. */
export function notConnected(error: unknown, server: Server): OutsideError {
  if (error instanceof OutsideError) return error;
  const fault = error as Fault;
  const { code = "", responseCode = 0 } = fault;
  const { setting, host, password } = server;
  const words = wordsOf(fault, server);
  const isRefused = fault.authenticationFailed
    ? fault.responseText !== undefined && fault.serverResponseCode !== "UNAVAILABLE"
    : code === "EAUTH" && responseCode >= 500;
  if (isRefused) {
    const fix = password
      ? `Check the user and the password in ${setting}. Many services take only an app password`
      : `Check the user in ${setting}, and that the OAuth token is that user's and has the scope for mail`;
    return new OutsideError("authentication", `${host} refused the sign-in (${words}). ${fix}`);
  }
  return new OutsideError("unreachable", `The server of ${setting} could not be reached (${words})`);
}
