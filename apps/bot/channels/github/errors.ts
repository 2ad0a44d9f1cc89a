import type { RequestError } from "octokit";
import {
  neverConnected,
  OutsideError,
  type OutsideErrorKind,
  rateLimited,
} from "../../../../core/errors/outside-error.ts";

const DEFAULT_WAIT_MS = 60_000;
const MAX_REASON_LENGTH = 300;
const REFUSALS: Record<number, OutsideErrorKind> = {
  401: "authentication",
  403: "permission",
  404: "not_found",
  410: "not_found",
};

export const isKind = (error: unknown, ...kinds: OutsideErrorKind[]): error is OutsideError =>
  error instanceof OutsideError && kinds.includes(error.kind);

/** For `catch`: failures of these kinds become undefined. */
export const ignoring =
  (...kinds: OutsideErrorKind[]) =>
  (error: unknown): undefined => {
    if (!isKind(error, ...kinds)) throw error;
  };

/** Probot and Octokit may each bring their own `RequestError` class, so it is known by its shape. */
export function translate(error: unknown): OutsideError {
  if (error instanceof OutsideError) return error;
  const { response, message } = error as RequestError;
  const reason = message.replace(/ - https:\S+$/, "").slice(0, MAX_REASON_LENGTH);
  if (!response) {
    return neverConnected(error)
      ? new OutsideError("unreachable", `GitHub could not be reached: ${reason}`)
      : new OutsideError("no_answer", `GitHub did not answer: ${reason}`);
  }

  const { status, headers } = response;
  if (status >= 500 || status === 408) return new OutsideError("no_answer", `GitHub failed with status ${status}`);
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  // A secondary limit may be told apart from other refusals only by its words.
  const isLimited =
    status === 429 ||
    (status === 403 && (isSpent || "retry-after" in headers || /rate limit|abuse detection/i.test(reason))) ||
    (status === 422 && reason.includes("submitted too quickly"));
  if (!isLimited) {
    // This header comes with refusals of every kind.
    const needed = reason.includes("not accessible") && headers["x-accepted-github-permissions"];
    const cause = needed ? `${reason}. It needs the permission ${needed}` : reason;
    return new OutsideError(REFUSALS[status] ?? "invalid", `GitHub refused (${status}): ${cause}`);
  }

  const nowMs = Date.parse(headers.date ?? "") || Date.now();
  const resetMs = isSpent ? Number(headers["x-ratelimit-reset"]) * 1000 - nowMs : 0;
  const waitMs = Number(headers["retry-after"]) * 1000 || resetMs || DEFAULT_WAIT_MS;
  return rateLimited("GitHub", Math.max(waitMs, 1000));
}
