import { RESTJSONErrorCodes as Code } from "@discordjs/core";
import { DiscordAPIError, HTTPError, RateLimitError } from "@discordjs/rest";
import {
  neverConnected,
  OutsideError,
  type OutsideErrorKind,
  rateLimited,
} from "../../../../core/errors/outside-error.ts";
import { oneLine } from "../../../../core/text.ts";

const WRONG_TOKEN =
  "the token is wrong or revoked. Choose Reset Token on the Developer Portal's Bot page, and set DISCORD_BOT_TOKEN to the new one";

const BY_STATUS: Record<number, OutsideErrorKind> = { 401: "authentication", 403: "permission", 404: "not_found" };

const PLAIN_REASONS: Record<string, string> = {
  [Code.MissingAccess]: "the bot cannot view this channel. Give its role View Channel there",
  [Code.MissingPermissions]: "the bot lacks a permission in this channel. `heddle doctor` says which",
  [Code.CannotSendMessagesToThisUser]: "this person takes no DMs from the bot. They can allow DMs from the server",
  [Code.CannotSendAMessageInAForumChannel]: "a forum takes posts, and no messages. Name a text channel",
  [Code.UnknownChannel]: "this channel or thread has been deleted",
};

export function translate(error: unknown): OutsideError {
  if (error instanceof OutsideError) return error;
  if (error instanceof RateLimitError) return rateLimited("Discord", Math.max(error.retryAfter, error.timeToReset));
  if (error instanceof HTTPError) return new OutsideError("no_answer", `Discord failed with status ${error.status}`);
  if (error instanceof DiscordAPIError) {
    const { status, code, message } = error;
    const reason = status === 401 ? WRONG_TOKEN : (PLAIN_REASONS[code] ?? oneLine(message, 300));
    return new OutsideError(BY_STATUS[status] ?? "invalid", `Discord refused (${status}): ${reason}`);
  }
  if (error instanceof SyntaxError)
    return new OutsideError("no_answer", "Discord's reply was not the JSON that it claimed to be");
  const code = (error as { cause?: { code?: string } }).cause?.code ?? "no usable reply in time";
  return neverConnected(error)
    ? new OutsideError("unreachable", `Discord could not be reached: ${code}`)
    : new OutsideError("no_answer", `Discord did not answer: ${code}`);
}

/** For a `catch`: what is gone, or closed to the bot, is nothing. */
export function ifHidden(error: unknown): undefined {
  if (error instanceof OutsideError && (error.kind === "not_found" || error.kind === "permission")) return;
  throw error;
}
