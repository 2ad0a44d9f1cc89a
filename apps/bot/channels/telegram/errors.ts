import { GrammyError, HttpError } from "grammy";
import {
  neverConnected,
  OutsideError,
  type OutsideErrorKind,
  rateLimited,
} from "../../../../core/errors/outside-error.ts";
import { oneLine } from "../../../../core/text.ts";
import { SECOND_MS } from "../../../../core/time.ts";

export const TOKEN_FIX = "Set TELEGRAM_BOT_TOKEN to the token that @BotFather now shows for the bot";

const DEFAULT_WAIT_SECONDS = 5;

/** Telegram's refusals share a few statuses, and differ only in their words. */
const CAUSES = [
  ["unchanged", /message is not modified/, "invalid"],
  ["too_old", /message can't be deleted/, "invalid"],
  ["markup", /can't parse entities|ENTITIES_TOO_LONG/, "invalid"],
  ["barred", /not enough rights|have no rights|TOPIC_CLOSED|CHAT_WRITE_FORBIDDEN|CHAT_RESTRICTED/, "permission"],
  ["gone", /not found|TOPIC_DELETED|invalid file_id/i, "not_found"],
] as const;

const BY_STATUS: Record<number, OutsideErrorKind> = { 401: "authentication", 403: "permission", 404: "not_found" };

const PLAIN_REASONS: [RegExp, string][] = [
  [/^Unauthorized/, `the token is wrong or revoked. ${TOKEN_FIX}`],
  [/blocked by the user/, "this person has blocked the bot"],
  [/can't initiate conversation/, "this person must first open the bot's chat and press Start"],
  [/was kicked|is not a member/, "the bot has been removed from this chat"],
  [/TOPIC_CLOSED/, "this topic is closed"],
  [/message thread not found|TOPIC_DELETED/, "this topic has been deleted"],
];

/** Telegram answered, and did nothing. */
export class Refusal extends OutsideError {
  readonly status: number;
  readonly about?: (typeof CAUSES)[number][0];
  /** The id that this group has had since it became a supergroup. */
  readonly movedTo?: number;

  constructor({ error_code: status, parameters }: GrammyError, description: string) {
    const [about, , kind = "invalid"] = CAUSES.find(([, words]) => words.test(description)) ?? [];
    const reason = PLAIN_REASONS.find(([words]) => words.test(description))?.[1] ?? description;
    super(BY_STATUS[status] ?? kind, `Telegram refused (${status}): ${reason}`);
    this.status = status;
    this.about = about;
    this.movedTo = parameters.migrate_to_chat_id;
  }
}

export const isRefusal = (error: unknown, about: Refusal["about"]): boolean =>
  error instanceof Refusal && error.about === about;

/** Every address holds the token, and a transport's error holds the address. So only its code is passed on. */
export function translate(error: unknown, token: string): OutsideError {
  if (error instanceof OutsideError) return error;
  if (error instanceof GrammyError && error.error_code) {
    const { error_code: status, parameters, description } = error;
    if (status === 429) return rateLimited("Telegram", (parameters.retry_after || DEFAULT_WAIT_SECONDS) * SECOND_MS);
    if (status >= 500) return new OutsideError("no_answer", `Telegram failed with status ${status}`);
    return new Refusal(error, oneLine(String(description).replaceAll(token, "[redacted]"), 300));
  }
  const fault = (error instanceof HttpError ? error.error : error) as { code?: unknown; cause?: { code?: unknown } };
  const code = [fault.code, fault.cause?.code].find((each) => typeof each === "string") ?? "no usable reply in time";
  return neverConnected(fault)
    ? new OutsideError("unreachable", `Telegram could not be reached: ${code}`)
    : new OutsideError("no_answer", `Telegram did not answer: ${code}`);
}
