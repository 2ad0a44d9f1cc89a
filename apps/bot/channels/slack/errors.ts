import { z } from "zod";
import {
  neverConnected,
  OutsideError,
  type OutsideErrorKind,
  rateLimited,
} from "../../../../core/errors/outside-error.ts";
import { SECOND_MS } from "../../../../core/time.ts";

const DEFAULT_WAIT_S = 30;

type Meaning = [kind: OutsideErrorKind, reason: string];

const REVOKED: Meaning = ["authentication", "the token is wrong or revoked, or the app was uninstalled"];
const FAILED: Meaning = ["no_answer", "it had a fault of its own"];
const MIGRATING: Meaning = ["no_answer", "the workspace is being moved into an Enterprise organisation"];
const READ_ONLY: Meaning = ["permission", "the workspace does not let Heddle post there"];

const MEANINGS: Record<string, Meaning> = {
  invalid_auth: REVOKED,
  not_authed: REVOKED,
  token_revoked: REVOKED,
  token_expired: REVOKED,
  account_inactive: REVOKED,
  not_allowed_token_type: ["authentication", "the token is of the wrong type"],
  accesslimited: ["authentication", "it does not take calls from this machine's network"],
  missing_scope: ["permission", "the app lacks a scope: compare it with slack-manifest.yml and reinstall it"],
  is_archived: ["permission", "the channel is archived"],
  not_in_channel: ["permission", "Heddle is not in the channel: invite it"],
  restricted_action: READ_ONLY,
  restricted_action_read_only_channel: READ_ONLY,
  restricted_action_thread_locked: ["permission", "the thread is locked"],
  messages_tab_disabled: ["permission", "the app's Messages tab is turned off"],
  user_disabled: ["permission", "that account is deactivated"],
  channel_not_found: ["not_found", "the channel is gone, or Heddle is no longer in it"],
  thread_not_found: ["not_found", "the thread was deleted"],
  message_not_found: ["not_found", "the message was deleted"],
  user_not_found: ["not_found", "there is no such person"],
  user_not_visible: ["not_found", "Heddle may not see that person"],
  file_not_found: ["not_found", "the file is gone"],
  file_deleted: ["not_found", "the file is gone"],
  ratelimited: ["rate_limit", "its rate limit is reached"],
  rate_limited: ["rate_limit", "its rate limit is reached"],
  service_unavailable: FAILED,
  request_timeout: FAILED,
  internal_error: FAILED,
  fatal_error: FAILED,
  org_login_required: MIGRATING,
  team_added_to_org: MIGRATING,
};

/** Slack's `ok: false`. */
class Refusal extends OutsideError {
  constructor(readonly code: string) {
    const [kind, reason] = MEANINGS[code] ?? ["invalid"];
    super(kind, reason ? `Slack refused (${code}): ${reason}` : `Slack refused (${code})`);
  }
}

export const isRefusal = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Refusal && codes.includes(error.code);

/** For `catch`: these refusals become undefined. */
export const ignoring =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!isRefusal(error, ...codes)) throw error;
  };

export function statusError({ status, headers }: Response): OutsideError {
  if (status === 429) return rateLimited("Slack", (Number(headers.get("retry-after")) || DEFAULT_WAIT_S) * SECOND_MS);
  if (status >= 500 || status === 408) return new OutsideError("no_answer", `Slack failed with status ${status}`);
  return new OutsideError(status === 404 ? "not_found" : "invalid", `Slack answered with status ${status}`);
}

/** The SDK passes on a body that is not JSON as if it were a refusal's code. */
const refused = z.object({ data: z.object({ error: z.string().regex(/^\w{1,80}$/) }) });

/** The SDK and `fetch` each wrap what went wrong in an error of their own. */
export function translate(error: unknown): OutsideError {
  if (error instanceof OutsideError) return error;
  const code = refused.safeParse(error).data?.data.error;
  if (code) return new Refusal(code);
  if (!(error instanceof Error) || error instanceof z.ZodError || "data" in error) {
    return new OutsideError("no_answer", "Slack's answer could not be read");
  }
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  if (inner) return translate(inner);
  const { message } = error;
  return neverConnected(error)
    ? new OutsideError("unreachable", `Slack could not be reached: ${message}`)
    : new OutsideError("no_answer", `Slack did not answer: ${message}`);
}
